package state

import (
	"cmp"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
)

// sameStop is the longest gap between two Stops that report the same ending.
const sameStop = 2 * time.Second

// Turn is a session's current or last turn.
type Turn struct {
	// Phase is Idle, Running or Finished. NeedsInput is derived.
	Phase wire.State    `json:"phase"`
	Since time.Time     `json:"since"`
	Start time.Duration `json:"start,omitempty"` // zero if its prompt was not seen
	Took  time.Duration `json:"took,omitempty"`

	Detail  string  `json:"detail,omitempty"`
	Summary string  `json:"summary,omitempty"`
	Prompt  *Prompt `json:"prompt,omitempty"`
	// Activity is set while a running agent compacts or retries.
	Activity model.Activity `json:"activity,omitempty"`
	// Pending is a Stop that the agent's level has not confirmed.
	Pending *PendingStop `json:"pending,omitempty"`
	// Before is what the row showed, while only a level or an activity says that the agent works.
	Before *Turn `json:"before,omitempty"`
	// Menu is the question of a menu that the agent shows once the turn has ended, until it is closed.
	Menu string `json:"menu,omitempty"`
	// Opening is the start of the turn's prompt and Ending the end of its reply, by which it is recognised in a pane.
	Opening string `json:"opening,omitempty"`
	Ending  string `json:"ending,omitempty"`

	Outcome    model.Outcome `json:"outcome,omitempty"`
	ExitCode   int           `json:"exitCode,omitempty"`
	ToolFailed bool          `json:"toolFailed,omitempty"`
	Objector   string        `json:"objector,omitempty"` // as in wire.Evidence
	// Inferred says that no Stop came: the agent's status file went idle.
	Inferred bool `json:"inferred,omitempty"`
	// Background says that its end is not announced yet, because its jobs are expected to wake the agent.
	Background bool `json:"background,omitempty"`
	Unread     bool `json:"unread,omitempty"`
	Past       bool `json:"-"`

	// GoesOn says that it has the evidence of the turn before it, whose background work woke the agent or had not ended.
	GoesOn   bool          `json:"goesOn,omitempty"`
	Files    []string      `json:"files,omitempty"`
	LastEdit time.Duration `json:"lastEdit,omitempty"`
	Tests    wire.Tests    `json:"tests,omitempty"`
	Runs     []TestRun     `json:"runs,omitempty"` // replaced, never changed in place

	// traced is what the agent's status file said last.
	traced model.Kind
	// called says that the agent's files have told of a call to the model.
	called bool
	// queued says that a further prompt came during the turn.
	queued bool
	// droppedCall says that newer calls have pushed an open one out of the session's list.
	droppedCall bool
}

// Prompt is something on the agent's screen that waits for the user, known
// only from a notice or a status file.
type Prompt struct {
	Text  string    `json:"text,omitempty"`
	Since time.Time `json:"since"`
	// Traced says that the status file will also tell when it is gone.
	Traced bool `json:"traced,omitempty"`
}

// advance applies an event to the session's turn and requests.
func (s *State) advance(session *Session, event heard) {
	if session.repeatsEnd(event) {
		return
	}
	s.trackTool(session, event)
	turn := &session.Turn
	if event.Kind == model.Prompt && event.Subagent == "" && session.inTurn() {
		s.queuePrompt(session, event)
		return
	}
	s.settleBy(session, event)
	s.decideBy(session, event)
	if event.Level {
		if !event.traced && event.tick < session.Level.Tick {
			return // A plugin's hook that went to the spool is heard after a later one that did not.
		}
		s.takeLevel(session, event)
		if event.Activity != "" {
			s.takeActivity(session, event)
		}
		return
	}
	// These count even if a later event of their turn came first: the real Stop of an inferred end, a menu, the reply, and a queued compaction.
	reply := event.Kind == model.Note && event.Summary != "" && event.Activity == "" && turn.Phase == wire.Finished && turn.Summary == ""
	compaction := event.Activity == model.Compacting && turn.Outcome == model.Interrupted && session.queuedCompaction(event.tick, session.Tick)
	countsLate := event.Kind == model.Stop && turn.Inferred || event.Kind == model.Proposed || reply || compaction
	if event.tick < session.Tick && (!countsLate || event.tick <= turn.Start) {
		return
	}
	if event.Subagent != "" {
		if event.Kind == model.ToolStart && event.Tool != nil && turn.Phase == wire.Running {
			turn.Detail = event.Tool.Detail
		} else if event.Kind == model.Idle {
			session.endSubagentsJob(event.Subagent)
		}
		return
	}
	if event.Cwd != "" {
		session.Cwd = event.Cwd
	}
	switch event.Kind {
	case model.Prompt:
		if turn.Pending != nil {
			s.finishPending(session)
		}
		if !event.Woken {
			session.leaveJobs()
		}
		s.giveUpDeciding(session)
		last := *cmp.Or(turn.Before, turn)
		s.begin(session, event.tick)
		if event.Woken || last.Background {
			turn.GoesOn, turn.Files, turn.LastEdit, turn.Tests, turn.Runs = true, last.Files, last.LastEdit, last.Tests, last.Runs
		}
		turn.Start, turn.Opening = event.tick, event.Summary
		s.finishByEarlyStop(session, event)
	case model.ToolStart, model.Ask:
		s.resume(session, event)
		s.finishByEarlyStop(session, event)
	case model.ToolEnd:
		if turn.Phase != wire.Finished && !event.traced {
			s.resume(session, event)
		}
	case model.Stop:
		if session.ending == nil || event.tick > session.ending.tick {
			session.ending = &event
		}
		if !event.traced {
			session.takeJobs(event)
		}
		s.stop(session, event)
	case model.Waiting, model.Working, model.Idle:
		s.takeNotice(session, event)
	case model.Proposed:
		turn.Menu = event.Summary
		s.showMenu(session)
	case model.Note:
		turn.Ending = cmp.Or(event.Ending, turn.Ending)
		lacksSummary := turn.Summary == "" && turn.Outcome != model.Interrupted
		if event.Summary != "" && (turn.Phase == wire.Running || lacksSummary) {
			turn.Summary = event.Summary
		}
	}
	if event.Activity != "" {
		s.takeActivity(session, event)
	}
}

// finishByEarlyStop is for a turn whose Stop arrived before the event that began it, and passed for a repeat of the last.
func (s *State) finishByEarlyStop(session *Session, began heard) {
	if end := session.ending; end != nil && end.tick > began.tick {
		s.finish(session, *end)
		session.learnReply(*end)
	}
}

// inTurn reports whether both hooks and level say that a turn is under way. A prompt is then
// only queued behind it, or added to it: its tools go on, and so does a request that is open.
func (v *Session) inTurn() bool {
	turn := &v.Turn
	// A turn that only a level has begun may be this very prompt's.
	underWay := turn.Phase == wire.Running && turn.Before == nil && (turn.Opening != "" || len(v.Requests) > 0)
	return underWay && turn.Pending == nil && v.Level.busy()
}

func (s *State) queuePrompt(session *Session, event heard) {
	session.Turn.queued = true
	if !event.Woken && event.tick >= session.Tick {
		session.Turn.Opening = event.Summary
	}
}

func (s *State) begin(session *Session, tick time.Duration) {
	session.Turn = Turn{Phase: wire.Running, Since: s.now.wallOf(tick), traced: session.Turn.traced}
	session.Tick, session.runsSince, session.Answer, session.Clash = tick, tick, nil, nil
}

// run has the last turn go on: a hook sent the agent back, or a background task woke it.
func (s *State) run(session *Session, tick time.Duration) {
	turn := &session.Turn
	turn.Phase, turn.Since, session.runsSince = wire.Running, s.now.wallOf(tick), tick
	turn.Outcome, turn.ExitCode, turn.Summary = "", 0, ""
	turn.Unread, turn.Background, turn.Inferred, turn.Past = false, false, false, false
}

// resume marks a session as running because a tool is.
func (s *State) resume(session *Session, event heard) {
	turn := &session.Turn
	if turn.Phase != wire.Running {
		s.run(session, event.tick)
	}
	turn.Before, turn.Activity = nil, ""
	if event.Kind != model.ToolEnd {
		turn.Pending = nil
	}
	session.Tick = event.tick
	if turn.Prompt != nil && !turn.Prompt.Traced {
		s.clearPrompt(session)
	}
	if event.Tool != nil && event.Kind != model.ToolEnd {
		turn.Detail = event.Tool.Detail
	}
}

func (s *State) clearPrompt(session *Session) {
	if session.Turn.Prompt != nil && session.Turn.Phase == wire.Running {
		session.Turn.Since = s.now.Wall
	}
	session.Turn.Prompt = nil
	s.emit(Timer{Name: session.ID + "/status"})
}

// showMenu makes a turn that ended well need input, if the agent now shows a menu.
func (s *State) showMenu(session *Session) {
	turn := &session.Turn
	if turn.Menu != "" && turn.Prompt == nil && turn.endedWell() {
		turn.Prompt = &Prompt{Text: turn.Menu, Since: turn.Since}
		s.recheckFocus(session)
	}
}

func (t *Turn) endedWell() bool {
	return t.Phase == wire.Finished && (t.Outcome == model.Success || t.Outcome == model.Errors)
}

// atMenu reports whether the turn has ended, and its menu is not known to be closed.
func (t *Turn) atMenu() bool { return t.Phase == wire.Finished && t.Menu != "" && t.Prompt != nil }

func (s *State) showPrompt(session *Session, event heard) {
	if len(session.Requests) == 0 {
		s.recheckFocus(session)
	}
	session.Turn.Prompt = &Prompt{Text: event.Summary, Since: s.now.wallOf(event.tick), Traced: event.traced}
}

// waitingSince is when a session that needs input began to.
func (s *State) waitingSince(session *Session) time.Time {
	if session.Turn.Prompt != nil {
		return session.Turn.Prompt.Since
	}
	return session.Requests[0].Since
}

// stop ends the turn. A second report of the same ending only adds to what is shown.
func (s *State) stop(session *Session, event heard) {
	turn := &session.Turn
	turn.Ending = cmp.Or(event.Ending, turn.Ending)
	died := event.Outcome == model.Failed && turn.Outcome != model.Failed
	again := !event.traced && (turn.Background || event.tick-session.Tick > sameStop && event.Outcome != model.Interrupted)
	betterSummary := event.Summary != "" && (turn.Summary == "" || !event.traced && turn.Outcome != model.Failed)
	switch {
	case turn.Phase == wire.Idle && event.traced:
		// A resumed session's files tell of turns that are long over.
	case s.holdsStop(session, event), s.interruptBeforeCompaction(session, event):
	case turn.Phase != wire.Finished, died, again, turn.Inferred && event.Outcome != model.Interrupted:
		s.finish(session, event)
	case event.Outcome == model.Interrupted && event.tick-session.Tick <= sameStop:
		turn.Outcome, turn.Unread, turn.Inferred, turn.Prompt = model.Interrupted, false, false, nil
	case betterSummary:
		turn.Summary = event.Summary
	}
}

func (s *State) finish(session *Session, event heard) {
	turn := &session.Turn
	turn.Outcome = cmp.Or(event.Outcome, model.Success)
	if turn.Outcome == model.Success && turn.ToolFailed {
		turn.Outcome = model.Errors
	}
	turn.ExitCode = 0
	if turn.Outcome == model.Errors || turn.Outcome == model.Failed {
		turn.ExitCode = 1
	}
	if event.Summary != "" || turn.Outcome == model.Failed || turn.Outcome == model.Interrupted {
		turn.Summary = event.Summary
	}
	if turn.Start != 0 {
		turn.Took = event.tick - turn.Start
	}
	turn.Phase, turn.Since, turn.Detail = wire.Finished, s.now.wallOf(event.tick), ""
	turn.Pending, turn.Before, turn.Activity = nil, nil, ""
	turn.Inferred, turn.Past = false, event.past
	turn.Background = turn.endedWell() && s.jobsDelay(session) > 0
	turn.Unread = session.announces() && !turn.Background
	if len(session.Undecided) > 0 {
		// The transcript may tell of a refusal a moment after the turn's end.
		s.afterFor(session, "undecided", lag, func(s *State) {
			if turn.Phase != wire.Running && !session.delegates() {
				s.giveUpDeciding(session)
			}
		})
	}
	turn.Ending = cmp.Or(event.Ending, turn.Ending)
	s.clearPrompt(session)
	s.showMenu(session)
	session.Tick = max(session.Tick, event.tick)
	session.Finishes++
	session.finishHeard = s.now.Tick
	session.noteQuestion()
	s.confirm(session)
	if row := s.root(session); row == session {
		s.recheckFocus(session)
	} else if session.Aside && !session.Teammate {
		row.Finishes++
		s.recheckFocus(session)
	}
	if !event.logged {
		s.log(session, history.Entry{At: turn.Since, Kind: history.Finish, Text: turn.Summary, Result: string(turn.Outcome)})
	}
}
