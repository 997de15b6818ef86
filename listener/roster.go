package listener

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/setup"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wake"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/filewatch"
	"github.com/nodbar/nodbar/prefs/home"
)

// rosterPause lets a file that is being rewritten become whole, and bounds how often the lists are read.
const rosterPause = 100 * time.Millisecond

// rosterReader reads one account's list.
type rosterReader struct {
	account
	listener *Listener
	// connected is false for an account that only `nodbar run` reports from. Its other sessions get no row.
	connected bool
	last      state.Listed
	// places has the processes of the last reading, and seen its sessions.
	places map[proc.ID]wire.Place
	seen   map[listedSession]bool
}

type listedSession struct {
	process proc.ID
	id      string
}

// followRosters reads agents' lists of their sessions whenever one changes, an agent is connected, or a new process is heard.
func (l *Listener) followRosters() {
	watcher, err := filewatch.New()
	if err != nil {
		l.complain("rosters", fmt.Errorf("watching agents' lists of sessions: %w", err), "a session has no row until its next hook")
		return
	}
	defer watcher.Close()
	readers, changed := map[account]*rosterReader{}, wake.New()
	go signalChanges(watcher, changed)
	l.accountsChanged.Send()
	for {
		select {
		case <-l.stopped:
			return
		case <-changed:
		case <-l.accountsChanged:
			readers = l.rosterReaders(readers)
		}
		for _, reader := range readers {
			_ = watcher.Add(filepath.Join(reader.dir, reader.agent.Roster.Folder)) // It is missing until the agent's first run.
			reader.read()
		}
		time.Sleep(rosterPause)
	}
}

// signalChanges turns a watcher's events into one signal, until it is closed.
func signalChanges(watcher *filewatch.Watcher, changed wake.Signal) {
	for open := true; open; changed.Send() {
		select {
		case _, open = <-watcher.Events:
		case _, open = <-watcher.Errors: // Whichever events were lost, all is read again.
		}
	}
}

// rosterReaders gives a reader for each account that is connected or has a session.
func (l *Listener) rosterReaders(old map[account]*rosterReader) map[account]*rosterReader {
	var homes map[string][]string
	l.do(func() { homes = l.state.Homes() })
	readers := map[account]*rosterReader{}
	for _, agent := range agents.All() {
		if agent.Roster == nil {
			continue
		}
		connected := setup.ConnectedHomes(agent)
		folders := slices.Clone(connected)
		for _, value := range homes[agent.Name] {
			folder := agent.Home.Path(home.User(), value)
			if !slices.ContainsFunc(folders, func(other string) bool { return samePath(folder, other) }) {
				folders = append(folders, folder)
			}
		}
		for i, folder := range folders {
			key := account{agent, folder}
			reader := old[key]
			if reader == nil || reader.connected != (i < len(connected)) {
				reader = &rosterReader{account: key, listener: l, connected: i < len(connected)}
			}
			reader.last, readers[key] = state.Listed{}, reader // A session that was heard just now may need its place.
		}
	}
	return readers
}

// read tells the state of the list, if more has changed in it than the sessions' levels, which their trails report.
func (r *rosterReader) read() {
	entries, visits := r.agent.Roster.Read(r.dir)
	listed := state.Listed{Agent: r.agent.Name}
	places, seen := map[proc.ID]wire.Place{}, map[listedSession]bool{}
	placeOf := func(process proc.Info) wire.Place {
		place, known := r.places[process.ID]
		if !known {
			place = r.listener.identify(wire.Place{Process: process.ID, TTY: process.TTY})
		}
		places[process.ID] = place
		return place
	}
	var found []state.Found
	for _, entry := range entries {
		process, live := r.processOf(entry)
		if !live {
			continue
		}
		key := listedSession{process.ID, entry.SessionID}
		seen[key] = true
		listed.Entries = append(listed.Entries, state.Entry{SessionID: entry.SessionID, Place: placeOf(process), Job: entry.Job, MovedTo: entry.MovedTo, Watched: entry.Watched})
		if r.connected && !r.seen[key] && entry.MovedTo == "" && !hooksDisabled(process.PID) {
			found = append(found, r.found(entry, process))
		}
	}
	for key := range r.seen {
		// Its file may only have been read while it was rewritten. A row that was dismissed must not be found again.
		if _, listedNow := places[key.process]; !listedNow && key.process.Alive() {
			seen[key] = true
		}
	}
	for _, visit := range visits {
		if process, err := proc.Get(visit.PID); err == nil && process.TTY != "" {
			listed.Visits = append(listed.Visits, state.View{Place: placeOf(process), Visit: visit.ID, Job: jobNamedBy(visit, entries)})
		}
	}
	r.places, r.seen = places, seen
	if len(found) > 0 || !reflect.DeepEqual(listed, r.last) {
		r.last, listed.Found = listed, found
		_ = r.listener.Apply(listed) // It fails only at the limit of sessions, which hooks report.
	}
}

// processOf finds an entry's process. A file can outlive it, or name a pid in a sandbox's own numbering.
func (r *rosterReader) processOf(entry model.Listing) (proc.Info, bool) {
	process, err := proc.Get(entry.PID)
	if err != nil || process.Started().After(entry.Began.Add(2*time.Second)) {
		return process, false
	}
	args, _ := proc.Args(process.PID)
	return process, process.TTY != "" || r.agent.Runs(args)
}

func (r *rosterReader) found(entry model.Listing, process proc.Info) state.Found {
	event := entry.Event
	event.Transcript = r.agent.Roster.Transcript(r.dir, event.SessionID)
	found := state.Found{Agent: r.agent.Name, Event: event, Tick: proc.Tick()}
	if !event.At.IsZero() {
		found.Tick -= max(time.Since(event.At), 0)
	}
	variable := r.agent.Home.Variable
	vars, _ := proc.Environ(process.PID, func(name string) bool { return name == variable })
	found.Home = vars[variable]
	if !samePath(r.dir, r.agent.Home.Path(home.User(), found.Home)) {
		found.Home = r.dir
	}
	found.Origin = r.listener.originOf(wire.Report{Agent: r.agent.Name, Installed: true, Place: wire.Place{Process: process.ID, TTY: process.TTY}})
	return found
}

func hooksDisabled(pid int) bool {
	vars, _ := proc.Environ(pid, func(name string) bool { return name == model.DisableVariable })
	return model.Disables(vars[model.DisableVariable])
}

// jobNamedBy gives the job in a visitor's arguments, or "".
func jobNamedBy(visit model.Visit, entries []model.Listing) string {
	if !visit.Named {
		return ""
	}
	args, _ := proc.Args(visit.PID)
	for _, entry := range entries {
		if entry.Job != "" && (slices.Contains(args, entry.Job) || slices.Contains(args, entry.SessionID)) {
			return entry.Job
		}
	}
	return ""
}
