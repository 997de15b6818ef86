package state

import (
	"cmp"
	"time"

	"github.com/nodbar/nodbar/agents/evidence"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
)

// Reported is an event from a hook. Make one with NewReported.
type Reported struct {
	Report wire.Report `json:"report"`
	Origin Origin      `json:"origin"`
	// Request is a fresh id, for the request that the event may carry, and Excerpt is the start of its text.
	Request string         `json:"request,omitempty"`
	Excerpt string         `json:"excerpt,omitempty"`
	Work    *evidence.Work `json:"work,omitempty"`
	// Listening says that the hook can wait for an answer. One from the spool can't.
	Listening bool `json:"listening,omitempty"`
	// ServerAsks says that the agent's server sends nodbar this session's requests.
	ServerAsks bool `json:"serverAsks,omitempty"`
	// Past marks an event from before the app started.
	Past bool `json:"past,omitempty"`
}

// NewReported does the work on a report that grows with its size, so that Apply need not.
func NewReported(report wire.Report, requestID string) Reported {
	in := Reported{Report: report, Work: workOf(report.Event)}
	if request := report.Event.Request; request != nil {
		request.Bound()
		in.Request = requestID
		if report.Event.Tool == nil {
			in.Excerpt = plaintext.Excerpt(request.Text, 200)
		}
	}
	return in
}

func (in Reported) apply(s *State) error {
	if s.hasLeft(in.Report.Session, in.Origin.Place.Process) {
		return nil
	}
	id, key := s.IDIn(in.Origin, in.Report.Agent, in.Report.Event, in.Report.Session)
	in.Report.Session = id
	report, event := in.Report, in.Report.Event
	s.rememberUnreadable(report)
	if event.Kind == model.SessionEnd && event.Subagent == "" {
		s.sessionEnded(s.sessions[report.Session], report)
		return nil
	}
	session, err := s.sessionOf(in, key)
	if session == nil {
		return err
	}
	if report.Unreadable != "" {
		s.changed(session)
		return nil
	}
	if event.Request != nil && s.askedAgain(session, in) || !session.HookTicks.add(report.Tick) {
		return nil
	}
	s.memory.Heard[report.Agent] = s.now.wallOf(report.Tick)
	session.Unheard, session.NeedsRestart = false, false
	if event.Subagent == "" && report.Tick >= session.Tick {
		session.Unattended = event.Unattended
	}

	ownPrompt := event.Kind == model.Prompt && event.Subagent == ""
	if ownPrompt {
		s.logPrompt(session, report)
	}
	// A prompt that follows a turn at once was queued, and its user may be typing elsewhere by now.
	rested := session.Turn.Phase == wire.Idle || session.Turn.Phase == wire.Finished && report.Tick-session.Tick > sameStop
	s.take(session, heard{Event: event, tick: report.Tick, past: in.Past, work: in.Work})
	if event.Kind == model.Stop && event.Subagent == "" && report.Tick >= session.Turn.Start {
		session.Turn.Objector = report.Objector
	}
	if event.Request != nil {
		s.open(session, in)
	}
	s.logHooks(session, report)
	// A turn whose prompt was not heard has outlived its terminal, and belongs in no other.
	typed := ownPrompt || event.Kind == model.SessionStart && event.Subagent == ""
	neverLocated := session.Clients == nil && session.Turn.Start != 0
	if session.terminalUnknown() && (typed || neverLocated) {
		s.emit(Locate{Session: session.ID, Agent: session.Agent, Prompted: ownPrompt && rested && !in.Past})
	}
	if ownPrompt && !session.Unattended {
		s.rememberProject(session)
	}
	s.updated(session)
	return nil
}

// sessionOf finds or makes the session that a report is about. There is none for
// a late event of one that has ended, nor is one made for an unreadable payload.
func (s *State) sessionOf(in Reported, key string) (*Session, error) {
	report, event := in.Report, in.Report.Event
	session := s.sessions[report.Session]
	if session == nil && event.SessionID == "" {
		// Some events name no session. They are about the one that their process is busy with.
		if shown := s.shownBy(in.Origin.Place.Process); shown != nil && shown.Agent == report.Agent {
			session = shown
		}
	}
	if report.Unreadable != "" {
		return session, nil
	}
	if session != nil {
		if moved(session, in.Origin) && report.Tick > session.Tick && event.Subagent == "" {
			session.Opened = s.now.wallOf(report.Tick)
			s.emit(EndRules{session.ID})
			s.place(session, in.Origin)
		}
		return session, nil
	}
	at := s.now.wallOf(report.Tick)
	session = &Session{
		ID: report.Session, Agent: report.Agent, SessionID: event.SessionID, Home: report.Home,
		Tick: report.Tick, Opened: at, Turn: Turn{Phase: wire.Idle, Since: at},
	}
	session.calledBy(key)
	stillAsks := in.Listening && event.Kind == model.Ask
	untoldFailure := event.Unattended && event.Outcome == model.Failed // Its process can exit before this hook is heard.
	if ended := s.ended[report.Session]; ended != nil && report.Tick <= ended.tick && !stillAsks && !untoldFailure {
		if event.Kind == model.Prompt && event.Subagent == "" && ended.hookTicks.add(report.Tick) {
			session.Project = event.Cwd
			s.logPrompt(session, report)
		}
		return nil, nil
	}
	if err := s.add(session); err != nil {
		return nil, err
	}
	s.join(session, event)
	s.place(session, in.Origin)
	return session, nil
}

// take applies an event from any source to its session.
func (s *State) take(session *Session, event heard) {
	if session.Unattended && event.Kind == model.Waiting && !event.Level {
		return // It has no prompt to wait at.
	}
	s.learn(session, event.Event)
	s.join(session, event.Event)
	s.noteLife(session, event.tick)
	s.advance(session, event)
	s.learnFacts(session, event)
}

// updated follows each event of a session.
func (s *State) updated(session *Session) {
	s.reconcile(session)
	if lead := s.sessions[session.Parent]; lead != nil && session.Teammate {
		s.announceLater(lead)
		s.changed(lead)
	}
	s.watchSilence(session)
	s.keepRecord(session)
	s.expireLater(session)
	s.changed(session)
}

// logPrompt records a prompt, even one that comes too late to change the row.
func (s *State) logPrompt(session *Session, report wire.Report) {
	if report.Event.Woken {
		return // The user asked nothing.
	}
	entry := s.entry(session, history.Entry{At: s.now.wallOf(report.Tick), Kind: history.Prompt, Text: report.Event.Summary})
	entry.Project = cmp.Or(entry.Project, report.Event.Cwd)
	s.emit(Log{entry})
}

// logHooks records what the user's own hooks did, other than answer a request.
func (s *State) logHooks(session *Session, report wire.Report) {
	if event := report.Event; report.Decided != "" && event.Request == nil {
		entry := history.Entry{Kind: history.Decision, Text: report.Hook, Result: string(report.Decided), By: "a hook"}
		if event.Tool != nil {
			entry.Text = event.Tool.Detail
		}
		s.log(session, entry)
	}
	if report.Warning != "" {
		s.log(session, history.Entry{Kind: history.Warning, Text: report.Warning})
	}
}

// moved reports whether a session's hooks now come from another process, as after a resume.
func moved(session *Session, origin Origin) bool {
	if origin.Server.PID != 0 && origin.Server != session.Server {
		return true
	}
	return origin.Place.Process != session.Place.Process && origin.Place.Process.PID != 0
}

func (s *State) sessionEnded(session *Session, report wire.Report) {
	switch {
	case session == nil:
		s.emit(EndRules{report.Session})
		s.rememberEnd(report.Session, cmp.Or(s.ended[report.Session], &endedSession{}))
		s.ended[report.Session].tick = report.Tick
	case report.Tick < session.Tick:
		return // it has been resumed since
	default:
		s.retire(session, report.Tick)
	}
	if report.Event.UserExit {
		s.dropRecord(report.Session)
	} else {
		s.dropRecordIfPaneClosed(report.Session)
	}
}

// learn takes the facts that stay true however late the event comes.
func (s *State) learn(session *Session, event model.Event) {
	if session.Project == "" {
		session.Project, session.Cwd = event.Cwd, event.Cwd
		if record, ok := s.records[session.ID]; ok {
			// A resumed session keeps its title: its next prompt is not its first.
			session.Project = record.Dir
			if record.Renamed {
				session.Renamed = record.Title
			} else if record.Title != "" {
				session.Title = model.Title{Text: record.Title, Rank: model.FromPrompt}
			}
		}
	}
	if event.Subagent != "" {
		return
	}
	session.Resumed = session.Resumed || event.Resumed
	if event.Transcript != "" {
		session.Transcript = event.Transcript
	}
	title := event.Title
	outranks := title.Rank > session.Title.Rank || title.Rank == session.Title.Rank && title.Rank != model.FromPrompt
	if title.Text != "" && outranks {
		session.Title = title
	}
	if !event.Began.IsZero() && !event.Began.Equal(session.Began) {
		session.Began = event.Began
		if session.terminalUnknown() {
			s.emit(Locate{Session: session.ID, Agent: session.Agent})
		}
	}
}

// Traced is evidence from one of the agent's own files. Make one with NewTraced.
type Traced struct {
	Session string         `json:"session"`
	Event   model.Event    `json:"event"`
	Tick    time.Duration  `json:"tick"`
	Work    *evidence.Work `json:"work,omitempty"`
	Past    bool           `json:"past,omitempty"`
}

// NewTraced does the work on an event that grows with its size, so that Apply need not.
func NewTraced(session string, event model.Event, tick time.Duration) Traced {
	return Traced{Session: session, Event: event, Tick: tick, Work: workOf(event)}
}

func (in Traced) apply(s *State) error {
	if session := s.Session(in.Session); session != nil {
		s.take(session, heard{Event: in.Event, tick: in.Tick, traced: true, past: in.Past, work: in.Work})
		s.updated(session)
	}
	return nil
}

// heard is an event with where it stands in time, and how it came.
type heard struct {
	model.Event
	tick   time.Duration
	traced bool // from a file, not a hook
	past   bool
	logged bool // a Stop that the history has already
	work   *evidence.Work
}

func (s *State) logEvent(session *Session, event heard, kind history.Kind, text string) {
	s.log(session, history.Entry{At: s.now.wallOf(event.tick), Kind: kind, Text: text})
}
