package state

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
)

// A conversation can move to a background worker, which has a new process and a new
// session id, and no terminal but that of whichever process shows it. Its row stays the same.

// View is where a worker's session shows.
type View struct {
	Job string `json:"job,omitempty"`
	// Place is the terminal that shows it, or that left it for the agent's list of jobs. It is zero if there is none.
	Place wire.Place `json:"place,omitzero"`
	// Visit is the agent's id for that terminal's showing of it.
	Visit string `json:"visit,omitempty"`
}

// Listed is an agent's own list of its live sessions, for one config folder.
type Listed struct {
	Agent string
	// Found has those that are new in the list.
	Found   []Found
	Entries []Entry
	Visits  []View // their Job is empty unless it is known
}

// Entry is one session in such a list. See model.Listing.
type Entry struct {
	SessionID    string
	Place        wire.Place
	Job, MovedTo string
	Watched      bool
}

func (in Listed) apply(s *State) error {
	var err error
	for _, found := range in.Found {
		// The list may still have a session whose end a hook has just told.
		if s.ended[wire.HashID(in.Agent, found.Event.SessionID)] == nil {
			err = cmp.Or(err, found.apply(s))
		}
	}
	for _, entry := range in.Entries {
		for _, other := range sorted(s.byProcess[entry.Place.Process]) {
			if other.Unheard && other.SessionID != entry.SessionID {
				s.remove(other) // Its process has gone on to another session, and has no hook to say so.
			}
		}
		i := slices.IndexFunc(in.Entries, func(worker Entry) bool { return worker.Job != "" && worker.Job == entry.MovedTo })
		if old := s.listed(in.Agent, entry); old != nil && i >= 0 {
			if next := s.listed(in.Agent, in.Entries[i]); next != nil && next != old {
				s.goOnIn(old, next)
			}
		}
	}
	in.placeWorkers(s)
	return err
}

// listed finds an entry's session.
func (s *State) listed(agent string, entry Entry) *Session {
	return s.openIn(entry.Place.Process, agent, entry.SessionID)
}

// placeWorkers pairs the workers that are watched with the processes that show one. The agent does not
// say which is whose, but pairs form one at a time. It never picks between equals.
func (in Listed) placeWorkers(s *State) {
	views, free := map[*Session]View{}, slices.Clone(in.Visits)
	var workers, unpaired []*Session
	for _, entry := range in.Entries {
		session := s.listed(in.Agent, entry)
		if session == nil || entry.Job == "" {
			continue
		}
		workers, views[session] = append(workers, session), View{Job: entry.Job}
		known := func(visit View) bool { return visit.Visit == session.View.Visit || visit.Job == entry.Job }
		if i := slices.IndexFunc(free, known); entry.Watched && i >= 0 {
			views[session] = View{entry.Job, free[i].Place, free[i].Visit}
			free = slices.DeleteFunc(free, known)
		} else if entry.Watched {
			unpaired = append(unpaired, session)
		}
	}
	free = slices.DeleteFunc(free, func(visit View) bool { return visit.Job != "" })
	if len(unpaired) == 1 && len(free) == 1 {
		views[unpaired[0]] = View{views[unpaired[0]].Job, free[0].Place, free[0].Visit}
	}
	for _, session := range workers {
		view := views[session]
		if view.Visit == "" {
			view.Place = in.leftFor(view.Job)
		}
		if old := session.View; view.Job != old.Job || view.Visit != old.Visit || view.Place.Process != old.Place.Process {
			session.View, session.Worker = view, true
			s.recheckFocus(session)
			s.updated(session)
		}
	}
}

// leftFor is the terminal whose conversation moved to a job, unless it now shows some job.
func (in Listed) leftFor(job string) wire.Place {
	for _, entry := range in.Entries {
		visits := slices.ContainsFunc(in.Visits, func(visit View) bool { return visit.Place.Process == entry.Place.Process })
		if entry.MovedTo == job && !visits {
			return entry.Place
		}
	}
	return wire.Place{}
}

// goOnIn has a row follow its conversation into another session, which has only just begun.
func (s *State) goOnIn(row, next *Session) {
	s.settle(row, "its move to the background", func(*Request) bool { return true })
	row.Requests, next.Requests = next.Requests, nil
	for _, request := range row.Requests {
		request.session = row
	}
	s.remove(next)
	s.dropRecord(next.ID)
	row.Left, row.SessionID, row.HookKey = row.Place.Process, next.SessionID, next.ID
	if next.Turn.Opening != "" {
		row.leaveJobs()
	}
	row.addUnlisted(slices.Concat(row.Jobs, next.Unlisted)...)
	row.Transcript, row.HookTicks, row.Level, row.Jobs = next.Transcript, next.HookTicks, next.Level, next.Jobs
	if next.Turn.Phase != wire.Idle {
		row.Turn, row.calls, row.Tick, row.runsSince = next.Turn, next.calls, next.Tick, next.runsSince
		row.Finishes += next.Finishes
	}
	// A move that is asked for during a turn may wait for its end, which the user has then not seen.
	const longestMove = 5 * time.Second
	if s.now.Wall.Sub(row.Turn.Since) > longestMove {
		s.markRead(row)
	}
	next.Flags = row.Flags // A worker's arguments are not the user's.
	s.place(row, next.Origin)
	s.updated(row)
}

// IDOf gives the id of the session that hooks report under a key. That is the key itself,
// unless a row or its record has followed its conversation to another session.
func (s *State) IDOf(agent, sessionID, key string) string {
	if session := s.byHookKey[key]; session != nil {
		return session.ID
	}
	session := s.sessions[key]
	if session != nil && session.HookKey == "" || sessionID == "" {
		return key
	}
	for _, record := range s.records {
		if record.Agent == agent && record.SessionID == sessionID {
			return record.ID
		}
	}
	if record, ok := s.records[key]; session != nil || ok && record.SessionID != sessionID {
		return wire.HashID(key, "as it was before it moved")
	}
	return key
}

func (v *Session) calledBy(key string) {
	if key != v.ID {
		v.HookKey = key
	}
}

// hasLeft reports whether the conversation with that key has moved out of a process.
func (s *State) hasLeft(key string, process proc.ID) bool {
	session := s.sessions[key]
	return session != nil && session.Left.PID != 0 && session.Left == process
}

// terminal is where the user sees a session.
func (v *Session) terminal() wire.Place {
	if v.Worker {
		return v.View.Place
	}
	return v.Place
}

// spare reports whether a session is a worker that has been given no conversation.
func (v *Session) spare() bool {
	blank := v.Turn.Phase == wire.Idle && v.Title.Text == "" && !v.Resumed && len(v.Requests) == 0
	return v.Worker && blank && v.View.Place.Process.PID == 0
}
