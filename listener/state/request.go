package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
)

// Stage is where a request is in its life. Whatever asked (a hook, a script)
// waits for nodbar in every stage but Reconnecting and InTerminal.
// docs/architecture.md shows how one stage leads to another.
type Stage string

// The stages of a request.
const (
	// InTerminal means that only the agent's own prompt can take the answer.
	InTerminal Stage = ""
	// Checking means that the rules are being searched. The user does not see it yet.
	Checking Stage = "checking"
	// Waiting means that the user can answer it from nodbar.
	Waiting Stage = "waiting"
	// Sending means that an answer is on its way to the asker, which has not confirmed it.
	Sending Stage = "sending"
	// Reconnecting means that the asker lost its connection, and is expected to ask again.
	Reconnecting Stage = "reconnecting"
)

// Request is an open request.
type Request struct {
	ID string `json:"id"`
	model.Request
	Stage    Stage         `json:"stage,omitempty"`
	Subagent string        `json:"subagent,omitempty"`
	Tool     string        `json:"tool,omitempty"`
	Detail   string        `json:"detail,omitempty"`
	ToolKey  string        `json:"key,omitempty"`
	CallID   string        `json:"callId,omitempty"`
	Cwd      string        `json:"cwd,omitempty"`
	Tick     time.Duration `json:"tick"`
	Since    time.Time     `json:"since"`
	// EndsWithHold says that no prompt is known to take over when nodbar lets the asker go.
	EndsWithHold bool `json:"fleeting,omitempty"`
	// NoPrompt says that none can: going to the terminal would not help the user.
	NoPrompt bool `json:"noPrompt,omitempty"`
	// NoRules says that only the user may answer.
	NoRules bool `json:"noRules,omitempty"`
	// AsksAgain says that its hook connects again if it loses the app.
	AsksAgain bool `json:"asksAgain,omitempty"`
	// PromptSeen says that the agent's status file has told of its prompt.
	PromptSeen bool `json:"promptSeen,omitempty"`
	// ServerRef is set for one that came through the agent's own server, and is the server's name for it.
	ServerRef string `json:"serverRef,omitempty"`
	// ServerNext says that the agent's server will repeat it once its hook lets go.
	ServerNext bool `json:"-"`

	session *Session
	// excerpt stands for the request in the history.
	excerpt string
	// shown says that the user has been able to see it.
	shown bool
	// answer is the one that has been given, until the asker confirms or fails.
	answer *answer
}

// held reports whether the asker is connected, and waits.
func (r *Request) held() bool { return r.Stage == Checking || r.Stage == Waiting || r.Stage == Sending }

// hiding reports whether the agent shows no prompt while the request is held.
func (r *Request) hiding() bool { return r.Hold == model.Hiding || r.Hold == model.Gate }

// hidesPrompt reports whether the user can't have answered in the terminal.
func (r *Request) hidesPrompt() bool { return r.held() && r.hiding() }

func (s *State) openRequests() []*Request {
	return slices.SortedFunc(maps.Values(s.requests), func(a, b *Request) int {
		return cmp.Or(cmp.Compare(a.Tick, b.Tick), strings.Compare(a.ID, b.ID))
	})
}

// open takes the request that a hook's event carries.
func (s *State) open(session *Session, in Reported) {
	request := s.newRequest(session, in)
	gate := request.Hold == model.Gate
	switch {
	case in.Report.Decided != "":
		s.logAnswer(request, in.Report.Decided, "a hook")
		if !in.Report.Decided.Approves() {
			session.Turn.dropTool(request.Detail)
		}
		return
	// A subagent's hook is held all the same: its prompt, once shown, would outlast an answer through the server.
	case in.ServerAsks && request.Subagent == "":
		return
	case gate && !s.settings.Agents[session.Agent].Gate:
		return
	case request.NoRules && !gate:
		return // Nobody attends this run, so it goes on as it would without nodbar.
	case request.EndsWithHold && (!in.Listening || request.Hold == model.NoHold):
		return
	}
	// A question that was known from its tool's start is now really asked.
	s.settle(session, "", func(r *Request) bool {
		return r.Hold == model.NoHold && r.Subagent == request.Subagent && r.ToolKey == request.ToolKey && r.Kind != model.Permission
	})
	if !s.admit(request) {
		return
	}
	// A hook that waited through a stall may bring a request that was answered in the terminal meanwhile.
	answeredMeanwhile := request.Hold == model.Beside && request.overtaken()
	if !in.Listening || request.Hold == model.NoHold || answeredMeanwhile {
		s.leaveToTerminal(request)
		return
	}
	s.hold(request)
}

func (s *State) newRequest(session *Session, in Reported) *Request {
	report, event := in.Report, in.Report.Event
	request := &Request{
		ID: in.Request, Request: *event.Request, Subagent: event.Subagent, Cwd: cmp.Or(event.Cwd, session.Cwd),
		Tick: report.Tick, Since: s.now.wallOf(report.Tick),
		NoPrompt: report.NoPrompt || event.Unattended, NoRules: event.Unattended && !report.OptedIn,
		ServerNext: in.ServerAsks, session: session, excerpt: in.Excerpt,
	}
	if request.NoPrompt && request.Hold == model.Beside {
		request.Hold = model.Hiding // The hook is all that the run waits for.
	}
	request.EndsWithHold = request.NoPrompt || request.Hold == model.Gate
	request.AsksAgain = report.Confirms && request.Hold == model.Beside
	if session.Turn.traced == model.Waiting {
		s.seePrompt(request)
	}
	if tool := event.Tool; tool != nil {
		request.Tool, request.Detail, request.ToolKey, request.CallID = tool.Name, tool.Detail, tool.Key, tool.CallID
		if c := session.findCall(event.Subagent, tool); c != nil && c.id != "" && session.callsLike(c) == 1 {
			request.CallID = c.id
		}
	}
	return request
}

// seePrompt notes that the agent's status file tells of a prompt while a request is open.
func (s *State) seePrompt(request *Request) {
	request.PromptSeen = true
	if request.MayBeBeside && request.Hold == model.Hiding && !request.NoPrompt {
		request.Hold = model.Beside
		if request.Stage == Waiting {
			s.emit(Timer{Name: request.ID}) // A hold that hides nothing needs no limit.
		}
	}
}

// callsLike counts the open calls that a request without an id can't tell from this one.
func (v *Session) callsLike(c *call) (count int) {
	for _, other := range v.calls {
		if other.end == 0 && other.key == c.key && other.subagent == c.subagent {
			count++
		}
	}
	return count
}

// admit inserts a request, or else warns that it is not shown.
func (s *State) admit(request *Request) bool {
	err := s.insert(request)
	if err != nil {
		warning := fmt.Sprintf("%v, so nodbar does not show: %s", err, cmp.Or(request.Detail, request.excerpt))
		s.log(request.session, history.Entry{Kind: history.Warning, Text: warning})
		s.emit(Done{warning})
	}
	return err == nil
}

func (s *State) insert(request *Request) error {
	session := request.session
	if len(session.Requests) >= maxRequestsPerSession {
		return fmt.Errorf("this session already has %d open requests, which is the limit", maxRequestsPerSession)
	}
	s.requests[request.ID] = request
	session.Requests = append(session.Requests, request)
	return nil
}

// show lets the user see a request. A new one needs a new look at where the user is.
func (s *State) show(request *Request) {
	if !request.shown {
		request.shown = true
		s.recheckFocus(request.session)
	}
}

// close ends a request. An answer that is on its way stays in State.sending, until its asker confirms or fails.
func (s *State) close(request *Request) {
	if request.Stage != Sending {
		s.release(request)
	}
	session := request.session
	delete(s.requests, request.ID)
	session.Requests = slices.DeleteFunc(session.Requests, func(r *Request) bool { return r == request })
	if session.Turn.Phase == wire.Running && request.shown {
		session.Turn.Since = s.now.Wall
	}
}

// decision is the history's entry for an answer. An empty choice is no answer.
func (s *State) decision(request *Request, choice model.Choice, by string) history.Entry {
	return s.entry(request.session, history.Entry{
		Kind: history.Decision, Text: cmp.Or(request.Detail, request.excerpt), Result: cmp.Or(string(choice), history.NoAnswer), By: by,
	})
}

func (s *State) logAnswer(request *Request, choice model.Choice, by string) {
	s.emit(Log{s.decision(request, choice, by)})
}
