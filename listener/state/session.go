package state

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
)

// How long a session lasts with no event, where no process's exit will end it.
const (
	blankLife   = 10 * time.Minute // it never got a prompt
	restingLife = time.Hour
	busyLife    = 12 * time.Hour
	// endedLife outlasts any event that was on its way when its session ended.
	endedLife = time.Minute
)

// Session is one agent's conversation, or one script's row. Its JSON is how it
// is kept between the app's runs.
type Session struct {
	Key        string `json:"key"`
	Agent      string `json:"agent"`
	ID         string `json:"id,omitempty"` // the agent's own
	Script     bool   `json:"script,omitempty"`
	Project    string `json:"project,omitempty"`
	Cwd        string `json:"cwd,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	Home       string `json:"home,omitempty"`
	Origin

	// Clients are the processes that might show a session whose terminal is unknown.
	Clients []proc.ID `json:"clients,omitempty"`
	Began   time.Time `json:"began,omitzero"`
	// Parent is the session whose agent started this one.
	Parent string `json:"parent,omitempty"`

	Title   agents.Title `json:"title,omitzero"`
	Renamed string       `json:"renamed,omitempty"`
	Muted   bool         `json:"muted,omitempty"`

	// Tick is that of the newest event that changed what the row shows.
	Tick time.Duration `json:"tick"`
	// At is the same for a script, by the script's own clock.
	At       float64          `json:"at,omitempty"`
	Turn     Turn             `json:"turn"`
	Finishes int              `json:"finishes,omitempty"`
	Answer   *SentAnswer      `json:"answer,omitempty"`
	Clash    *wire.Clash      `json:"clash,omitempty"`
	Requests []*Request       `json:"requests,omitempty"`
	Heard    [8]time.Duration `json:"heard"` // the last hooks' ticks, since one may also come through the spool

	focus  wire.Focus
	ending *heard // the newest Stop
	calls  []call
	edited []string
}

// Origin is what the listener found out about the process behind a report.
type Origin struct {
	Place wire.Place `json:"place,omitzero"`
	// Server runs the hooks of an agent whose terminals share one. Place is then found by Locate.
	Server proc.ID `json:"server,omitzero"`
	// Guarded says that the process is an agent, whose descendants may not answer requests.
	Guarded bool     `json:"guarded,omitempty"`
	Flags   []string `json:"flags,omitempty"`
	// Ancestors are the process's, nearest first.
	Ancestors []proc.ID `json:"-"`
}

// Processes are those whose exit bears on the session.
func (v *Session) Processes() []proc.ID {
	all := append([]proc.ID{v.Place.Process, v.Server}, v.Clients...)
	return slices.DeleteFunc(all, func(id proc.ID) bool { return id.PID == 0 })
}

func (v *Session) unbound() bool { return v.Server.PID != 0 && v.Place.Process.PID == 0 }

// inTerminal is false for a session known only by its pid, as in an editor,
// where one process shows many.
func (v *Session) inTerminal() bool {
	return v.Place.ID != "" && !strings.HasPrefix(v.Place.ID, "pid:")
}

func (s *State) add(session *Session) error {
	if len(s.sessions) >= MaxSessions {
		return fmt.Errorf("there are already %d sessions, which is the limit", MaxSessions)
	}
	s.sessions[session.Key] = session
	return nil
}

// place moves a session to where it now runs.
func (s *State) place(session *Session, origin Origin) {
	s.unindex(session)
	session.Origin, session.Clients, session.Parent = origin, nil, s.parentOf(session, origin.Ancestors)
	s.index(session)
}

func (s *State) index(session *Session) {
	for _, process := range session.Processes() {
		if s.byProcess[process] == nil {
			s.byProcess[process] = map[string]*Session{}
		}
		s.byProcess[process][session.Key] = session
	}
	if session.Place.ID == "" || session.Parent != "" {
		return
	}
	before := s.newest[session.Place.ID]
	s.newest[session.Place.ID] = session
	if before != nil && superseded(before, session) {
		s.remove(before)
		s.dropRecord(before.Key)
	}
}

// superseded reports whether the old session's process has moved on to the new one.
func superseded(old, next *Session) bool {
	if old.Place.Process != next.Place.Process || old.Tick > next.Tick || old.Script != next.Script || len(old.Requests) > 0 {
		return false
	}
	return old.Turn.Phase == wire.Idle || old.Turn.Phase == wire.Finished && old.inTerminal()
}

func (s *State) unindex(session *Session) {
	for _, process := range session.Processes() {
		if delete(s.byProcess[process], session.Key); len(s.byProcess[process]) == 0 {
			delete(s.byProcess, process)
		}
	}
	if s.newest[session.Place.ID] == session {
		delete(s.newest, session.Place.ID)
	}
}

// parentOf finds the session whose agent is the nearest of these ancestors.
// Of a shared server's sessions, it is the running one that was heard last.
func (s *State) parentOf(child *Session, ancestors []proc.ID) string {
	for _, process := range ancestors {
		var parent *Session
		for _, session := range s.byProcess[process] {
			if session.Guarded && s.root(session) != child && (parent == nil || busier(session, parent)) {
				parent = session
			}
		}
		if parent != nil {
			return parent.Key
		}
	}
	return ""
}

func busier(a, b *Session) bool {
	if aRuns, bRuns := a.Turn.Phase == wire.Running, b.Turn.Phase == wire.Running; aRuns != bRuns {
		return aRuns
	}
	return a.Tick > b.Tick || a.Tick == b.Tick && a.Key < b.Key
}

// root is the outermost live session of those that started this one.
func (s *State) root(session *Session) *Session {
	for range 16 {
		parent := s.sessions[session.Parent]
		if parent == nil {
			break
		}
		session = parent
	}
	return session
}

func (s *State) remove(session *Session) {
	s.settle(session, "its session ended", func(*Request) bool { return true })
	s.unindex(session)
	s.forgetEdits(session)
	s.endRules(session)
	delete(s.sessions, session.Key)
	s.emit(Timer{Name: session.Key + "/expiry"})
	s.emit(Removed{session.Key})
}

// end removes a session for good: events from before now can't bring it back.
func (s *State) end(session *Session, tick time.Duration) {
	s.remove(session)
	s.bury(session.Key, tick)
}

func (s *State) bury(key string, tick time.Duration) {
	s.ended[key] = tick
	s.after(key+"/ended", endedLife, func(s *State) { delete(s.ended, key) })
}

// expireLater ends a session that no exit will end, unless it is heard again.
func (s *State) expireLater(session *Session) {
	life := restingLife
	switch {
	case session.Place.Process.PID != 0 && (session.inTerminal() || session.Script || session.Turn.Phase != wire.Idle):
		s.emit(Timer{Name: session.Key + "/expiry"})
		return
	case session.Turn.Phase == wire.Running:
		life = busyLife
	case session.Turn.Phase == wire.Idle && !session.Script:
		life = blankLife
	}
	s.afterFor(session, "expiry", life-(s.now.Tick-session.Tick), func(s *State) {
		if len(session.Requests) == 0 || session.Turn.Phase == wire.Running {
			s.remove(session)
		}
	})
}

// Exited says that a watched process is gone.
type Exited struct{ Process proc.ID }

func (in Exited) apply(s *State) error {
	for _, session := range sorted(s.byProcess[in.Process]) {
		if i := slices.Index(session.Clients, in.Process); i >= 0 && len(session.Clients) > 1 {
			s.setClients(session, slices.Delete(slices.Clone(session.Clients), i, i+1))
			s.changed(session)
			continue
		}
		s.end(session, s.now.Tick)
		if in.Process != session.Server {
			s.dropRecordIfPaneClosed(session.Key)
		}
	}
	return nil
}

func sorted(sessions map[string]*Session) []*Session {
	list := make([]*Session, 0, len(sessions))
	for _, session := range sessions {
		list = append(list, session)
	}
	slices.SortFunc(list, func(a, b *Session) int { return strings.Compare(a.Key, b.Key) })
	return list
}

// Restored brings back what an earlier run of the app stored.
type Restored struct {
	Sessions []*Session
	Stored
}

func (in Restored) apply(s *State) error {
	s.restore(in.Stored)
	for _, session := range in.Sessions {
		if s.add(session) != nil {
			break
		}
		session.Turn.Past = true
		session.Requests = slices.DeleteFunc(session.Requests, func(r *Request) bool { return r == nil || r.Fleeting })
		for _, request := range session.Requests {
			request.session = session
			s.requests[request.ID] = request
		}
		s.index(session)
		s.expireLater(session)
		s.changed(session)
	}
	for _, record := range s.recordList() {
		if s.sessions[record.ID] == nil {
			s.dropRecordIfPaneClosed(record.ID)
		}
	}
	return nil
}
