package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/prefs/home"
)

// The spool has one file for each session, so that a busy session can't push
// out a quiet one, and an ended session's id can be removed from the disk.
const (
	maxSpoolFile  = 128 << 10
	maxSpoolFiles = 128
	maxSpoolText  = 4 << 10
	maxSpoolReply = 24 << 10 // well within the half of a file that is kept
	spoolLockWait = 20 * time.Millisecond
)

type spoolLine struct {
	V      int    `json:"v"`
	Boot   string `json:"boot"`
	Report Report `json:"report"`
}

// SpoolDir holds the reports that the app has not heard.
func SpoolDir() string { return home.Path("spool") }

func spoolFile(session string) string { return filepath.Join(SpoolDir(), session+".jsonl") }

// SessionFile is where the app keeps a live session between its runs.
func SessionFile(id string) string { return home.Path("sessions", id+".json") }

// Spool keeps a report until the app can hear it.
func Spool(report Report) error {
	if err := home.Check(); err != nil {
		return err
	}
	report = forSpool(report)
	line, err := json.Marshal(spoolLine{Version, proc.BootID(), report})
	if err != nil {
		return err
	}
	line = append(line, '\n')
	if err := os.MkdirAll(SpoolDir(), 0o700); err != nil {
		return err
	}
	// If the lock's holder is frozen, an unlocked append is better than a slow agent.
	if unlock, err := home.Lock("spool", spoolLockWait); err == nil {
		defer unlock()
	}
	path := spoolFile(report.Session)
	info, err := os.Stat(path)
	if err != nil {
		trimSpool()
	}
	switch {
	case report.Event.Kind == model.SessionEnd && report.Event.Subagent == "":
		os.Remove(SessionFile(report.Session))
		return home.WriteQuick(path, append(promptsIn(path), line...))
	case err == nil && info.Size() > maxSpoolFile:
		return halve(path, line)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	// The leading break ends a line that a full disk left unfinished.
	_, err = file.Write(append([]byte{'\n'}, line...))
	return err
}

// forSpool drops what is of no use once the hook is gone.
func forSpool(report Report) Report {
	event := &report.Event
	if event.Kind == model.SessionEnd {
		*event = model.Event{Kind: event.Kind, Subagent: event.Subagent, UserExit: event.UserExit}
	}
	report.dropLongCommand()
	if event.Facts != nil {
		event.Facts = new(*event.Facts)
		event.Facts.Reply = plaintext.WithoutMiddle(event.Facts.Reply, maxSpoolReply)
	}
	if event.Request != nil && len(event.Request.Text) > maxSpoolText {
		request := *event.Request
		request.Text, request.Cut, event.Request = strings.ToValidUTF8(request.Text[:maxSpoolText], ""), true, &request
	}
	return report
}

// promptsIn gives what the history still needs from an ended session's spool file: its prompts, with no session id.
func promptsIn(path string) []byte {
	var kept bytes.Buffer
	data, _ := os.ReadFile(path)
	for _, line := range spoolLines(data) {
		if report, event := line.Report, line.Report.Event; event.Kind == model.Prompt && event.Subagent == "" {
			event = model.Event{Kind: event.Kind, Cwd: event.Cwd, Summary: event.Summary}
			line.Report = Report{Agent: report.Agent, Session: report.Session, Tick: report.Tick, Event: event}
			_ = json.NewEncoder(&kept).Encode(line) // it was just decoded
		}
	}
	return kept.Bytes()
}

// spoolLines reads a spool file, passing over any line that was left unfinished.
func spoolLines(data []byte) (lines []spoolLine) {
	for text := range bytes.Lines(data) {
		var line spoolLine
		if json.Unmarshal(text, &line) == nil && line.V == Version && ValidID(line.Report.Session) {
			lines = append(lines, line)
		}
	}
	return lines
}

// halve keeps a file's first lines, which have the starting folder and the
// first prompt, and its newer half.
func halve(path string, line []byte) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	head := bytes.LastIndexByte(data[:min(len(data), maxSpoolText)], '\n') + 1
	_, tail, _ := bytes.Cut(data[max(head, len(data)-maxSpoolFile/2):], []byte{'\n'})
	return home.WriteQuick(path, slices.Concat(data[:head], tail, []byte{'\n'}, line))
}

// trimSpool makes room for one more file by removing the stalest.
func trimSpool() {
	entries, _ := os.ReadDir(SpoolDir())
	if len(entries) < maxSpoolFiles {
		return
	}
	stalest, at := "", time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && (stalest == "" || info.ModTime().Before(at)) {
			stalest, at = entry.Name(), info.ModTime()
		}
	}
	if stalest != "" {
		os.Remove(filepath.Join(SpoolDir(), stalest))
	}
}

// SpoolReceipt keeps the receipt of an answer that a hook has delivered, until the app can log it.
func SpoolReceipt(report Report, receipt []byte) error {
	return home.WriteQuick(filepath.Join(SpoolDir(), fmt.Sprintf("%s-%d.receipt", report.Session, report.Tick)), receipt)
}

// SpooledReceipts lists the files that SpoolReceipt has left. Whoever logs one removes it.
func SpooledReceipts() (paths []string) {
	entries, _ := os.ReadDir(SpoolDir())
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".receipt") {
			paths = append(paths, filepath.Join(SpoolDir(), entry.Name()))
		}
	}
	return paths
}
