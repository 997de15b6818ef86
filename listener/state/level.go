package state

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
)

// This file is the one place where what an agent says of itself meets what its hooks imply.
// Hooks report changes, and miss some. A level (a status file, a server) says what is true now.

const (
	// grace is how long a level waits for a hook about the same moment, which says more.
	grace = 400 * time.Millisecond
	// lag is how long a level may take to catch up with a hook or an answer that came after it.
	lag = 1200 * time.Millisecond
)

// level is what an agent last said of itself. It is zero while nothing is known.
type level struct {
	Kind    model.Kind    `json:"kind"` // Working, Waiting or Idle
	Tick    time.Duration `json:"tick"`
	Summary string        `json:"summary,omitempty"`
	Outcome model.Outcome `json:"outcome,omitempty"`
	// ByHook says that it can't be read again, as a file or a server can.
	ByHook bool `json:"byHook,omitempty"`
	past   bool
}

func (l level) busy() bool { return l.Kind == model.Working || l.Kind == model.Waiting }

// mayGoOn also allows for an agent that says for an instant that it rests, before it takes a queued prompt.
func (v *Session) mayGoOn() bool {
	return v.Level.busy() || v.Turn.queued && v.Level.Kind == model.Idle && v.Level.Tick >= v.runsSince
}

// PendingStop is a Stop that came while the agent said that it still works: another
// tool's hook may yet send it back, or a queued prompt may follow.
type PendingStop struct {
	Tick    time.Duration `json:"tick"`
	Outcome model.Outcome `json:"outcome,omitempty"`
	Summary string        `json:"summary,omitempty"`
	// traced says that the agent's files have told of it.
	traced bool
	// logged says that the history has it already.
	logged bool
}

// isRepeatedBy reports whether a file tells of the same ending again. It then knows less than the hook did.
// Files give a turn's reply once, so a second one is a later turn's, as after a stall.
func (p *PendingStop) isRepeatedBy(event heard) bool {
	laterReply := p.traced && p.Outcome == "" && event.Summary != "" && event.Summary != p.Summary
	return event.traced && event.tick-p.Tick <= sameStop && !laterReply
}

// takeLevel notes a level. Unlike a hook's event, it counts however old it is, since it still holds.
func (s *State) takeLevel(session *Session, event heard) {
	if event.Kind == model.Note {
		s.loseLevel(session)
		return
	}
	if event.Kind != session.Level.Kind || event.tick > session.Level.Tick {
		session.Level = level{Kind: event.Kind, Tick: event.tick, Summary: event.Summary, Outcome: event.Outcome, ByHook: !event.traced, past: event.past}
	}
	turn := &session.Turn
	turn.traced = event.Kind
	switch {
	case event.Kind == model.Working && turn.Prompt != nil && event.tick >= session.Tick:
		s.closePrompt(session)
		if session.delegates() && turn.Activity == "" {
			s.goBack(session) // The prompt was a subagent's, after the session's own turn.
		}
	case event.Kind == model.Waiting && turn.Phase == wire.Running && (len(session.Requests) > 0 || turn.Prompt != nil):
		// The wait is already shown. Should the request's hook die, the prompt remains.
		turn.Prompt = &Prompt{Text: event.Summary, Since: s.waitingSince(session), Traced: true}
	case event.Kind == model.Working && event.traced:
		s.holdPastStop(session)
	}
}

// restoreLevel keeps the stored level if a hook told it, since hooks tell only of its next change.
func (s *State) restoreLevel(session *Session) {
	says := &session.Level
	if overtaken := says.Kind == model.Idle && says.Tick < session.Tick; overtaken || !says.ByHook {
		*says = level{}
	}
	says.past = true
	if stop := session.Turn.Pending; stop != nil && says.Tick < stop.Tick {
		// The level that followed the Stop may be lost. The agent gets a moment to say that it still works.
		*says = level{Kind: model.Working, past: true}
		s.afterFor(session, "restored", lag, func(s *State) {
			if session.Level.Tick == 0 {
				session.Level.Kind = ""
				s.updated(session)
			}
		})
	} else if says.ByHook {
		s.reconcile(session)
	}
}

// holdPastStop is for a Stop from before the app started, which was taken while no level was known.
// If the agent has worked ever since, that Stop is held back after all, so that the real end is announced.
func (s *State) holdPastStop(session *Session) {
	stop := session.ending
	if stop != nil && stop.past && stop.tick > session.Level.Tick && session.Turn.endedWell() && !session.delegates() {
		s.run(session, session.Level.Tick)
		if s.holdsStop(session, *stop) {
			session.Turn.Pending.logged = true
		}
	}
}

// loseLevel is for a level that is hidden, as by a dialog of the user's. No later level will
// tell that the work has ended, so what only the last one kept running ends now.
func (s *State) loseLevel(session *Session) {
	if session.Level.Kind == model.Idle && s.correction(session) != nil {
		s.endByLevel(session)
	} else if session.Turn.Activity == "" && len(session.Requests) == 0 {
		s.goBack(session)
	}
	session.Level, session.Turn.traced = level{}, ""
}

// reconcile follows every event of a session. Where the turn and the level disagree, it
// gives the slower of the two a moment to catch up, and then makes the turn follow the level.
func (s *State) reconcile(session *Session) {
	if session.Turn.Pending != nil && !session.mayGoOn() {
		s.finishPending(session)
	}
	s.announceLater(session)
	if s.correction(session) == nil {
		session.disagreed = 0
		return
	}
	session.disagreed = cmp.Or(session.disagreed, s.now.Tick)
	due := max(session.disagreed, session.Level.Tick, session.Tick) + grace
	if session.Level.Tick < session.Tick || session.Level.Tick < session.disagreed-grace {
		due += lag - grace
	}
	s.afterFor(session, "level", due-s.now.Tick, func(s *State) {
		session.disagreed = 0
		if correct := s.correction(session); correct != nil {
			correct(session)
			s.updated(session)
		}
	})
}

// correction gives what would make a turn agree with its session's level, or nil if it does.
func (s *State) correction(session *Session) func(*Session) {
	turn, says := &session.Turn, session.Level
	running := turn.Phase == wire.Running
	switch {
	case says.Kind == model.Waiting && turn.Prompt == nil && len(session.Requests) == 0 && !session.Unattended:
		return s.waitByLevel
	case says.Kind == model.Working && !running && !session.delegates():
		return s.goOnByLevel
	case says.Kind == model.Working && running && turn.Prompt != nil:
		return s.closePrompt
	case slices.ContainsFunc(session.Requests, (*Request).workedPast):
		return s.settleByLevel
	// A level from before the turn may come from a source that has stopped telling.
	case says.Kind == model.Idle && running && says.Tick >= session.runsSince:
		return s.endByLevel
	}
	return nil
}

func (s *State) goOnByLevel(session *Session) {
	s.goOn(session, max(session.Level.Tick, session.Tick))
}

// goOn shows a session as running although no hook has said that a turn began.
// If none follows, this was no turn, and the row goes back to what it showed.
func (s *State) goOn(session *Session, tick time.Duration) {
	if session.Turn.Phase == wire.Running {
		return
	}
	before := session.Turn
	session.Turn = Turn{Phase: wire.Running, Since: s.now.wallOf(tick), Start: tick, Before: &before, traced: before.traced}
	session.runsSince = tick
}

func (s *State) waitByLevel(session *Session) {
	s.goOnByLevel(session)
	s.showPrompt(session, heard{Event: model.Event{Summary: session.Level.Summary}, tick: session.Level.Tick, traced: true})
}

func (s *State) endByLevel(session *Session) {
	if session.Turn.Pending != nil {
		s.finishPending(session)
		return
	}
	says := session.Level
	// A session that has run no hook has no Stop either. A server tells only of turns, but a status file also of commands such as /clear.
	wasTurn := session.Turn.called || session.Turn.Summary != "" || session.Server.PID != 0
	if session.Unheard && wasTurn {
		says.Outcome = cmp.Or(says.Outcome, model.Success)
		session.NeedsRestart = session.NeedsRestart || session.Turn.called && session.Turn.Start != 0
	}
	if says.Outcome == "" && s.goBack(session) {
		return
	}
	// The app's last run may have died just as it heard the Stop. The transcript has a reply only for a turn that got that far.
	if says.past && !says.ByHook && session.Turn.Summary != "" {
		says.Outcome = cmp.Or(says.Outcome, model.Success)
	}
	end := model.Event{Outcome: cmp.Or(says.Outcome, model.Interrupted), Summary: says.Summary}
	s.inferEnd(session, heard{Event: end, tick: max(says.Tick, session.Tick), past: says.past})
}

// goBack undoes goOn, and reports whether there was anything to undo.
func (s *State) goBack(session *Session) bool {
	before := session.Turn.Before
	if before == nil {
		return false
	}
	s.settle(session, byTerminal, func(r *Request) bool { return r.Subagent == "" && !r.hidesPrompt() })
	before.traced, before.Menu, before.Prompt = session.Turn.traced, "", nil
	session.Turn = *before
	return true
}

// inferEnd ends a turn for which no Stop came.
func (s *State) inferEnd(session *Session, event heard) {
	event.Kind, event.traced = model.Stop, true
	s.settleBy(session, event)
	s.finish(session, event)
	session.Turn.Inferred = true
}

// holdsStop keeps a Stop back while the agent says that it still works, and reports whether it did.
func (s *State) holdsStop(session *Session, event heard) bool {
	turn := &session.Turn
	if !session.mayGoOn() || turn.Phase != wire.Running || session.delegates() {
		return false
	}
	next := PendingStop{Tick: event.tick, Outcome: event.Outcome, Summary: event.Summary}
	if old := turn.Pending; old != nil && old.isRepeatedBy(event) {
		next = *old
		next.Outcome, next.Summary = cmp.Or(event.Outcome, old.Outcome), cmp.Or(old.Summary, event.Summary)
	}
	next.traced = event.traced
	turn.Pending, turn.Before, turn.Detail, turn.Activity = &next, nil, "", ""
	turn.Summary, session.Tick = cmp.Or(next.Summary, turn.Summary), max(session.Tick, event.tick)
	return true
}

func (s *State) finishPending(session *Session) {
	stop := session.Turn.Pending
	event := model.Event{Kind: model.Stop, Outcome: stop.Outcome, Summary: stop.Summary}
	s.finish(session, heard{Event: event, tick: stop.Tick, past: session.Level.past, logged: stop.logged})
}

// takeActivity notes that the agent compacts or retries, which it may do between turns.
func (s *State) takeActivity(session *Session, event heard) {
	turn := &session.Turn
	switch event.Activity {
	case model.Ordinary:
		turn.Activity = ""
		if !session.Level.busy() || session.delegates() {
			s.goBack(session)
		}
	case model.Calling:
		if session.Level.busy() {
			s.goOn(session, event.tick)
			turn.Pending, turn.Before, turn.Activity, turn.called = nil, nil, "", true
		}
	case model.Compacting, model.Retrying:
		if event.Activity == model.Compacting {
			s.goOn(session, event.tick)
			session.compactsSince = event.tick
		}
		if turn.Phase == wire.Running {
			turn.Activity, turn.Detail = event.Activity, ""
		}
	}
}

// queuedCompaction reports whether a compaction was queued behind a turn that was interrupted. The hooks of
// the two start together, in either order, and while a subagent works the level does not tell which came last.
func (v *Session) queuedCompaction(began, interrupted time.Duration) bool {
	return v.Level.busy() && v.delegates() && interrupted-began < lag
}

// interruptBeforeCompaction applies an interruption to the turn before a queued compaction, and reports whether it did.
func (s *State) interruptBeforeCompaction(session *Session, event heard) bool {
	turn := &session.Turn
	if event.Outcome != model.Interrupted || turn.Activity != model.Compacting || !session.queuedCompaction(session.compactsSince, event.tick) {
		return false
	}
	if turn.Before == nil {
		s.finish(session, event)
		s.takeActivity(session, heard{Event: model.Event{Activity: model.Compacting}, tick: session.compactsSince})
	}
	return true
}

// takeNotice applies a Waiting, Working or Idle that tells only of one moment. These never
// move the session's tick, so that they can't make a hook that is on its way look stale.
func (s *State) takeNotice(session *Session, event heard) {
	turn := &session.Turn
	if event.traced {
		turn.traced = event.Kind
	}
	if event.Kind == model.Idle && session.Level.busy() && session.Level.Tick < event.tick {
		session.Level = level{} // Its source has stopped telling.
	}
	if event.Kind == model.Working {
		s.closePrompt(session)
		return
	}
	if turn.Phase != wire.Running {
		return
	}
	switch {
	case event.Kind == model.Idle:
		s.afterFor(session, "status", grace, func(s *State) {
			if session.Tick <= event.tick && turn.Phase == wire.Running && !s.goBack(session) {
				event.Outcome, event.Summary = model.Interrupted, ""
				s.inferEnd(session, event)
			}
		})
	case len(session.Requests) > 0 || turn.Prompt != nil:
		// The wait is already shown. Should the request's hook die, the prompt remains.
		if turn.Prompt == nil || event.traced {
			turn.Prompt = &Prompt{Text: event.Summary, Since: s.waitingSince(session), Traced: event.traced}
		}
	case event.traced:
		s.afterFor(session, "status", grace, func(s *State) {
			if turn.Phase == wire.Running && turn.traced == model.Waiting {
				s.showPrompt(session, event)
			}
		})
	default:
		s.showPrompt(session, event)
	}
}

// closePrompt is for a prompt or a menu that the agent no longer shows.
func (s *State) closePrompt(session *Session) {
	switch turn := &session.Turn; {
	case turn.atMenu():
		turn.Menu, turn.Prompt, turn.Unread = "", nil, false // Whoever closed the menu has seen the turn end.
	case turn.Phase == wire.Running:
		s.clearPrompt(session)
	}
}
