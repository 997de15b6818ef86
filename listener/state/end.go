package state

import (
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/listener/history"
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

func (s *State) remove(session *Session) {
	s.settle(session, history.BySessionEnd, func(*Request) bool { return true })
	s.abandonQueue(session)
	s.giveUpDeciding(session)
	s.unindex(session)
	s.forgetEdits(session)
	s.emit(EndRules{session.ID})
	delete(s.sessions, session.ID)
	s.leaveAsides(session)
	s.emit(Timer{Name: session.ID + "/expiry"})
	s.emit(Removed{session.ID})
}

// endedSession is what is remembered of a session for endedLife.
type endedSession struct {
	tick      time.Duration
	hookTicks hookTicks
}

// end removes a session for good: events from before now can't bring it back.
func (s *State) end(session *Session, tick time.Duration) {
	s.remove(session)
	s.rememberEnd(session.ID, &endedSession{tick, session.HookTicks})
}

// retire is for a session whose agent has left it. The row of an unattended
// run that failed stays for a while, since nothing else would tell its user.
func (s *State) retire(session *Session, tick time.Duration) {
	if session.Turn.Pending != nil {
		s.finishPending(session)
	}
	if !session.Unattended || !session.Turn.Unread || s.root(session) != session {
		s.end(session, tick)
		return
	}
	s.settle(session, history.BySessionEnd, func(*Request) bool { return true })
	s.emit(EndRules{session.ID})
	session.Level, session.Jobs = level{}, nil
	s.place(session, Origin{})
	s.expireLater(session)
	s.changed(session)
}

func (s *State) rememberEnd(id string, ended *endedSession) {
	s.ended[id] = ended
	s.after(id+"/ended", endedLife, func(s *State) { delete(s.ended, id) })
}

// expireLater ends a session that no exit will end, unless it is heard again.
func (s *State) expireLater(session *Session) {
	life := restingLife
	endsWithProcess := session.Place.Process.PID != 0 && (session.inTerminal() || session.Script || session.Turn.Phase != wire.Idle)
	byHand := !session.Guarded && !session.Script && session.Place.Process.PID != 0 // Its process is no agent's, and may be a shell.
	switch {
	case endsWithProcess && !byHand:
		s.emit(Timer{Name: session.ID + "/expiry"})
		return
	case session.Turn.Phase == wire.Running && !byHand:
		life = busyLife
	case session.Turn.Phase == wire.Idle && !session.Script:
		life = blankLife
	}
	s.afterFor(session, "expiry", life-(s.now.Tick-max(session.Tick, session.Life)), func(s *State) {
		if len(session.Requests) == 0 || session.Turn.Phase == wire.Running {
			s.remove(session)
		}
	})
}

// Exited says that a watched process is gone.
type Exited struct{ Process proc.ID }

func (in Exited) apply(s *State) error {
	for _, session := range sorted(s.byProcess[in.Process]) {
		if s.sessions[session.ID] != session {
			continue // It went with the session that it was a side chat of.
		}
		if i := slices.Index(session.Clients, in.Process); i >= 0 && len(session.Clients) > 1 {
			s.setClients(session, slices.Delete(slices.Clone(session.Clients), i, i+1))
			s.changed(session)
			continue
		}
		s.retire(session, s.now.Tick)
		if in.Process != session.Server {
			s.dropRecordIfPaneClosed(session.ID)
		}
	}
	return nil
}

func sorted(sessions map[string]*Session) []*Session {
	list := make([]*Session, 0, len(sessions))
	for _, session := range sessions {
		list = append(list, session)
	}
	slices.SortFunc(list, func(a, b *Session) int { return strings.Compare(a.ID, b.ID) })
	return list
}
