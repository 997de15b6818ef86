package state

import (
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
)

// Found is a live session that is known from the agent's own files or server. It gets
// a row if no hook has given it one. Either way, its Event then counts as a traced one.
type Found struct {
	Agent string `json:"agent"`
	// Home is the value of the agent's config-home variable.
	Home   string        `json:"home,omitempty"`
	Event  model.Event   `json:"event"`
	Origin Origin        `json:"origin"`
	Tick   time.Duration `json:"tick"`
	// NeedsRestart says that the session runs no hooks of nodbar's until it is started again.
	NeedsRestart bool `json:"needsRestart,omitempty"`
}

func (in Found) apply(s *State) error {
	id, key := s.IDIn(in.Origin, in.Agent, in.Event, wire.HashID(in.Agent, in.Event.SessionID))
	session := s.Session(id)
	isNew := session == nil
	if isNew {
		if ended := s.ended[id]; ended != nil && in.Tick <= ended.tick {
			return nil
		}
		session = &Session{
			ID: id, Agent: in.Agent, SessionID: in.Event.SessionID, Home: in.Home, Unattended: in.Event.Unattended,
			Tick:    in.Tick - lag, // so that a hook that is on its way still counts
			Unheard: true, NeedsRestart: in.NeedsRestart, Opened: s.now.Wall, Turn: Turn{Phase: wire.Idle, Since: s.now.wallOf(in.Tick)},
		}
		session.calledBy(key)
		if err := s.add(session); err != nil {
			return err
		}
		s.join(session, in.Event)
		s.place(session, in.Origin)
	}
	session.forkOf = in.Event.ForkOf
	s.take(session, heard{Event: in.Event, tick: in.Tick, traced: true})
	if isNew && session.Level.busy() {
		s.goOn(session, in.Tick)
		session.Turn.Start = 0 // It was not seen.
	}
	if isNew && session.terminalUnknown() {
		s.emit(Locate{Session: session.ID, Agent: session.Agent})
	}
	s.updated(session)
	return nil
}

// Lost says that a session has ended, by the agent's own files or server.
type Lost struct {
	Session string `json:"session"`
}

func (in Lost) apply(s *State) error {
	if session := s.Session(in.Session); session != nil {
		s.end(session, s.now.Tick)
		s.dropRecordIfPaneClosed(session.ID)
	}
	return nil
}
