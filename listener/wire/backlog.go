package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/prefs/home"
)

// Spooled is a report from the spool.
type Spooled struct {
	Report
	// EarlierBoot says that its processes and its tick mean nothing now.
	EarlierBoot bool
}

// Backlog is what the spool held at one moment.
type Backlog struct {
	// Reports are in the order of their hooks.
	Reports []Spooled
	// read has, for the file of each session, the ticks of the reports that were in it.
	read map[string]map[time.Duration]bool
}

// ReadSpool leaves the reports in the spool, so that they outlast an app that dies before it has saved what they told.
func ReadSpool() Backlog {
	backlog := Backlog{read: map[string]map[time.Duration]bool{}}
	entries, _ := os.ReadDir(SpoolDir())
	boot := proc.BootID()
	for _, entry := range entries {
		session, isReports := strings.CutSuffix(entry.Name(), ".jsonl")
		if !isReports {
			continue
		}
		backlog.read[session] = map[time.Duration]bool{}
		for _, report := range spooledFor(session, boot) {
			backlog.Reports = append(backlog.Reports, report)
			backlog.read[session][report.Tick] = true
		}
	}
	slices.SortStableFunc(backlog.Reports, func(a, b Spooled) int { return cmp.Compare(a.Tick, b.Tick) })
	return backlog
}

// Clear takes the backlog's reports out of the spool. Those that came since stay.
func (b Backlog) Clear() {
	for session := range b.read {
		b.ClearSession(session)
	}
}

// ClearSession is Clear for one session.
func (b Backlog) ClearSession(id string) {
	if read, found := b.read[id]; found {
		clearFile(spoolFile(id), read)
		delete(b.read, id)
	}
}

func clearFile(path string, read map[time.Duration]bool) {
	if unlock, err := home.Lock("spool", time.Second); err == nil {
		defer unlock()
	}
	var kept bytes.Buffer
	data, _ := os.ReadFile(path)
	for _, line := range spoolLines(data) {
		if !read[line.Report.Tick] {
			_ = json.NewEncoder(&kept).Encode(line) // it was just decoded
		}
	}
	if kept.Len() == 0 {
		os.Remove(path)
		return
	}
	_ = home.WriteQuick(path, kept.Bytes()) // On a full disk, some are heard twice.
}

// LastSpooled gives the last report of a session that the app has not heard, and leaves it in the spool.
func LastSpooled(id string) (last Spooled, found bool) {
	if !ValidID(id) {
		return last, false
	}
	for _, report := range spooledFor(id, proc.BootID()) {
		if report.Event.Subagent == "" {
			last, found = report, true
		}
	}
	return last, found
}

// spooledFor gives the reports in one session's file. boot is the id of the current boot.
func spooledFor(session, boot string) (reports []Spooled) {
	data, _ := os.ReadFile(spoolFile(session))
	for _, line := range spoolLines(data) {
		reports = append(reports, Spooled{line.Report, line.Boot != boot})
	}
	return reports
}
