package state

import (
	"slices"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
)

// parallel is how far apart the tool calls of one batch start. A call that
// starts later than this after a request shows that the agent has moved on.
const parallel = time.Second

const byTerminal = history.ByTerminal

// settle ends the requests that were dealt with somewhere else.
func (s *State) settle(session *Session, by string, match func(*Request) bool) {
	for _, request := range slices.Clone(session.Requests) {
		if match(request) {
			switch {
			case by == "" || request.Stage == Sending:
			case by == byTerminal:
				s.logLater(request, by)
			default:
				s.logAnswer(request, "", by)
			}
			s.close(request)
		}
	}
}

func (r *Request) isFor(subagent, key, callID string) bool {
	if r.CallID != "" && callID != "" {
		return r.CallID == callID
	}
	return r.Subagent == subagent && r.ToolKey == key
}

// settleBy ends the requests that an event shows to be over.
func (s *State) settleBy(session *Session, event heard) {
	s.confirmBy(session, event)
	// A status file may stamp its wait just before the hook that tells of the request.
	if event.Kind == model.Waiting && event.traced {
		for _, r := range session.Requests {
			s.seePrompt(r)
			session.Turn.traced = model.Waiting
		}
	}
	for _, r := range session.Requests {
		if event.Kind == model.Waiting && event.tick > r.Tick && !r.held() {
			r.MayBeRefused = false // Its prompt is up.
		}
	}
	found, approved := false, session.endsApprovedCall(event)
	over := func(r *Request) bool {
		ownTurn := r.Subagent == event.Subagent
		switch event.Kind {
		case model.Stop, model.Prompt, model.SessionEnd:
			// A subagent's held request may come from the background, and outlive the turn.
			return ownTurn || event.Kind == model.Stop && event.Subagent == "" && !event.Background && r.Stage == InTerminal
		case model.ToolStart:
			promptUp := session.Turn.traced == model.Waiting
			return ownTurn && event.tick > r.Tick+parallel && !promptUp && !r.hidesPrompt()
		case model.Idle:
			return ownTurn && event.Subagent != ""
		case model.Waiting:
			// The level was not followed, as while the app was down. A wait that began with a later request shows that this one was over.
			return event.Level && session.Level.Kind == "" && !r.held() && event.tick > r.Tick+lag && session.askedAt(event.tick)
		case model.Working, model.ToolEnd, model.Note:
			if event.Tool == nil {
				// The agent works again, which ends the request only if the agent was known to have stopped for it.
				wasWaiting := r.PromptSeen || r.Stage == InTerminal && session.Turn.traced != model.Working
				return event.Kind == model.Working && wasWaiting && !r.hidesPrompt()
			}
			// Of identical calls, one end settles one request.
			match := !found && (!approved || r.CallID != "") && r.isFor(event.Subagent, event.Tool.Key, event.Tool.CallID)
			found = found || match
			return match
		}
		return false
	}
	s.settle(session, byTerminal, func(r *Request) bool { return r.Tick < event.tick && !r.endsByServer() && over(r) })
	if found && len(session.Requests) == 0 {
		s.clearPrompt(session)
	}
}

// CommandsInTerminal gives the requests whose approval only the command's own process would show:
// the agent has no level that says when it works again. Of identical commands, one process proves nothing.
func (v *Session) CommandsInTerminal() (commands []*Request) {
	for _, r := range v.Requests {
		hasTwin := slices.ContainsFunc(v.Requests, func(other *Request) bool { return other != r && other.ToolKey == r.ToolKey })
		if r.Stage == InTerminal && r.Format == model.Command && !hasTwin && v.Level.Kind == "" && v.Place.Process.PID != 0 {
			commands = append(commands, r)
		}
	}
	return commands
}

// CommandStarted says that the agent has started the command that a request is about.
type CommandStarted struct {
	Request string `json:"request"`
}

func (in CommandStarted) apply(s *State) error {
	request := s.requests[in.Request]
	if request == nil || !slices.Contains(request.session.CommandsInTerminal(), request) {
		return nil
	}
	session := request.session
	s.logAnswer(request, model.Allow, byTerminal)
	s.close(request)
	if len(session.Requests) == 0 {
		s.clearPrompt(session)
	}
	s.changed(session)
	return nil
}

// askedAt reports whether an open request was made at about that moment.
func (v *Session) askedAt(tick time.Duration) bool {
	return slices.ContainsFunc(v.Requests, func(r *Request) bool { return (r.Tick - tick).Abs() <= lag })
}

// overtaken reports whether events that were heard earlier show that the request is already over.
func (r *Request) overtaken() bool {
	session := r.session
	stopped := session.ending != nil && session.ending.tick > r.Tick // even if that Stop is still held back
	turnIsOver := stopped || session.Turn.Start > r.Tick || session.Turn.Phase == wire.Finished && session.Tick > r.Tick
	return r.Subagent == "" && turnIsOver || slices.ContainsFunc(session.calls, func(c call) bool {
		endCameFirst := c.start == c.end
		return (c.start <= r.Tick || endCameFirst) && c.end > r.Tick && !c.approved && r.isFor(c.subagent, c.key, c.id)
	})
}

// workedPast reports whether the status file says that the agent took up its work again after it had
// put this request to the user. A stalled app misses the wait in between, which would have told.
func (r *Request) workedPast() bool {
	says := r.session.Level
	return says.Kind == model.Working && !says.ByHook && says.Tick > r.Tick+grace && r.Hold == model.Beside && r.Subagent == "" && !r.endsByServer()
}

func (s *State) settleByLevel(session *Session) { s.settle(session, byTerminal, (*Request).workedPast) }

// Identical calls that run at once can't be told apart by their requests, which name no call.
// So an approval is noted on any one of them, and moves to whichever ends first.

// openTwin finds a running call of this turn with that key, which has an approval or has none.
func (v *Session) openTwin(subagent, key string, approved bool) *call {
	for i := range v.calls {
		c := &v.calls[i]
		running := c.end == 0 && c.start >= v.Turn.Start
		if running && c.subagent == subagent && c.key == key && c.approved == approved {
			return c
		}
	}
	return nil
}

// noteApproval remembers that one of the calls that a request may be for will end with no request open.
func (r *Request) noteApproval() {
	if c := r.session.openTwin(r.Subagent, r.ToolKey, false); c != nil && r.CallID == "" {
		c.approved = true
	}
}

// endsApprovedCall reports whether an event is the end of a call whose request was allowed from nodbar.
func (v *Session) endsApprovedCall(event heard) bool {
	i := slices.IndexFunc(v.calls, func(c call) bool { return c.end == event.tick })
	if i < 0 || event.Kind != model.ToolEnd {
		return false
	}
	ended := &v.calls[i]
	if twin := v.openTwin(ended.subagent, ended.key, true); twin != nil && !ended.approved {
		ended.approved, twin.approved = true, false
	}
	return ended.approved
}
