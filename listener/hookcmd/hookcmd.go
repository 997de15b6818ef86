// Package hookcmd is the hook: the process that an agent starts for each event.
// It decodes the payload, runs the user's own hooks, tells the app, and prints
// the answer in the agent's shape. Whatever goes wrong, it says "no opinion".
package hookcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/prefs/home"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
)

// The variables that a run of an agent can set.
const (
	// DisableVariable turns its hooks off.
	DisableVariable = model.DisableVariable
	// AskVariable lets nodbar answer its requests, although nobody attends it.
	AskVariable = "NODBAR_ASK"
)

// Run handles one event, and gives the exit status. That is never 2, which
// agents read as "block", and is 1 only for an agent or event that does not exist.
func Run(agentName, eventName string, stdin io.Reader, stdout, stderr io.Writer) int {
	began := proc.Tick()
	adoptHome()
	agent, err := agents.Find(agentName)
	if err == nil && agent.StatusLine != nil && eventName == model.StatusLineEvent {
		tellUsage(agent, stdin)
		return 0
	}
	var hook model.Hook
	if err == nil {
		hook, err = agent.Hook(eventName)
	}
	if err != nil {
		fmt.Fprintln(stderr, "nodbar:", plaintext.Visible(err.Error()))
		return 1
	}
	if os.Getenv(model.ProbeVariable) == "1" {
		fmt.Fprintln(stdout, probe())
		return 0
	}
	c := &call{agent: agent, hook: hook, began: began}
	c.app.end = began + hook.Timeout() - min(hook.Timeout()/10, 5*time.Second)
	defer c.app.close()
	reply, err := c.handle(stdin)
	if len(reply) == 0 {
		reply = []byte(agent.Silence(hook))
	}
	var writeErr error
	if len(reply) > 0 {
		_, writeErr = stdout.Write(reply)
	}
	if err := errors.Join(err, c.app.confirm(writeErr == nil)); err != nil {
		fmt.Fprintln(stderr, "nodbar:", plaintext.Visible(err.Error()))
	}
	return 0
}

// call is one run of a hook.
type call struct {
	agent   *model.Agent
	hook    model.Hook
	began   time.Duration
	payload []byte
	app     exchange
	// borrower is another program that runs the agent's hook as its own, or "".
	borrower string
}

// handle may give both a reply and an error: the user's hooks count even if the app can't be told.
func (c *call) handle(stdin io.Reader) (reply []byte, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			reply, err = nil, fmt.Errorf("the hook failed: %v", fault)
			c.app.receipt = nil
		}
	}()
	c.payload, err = readPayload(stdin)
	if disabled() {
		return nil, err
	}
	var twice bool
	c.borrower, twice = agents.Borrower(c.agent, c.hook, c.payload)
	if twice || c.agent.Impostor != nil && c.agent.Impostor(os.Getenv, c.payload) {
		return nil, err
	}
	var event model.Event
	if err == nil {
		event, err = c.decode()
	}
	if err != nil {
		return c.handleUnreadable(err), err
	} else if event.Kind == model.Ignored {
		return nil, nil
	}

	decision := hooks.Run(context.Background(), c.agent, c.hook, event, c.payload)
	event.Woken = event.Woken || decision.Echo
	run := c.prepareReport(event)
	report := &c.app.report
	if saysSomething(decision) {
		decision = c.applyUserHooks(event, decision, report)
	}
	request := report.Event.Request
	open := request != nil && report.Decided == ""
	gated := open && request.Hold == model.Gate && home.Held(c.agent.Name)
	report.NoPrompt = open && (report.Event.Unattended || gated && c.agent.BlocksUnanswered(run))
	agentAsksUser := open && request.Hold != model.Gate && (!report.Event.Unattended || report.OptedIn)
	if gated || agentAsksUser {
		model.ShowFiles(&report.Event)
	}

	answer, err := c.app.tell()
	if answer.Choice != "" && open {
		decision.Choice, decision.Message, decision.Answers = answer.Choice, answer.Message, answer.Answers
	} else if gated {
		decision = c.unanswered(decision, run)
	}
	if err == nil && report.Warning != "" {
		err = errors.New(strings.TrimPrefix(report.Warning, "nodbar: "))
	}
	return c.encode(event, decision), err
}

func (c *call) decode() (event model.Event, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("reading the payload: %v", fault)
		}
	}()
	return c.agent.Decode(c.hook, c.payload)
}

// handleUnreadable leaves a trace of a payload that could not be read, and
// keeps it from slipping past the user's own hooks or the hold on its tools.
func (c *call) handleUnreadable(cause error) []byte {
	decision := hooks.Unreadable(c.agent, c.hook, c.payload, cause)
	// A payload that is torn, or too deep, may still begin with its session's id.
	run := c.prepareReport(model.Event{Kind: model.Ignored, SessionID: gjson.GetBytes(c.payload, "[session_id,sessionId,session].0").Str})
	c.app.report.Unreadable = plaintext.Excerpt(cause.Error(), 300)
	_, _ = c.app.tell() // The cause is what the agent's user needs to see.
	if decision.Choice == "" && c.hook.Gate && home.Held(c.agent.Name) {
		decision = c.unanswered(decision, run)
	}
	return c.encode(model.Event{Kind: c.hook.Kind}, decision)
}

// unanswered keeps a call that the user wants held from running unasked.
func (c *call) unanswered(decision model.Decision, run model.Invocation) model.Decision {
	decision.Unanswered = true
	if c.agent.BlocksUnanswered(run) {
		decision.Choice, decision.Message = model.Deny, model.NoAnswerReason
	}
	return decision
}

func (c *call) encode(event model.Event, decision model.Decision) []byte {
	if !saysSomething(decision) {
		return nil
	}
	return c.agent.Encode(c.hook, event, decision).Stdout
}

func saysSomething(d model.Decision) bool {
	return d.Choice != "" || d.Input != nil || d.Halt || d.Context != "" || d.Warning != "" || d.Unanswered
}

func optedIn() bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(os.Getenv(AskVariable))))
}

// prepareReport makes the report for the app, and gives what can be seen of the agent's run.
func (c *call) prepareReport(event model.Event) model.Invocation {
	place, byHand := placeOf(event.PID, c.hook.Supervised)
	pid := place.Process.PID
	run := model.Invocation{
		Getenv: os.Getenv, Payload: c.payload,
		Args: sync.OnceValue(func() []string { args, _ := proc.Args(pid); return args }),
		Inherited: func(name string) string {
			vars, _ := proc.Environ(pid, func(other string) bool { return other == name })
			return vars[name]
		},
		Redirected: func(fd int) bool { return proc.Redirected(pid, fd) },
	}
	event.Unattended = event.Unattended || c.agent.Unattended != nil && c.agent.Unattended(run)
	if c.agent.AddChoices != nil && event.Request != nil {
		c.agent.AddChoices(run, event.Request)
	}
	if c.agent.Lead != nil {
		event.Parent = c.agent.Lead(run)
		event.Teammate = event.Parent != ""
	}
	// Nothing is known of a borrower's prompt, so its requests are only shown. The opt-in hold goes by the agent's name.
	name := c.agent.Name
	if c.borrower != "" && !home.Held(name) {
		name = c.borrower
		if event.Request != nil && event.Request.Hold != model.Gate {
			event.Request.Hold = model.NoHold
		}
	}
	report := wire.Report{
		Agent: name, Hook: c.hook.Name, Session: wire.HashID(name, event.SessionID), Tick: c.began, Event: event,
		Place: place, Installed: !byHand && (installed() || event.PID != 0), Confirms: true, OptedIn: optedIn(), Namespace: proc.Namespace(),
	}
	if c.agent.Home.Variable != "" {
		report.Home = os.Getenv(c.agent.Home.Variable)
	}
	if event.SessionID == "" {
		report.Session = wire.HashID(name, "", fmt.Sprint(place.Process))
	}
	c.app.report = report
	return run
}
