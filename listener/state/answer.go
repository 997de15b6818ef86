package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/problem"
)

// answer is a decision that its asker has not confirmed.
type answer struct {
	decision model.Decision
	// entry goes into the history once it has.
	entry history.Entry
}

// Answered is the user's answer to a request.
type Answered struct {
	Request  string         `json:"request"`
	Decision model.Decision `json:"decision"`
	// By names the way that it came, for the history.
	By string `json:"by"`
}

func (in Answered) apply(s *State) error {
	request, err := s.answerable(in.Request)
	if err != nil {
		return err
	}
	if err := checkAnswer(request, in.Decision); err != nil {
		return err
	}
	s.answer(request, in.Decision, in.By)
	words := in.Decision.Choice.Words()
	if len(in.Decision.Answers) > 0 {
		words = "your answer"
	}
	s.emit(Done{fmt.Sprintf("sent %s to %s", words, agents.LabelOf(request.session.Agent))})
	return nil
}

// answerable finds a request that nodbar can answer now.
func (s *State) answerable(id string) (*Request, error) {
	request := s.requests[id]
	switch {
	case request == nil || !request.shown:
		return nil, wire.NoSuchRequest(id)
	case request.answer != nil:
		return nil, fmt.Errorf("request %s has already been answered", id)
	case request.Stage == InTerminal:
		return nil, problem.New(fmt.Sprintf("request %s can be answered only in its terminal", id), s.jumpAdvice(request))
	}
	return request, nil
}

func (s *State) jumpAdvice(request *Request) string {
	return "go there with: nodbar jump " + s.root(request.session).ID
}

func checkAnswer(request *Request, decision model.Decision) error {
	if !slices.Contains(request.Choices, decision.Choice) {
		var choices []string
		for _, choice := range request.Choices {
			choices = append(choices, string(choice))
		}
		return fmt.Errorf("request %s does not take %q; it takes %s", request.ID, decision.Choice, strings.Join(choices, ", "))
	}
	if !decision.Choice.Approves() {
		return nil
	}
	if len(decision.Answers) != len(request.Questions) {
		return problem.New(fmt.Sprintf("request %s has %d questions, but you answered %d", request.ID, len(request.Questions), len(decision.Answers)),
			"questions take one text each: nodbar answer ID TEXT…; anything else takes: nodbar allow ID")
	}
	for i, answer := range decision.Answers {
		switch {
		case len(answer) == 0 || slices.ContainsFunc(answer, func(text string) bool { return strings.TrimSpace(text) == "" }):
			return fmt.Errorf("question %d has an empty answer", i+1)
		case len(answer) > 1 && !request.Questions[i].Multiple:
			return fmt.Errorf("question %d takes one answer, not %d", i+1, len(answer))
		}
		if _, err := request.Questions[i].Value(answer); err != nil {
			return fmt.Errorf("question %d %w", i+1, err)
		}
	}
	return nil
}

// answer sends a decision, or keeps it for a hook that is reconnecting.
func (s *State) answer(request *Request, decision model.Decision, by string) {
	request.answer = &answer{decision, s.decision(request, decision.Choice, by)}
	request.answer.entry.Request = request.ID
	if decision.Choice.Approves() && len(request.Questions) > 0 {
		request.answer.entry.Text = withAnswers(request.Questions, decision.Answers)
	}
	s.sending[request.ID] = request
	s.emit(AnswerTaken{request.ID})
	if request.Stage != Reconnecting {
		s.send(request)
	}
	s.changed(request.session)
}

// withAnswers is a form as the history has it. What was typed for an MCP server is left out: it may be a password.
func withAnswers(questions []model.Question, answers [][]string) string {
	var parts []string
	for i, question := range questions {
		part := plaintext.Excerpt(question.Text, 100)
		if question.Field == nil && i < len(answers) {
			part += " → " + plaintext.Excerpt(strings.Join(answers[i], ", "), 100)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func (s *State) send(request *Request) {
	session, answer := request.session, request.answer
	request.Stage = Sending
	s.emit(Timer{Name: request.ID})
	s.emit(Deliver{request.ID, answer.decision, answer.entry})
	// A server confirms an answer itself. Only a denial is still checked, by whether its tool runs.
	// A question's tool ends all the same, with no answers.
	confirmed := request.ServerRef != "" && (answer.decision.Choice.Approves() || request.CallID == "" || request.Kind == model.Questions)
	// A rule answers before the user has seen the request, so they have no answer to wonder about.
	if request.Hold == model.Beside && !session.Script && !confirmed && request.shown {
		session.Answer = &SentAnswer{
			Answered: wire.Answered{Choice: answer.decision.Choice, Detail: request.Detail},
			Subagent: request.Subagent, ToolKey: request.ToolKey, CallID: request.CallID, Pending: request.ID,
		}
	}
}

// failAnswer drops the answer that a request's asker will now never take, if there is one.
func (s *State) failAnswer(request *Request) {
	if request.answer == nil {
		return
	}
	if sent := request.session.Answer; sent != nil && sent.Pending == request.ID && !sent.Late {
		request.session.Answer = nil
	}
	s.endAnswer(request, problem.New(fmt.Sprintf("%s did not get the answer: it had stopped waiting for nodbar", agents.LabelOf(request.session.Agent)),
		s.jumpAdvice(request)))
}

func (s *State) endAnswer(request *Request, err error) {
	request.answer = nil
	delete(s.sending, request.ID)
	s.emit(AnswerEnded{request.ID, err})
}

// Delivered says that an asker has passed an answer on. Only then is the answer history.
type Delivered struct {
	// Entry is that of the Deliver effect.
	Entry history.Entry `json:"entry"`
	// Unlogged marks a receipt from the spool that the history lacks. The answer may be an earlier run's.
	Unlogged bool `json:"unlogged,omitempty"`
}

func (in Delivered) apply(s *State) error {
	id := in.Entry.Request
	request := cmp.Or(s.sending[id], s.requests[id])
	ours := request != nil && request.answer != nil && request.answer.entry.At.Equal(in.Entry.At)
	if ours || in.Unlogged {
		s.emit(Log{in.Entry})
	}
	if request == nil {
		return nil
	}
	if ours {
		request.Stage = InTerminal // Its asker has gone, and needs no release.
		s.endAnswer(request, nil)
	}
	session := request.session
	if session.Answer != nil && session.Answer.Pending == id {
		session.Answer.Pending = ""
	}
	if s.requests[id] != nil {
		s.close(request)
		approved := model.Choice(in.Entry.Result).Approves()
		if approved {
			request.noteApproval()
		}
		if !approved || request.Kind != model.Permission {
			session.Turn.dropTool(request.Detail)
		}
		if request.DeniesAll && in.Entry.Result == string(model.Deny) {
			s.denyOthers(request, in.Entry.By)
		}
		if len(session.Requests) == 0 {
			s.clearPrompt(session)
			session.Turn.traced = ""
		}
	}
	s.changed(session)
	return nil
}

// denyOthers ends the requests that the agent refuses along with a denied one.
func (s *State) denyOthers(denied *Request, by string) {
	for _, other := range slices.Clone(denied.session.Requests) {
		if other.DeniesAll && other.Subagent == denied.Subagent && other.Stage != Sending {
			s.logAnswer(other, model.Deny, by)
			s.close(other)
		}
	}
}

// SentAnswer is an answer that raced with the agent's own prompt. It shows on the
// row until the agent's next events tell which of the two it acted on.
type SentAnswer struct {
	wire.Answered
	Subagent string `json:"subagent,omitempty"`
	ToolKey  string `json:"key,omitempty"`
	CallID   string `json:"callId,omitempty"`
	// Pending is the request's id until its hook confirms. The row does not show it before that.
	Pending string `json:"pending,omitempty"`
}

// confirmBy checks whether an event shows which answer the agent acted on.
// A denied tool that ends all the same had been allowed in the terminal first.
func (s *State) confirmBy(session *Session, event heard) {
	sent, tool := session.Answer, event.Tool
	if sent == nil || sent.Late {
		return
	}
	// The agent's prompt has closed, so an approved tool now runs, perhaps for minutes.
	if event.Level && event.Kind == model.Working && sent.Choice.Approves() {
		session.Answer = nil
	}
	if tool == nil {
		return
	}
	request := Request{Subagent: sent.Subagent, ToolKey: sent.ToolKey, CallID: sent.CallID}
	triedAgain := sent.ToolKey == tool.Key && sent.Subagent == event.Subagent && (tool.CallID == "" || tool.CallID != sent.CallID)
	switch {
	case event.Kind == model.ToolStart && triedAgain:
		session.Answer = nil
	case event.Kind == model.Ask && tool.Name == model.AskUser && sent.Choice.Approves(): // The tool runs, and has a form.
		session.Answer = nil
	case event.Kind == model.ToolStart || event.Kind == model.Ask || !request.isFor(event.Subagent, tool.Key, tool.CallID):
	case sent.Choice.Approves() || tool.Result == model.Refused:
		session.Answer = nil
	case event.Kind == model.ToolEnd && (!event.traced || tool.EndInFile):
		sent.Late = true
		s.log(session, history.Entry{Kind: history.Decision, Text: sent.Detail, Result: history.TooLate, By: byTerminal})
	}
}

// confirm is for the end of a turn, which shows that the agent acted on the last answer.
func (s *State) confirm(session *Session) {
	if session.Answer != nil && !session.Answer.Late {
		session.Answer = nil
	}
}
