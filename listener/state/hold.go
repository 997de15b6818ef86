package state

import (
	"slices"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
)

const (
	// reconnectWithin is how long a request stays answerable while its hook is expected back.
	reconnectWithin = 5 * time.Second
	// promptWithin is how long an agent may take to tell of the prompt that follows a hold.
	promptWithin = 3 * time.Second
)

// hold keeps the asker waiting. The rules get the first look.
func (s *State) hold(request *Request) {
	request.Stage = Checking
	s.emit(Hold{request.ID})
	switch {
	case request.answer != nil:
		s.send(request)
	case request.shown:
		s.checkRules(request)
		s.wait(request)
	case !s.checkRules(request):
		s.wait(request)
	}
}

// wait puts a held request to the user.
func (s *State) wait(request *Request) {
	request.Stage = Waiting
	s.show(request)
	if request.hiding() {
		s.limitHold(request, s.settings.HoldLimit)
	}
	s.reconsider(request)
}

// limitHold ends a hold once the request is this old.
func (s *State) limitHold(request *Request, limit time.Duration) {
	s.after(request.ID, limit-(s.now.Tick-request.Tick), func(s *State) {
		if request.Stage == Checking || request.Stage == Waiting {
			if !request.ServerNext {
				s.logAnswer(request, "", "the time limit")
			}
			s.leaveToTerminal(request)
			s.changed(request.session)
		}
	})
}

// reconsider ends a hold that no longer serves the user. One that hides the
// agent's prompt is kept only for a user who is elsewhere, and will be notified.
func (s *State) reconsider(request *Request) {
	if request.Stage != Waiting || request.session.Script {
		return
	}
	if session := request.session; request.MayBeRefused && session.Turn.Phase == wire.Finished && len(session.Jobs) > 0 {
		request.NoPrompt, request.EndsWithHold = true, true // The turn has ended, so this subagent is in the background.
	}
	row := s.root(request.session)
	toggles := s.settings.Agents[request.session.Agent]
	turnedOff := toggles.AlertsOff || request.Hold == model.Gate && !toggles.Gate
	notNotified := s.muted(row) || s.paused() || s.settings.UserUnreachable
	focus := row.focus
	if request.NoPrompt {
		focus = wire.Elsewhere // Its terminal has nothing to show the user.
	}
	switch {
	case turnedOff, request.hiding() && (notNotified || focus == wire.Here):
		s.leaveToTerminal(request)
		s.changed(request.session)
	case request.hiding() && focus == wire.Unsure:
		s.limitHold(request, min(s.settings.BriefHold, s.settings.HoldLimit))
	case request.hiding() && focus == wire.Elsewhere:
		s.limitHold(request, s.settings.HoldLimit)
	}
}

// leaveToTerminal lets the asker go with no opinion. The request stays open,
// since the agent's own prompt now waits for the user, unless it is known to be over.
func (s *State) leaveToTerminal(request *Request) {
	s.release(request)
	if request.EndsWithHold || request.overtaken() {
		s.close(request)
		return
	}
	s.show(request)
	if request.MayBeRefused {
		s.expectPrompt(request)
	}
}

// expectPrompt ends a request as refused, unless the agent soon tells of a prompt.
func (s *State) expectPrompt(request *Request) {
	session := request.session
	s.afterFor(session, request.ID, promptWithin, func(s *State) {
		if request.MayBeRefused && s.requests[request.ID] == request {
			s.logAnswer(request, "", "the agent")
			s.close(request)
			session.Turn.dropTool(request.Detail)
		}
	})
}

// release lets the asker go with no opinion, and drops an answer that it has not taken.
func (s *State) release(request *Request) {
	if request.Stage == Checking || request.Stage == Waiting {
		s.emit(Release{request.ID})
	}
	if request.Stage != InTerminal {
		s.emit(Timer{Name: request.ID})
	}
	s.failAnswer(request)
	request.Stage = InTerminal
}

// Departure is how an asker stopped waiting.
type Departure string

// The departures.
const (
	// Withdrawn means that the agent or script no longer asks.
	Withdrawn Departure = "withdrawn"
	// GaveUp means that the hook stopped waiting for nodbar, so the agent's own prompt takes over.
	GaveUp Departure = "gaveUp"
	// AnsweredInTerminal means that the agent took its own prompt's answer first.
	AnsweredInTerminal Departure = "answeredInTerminal"
	// Disconnected means that nodbar ended the connection, as when it stops.
	Disconnected Departure = "disconnected"
)

// AskerLeft says that whatever made a request no longer waits for its answer.
type AskerLeft struct {
	Request string    `json:"request"`
	How     Departure `json:"how"`
}

func (in AskerLeft) apply(s *State) error {
	request := s.requests[in.Request]
	if closed := s.sending[in.Request]; request == nil && closed != nil {
		s.failAnswer(closed)
		s.logAnswer(closed, "", "the terminal")
		s.changed(closed.session)
	}
	if request == nil || !request.held() {
		return nil
	}
	s.release(request)
	switch {
	case in.How == Withdrawn:
		s.logLater(request, "the agent")
		s.close(request)
	case in.How == AnsweredInTerminal:
		s.settle(request.session, byTerminal, func(r *Request) bool { return r == request })
	case in.How == Disconnected && request.AsksAgain:
		s.expectAgain(request)
	default:
		s.leaveToTerminal(request)
	}
	s.changed(request.session)
	return nil
}

// expectAgain keeps a request answerable while its hook reconnects.
func (s *State) expectAgain(request *Request) {
	request.Stage = Reconnecting
	request.session.reconnects = append(request.session.reconnects, request.Tick)
	s.show(request)
	s.after(request.ID, reconnectWithin, func(s *State) {
		s.leaveToTerminal(request)
		s.changed(request.session)
	})
}

// askedAgain gives an open request back to its hook, which is known by the time of its start.
// It reports whether there is such a request, or was one that has ended meanwhile.
func (s *State) askedAgain(session *Session, in Reported) bool {
	i := slices.IndexFunc(session.Requests, func(r *Request) bool { return r.Tick == in.Report.Tick })
	if i < 0 {
		return slices.Contains(session.reconnects, in.Report.Tick)
	}
	if request := session.Requests[i]; in.Listening && request.AsksAgain && !request.held() {
		s.emit(Timer{Name: request.ID})
		s.hold(request)
		s.changed(session)
	}
	return true
}
