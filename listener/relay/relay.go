// Package relay is the hook: the process that an agent starts for each event.
// It decodes the payload, runs the user's own hooks, tells the app, and prints
// the answer in the agent's shape. Whatever goes wrong, it says "no opinion".
package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
)

// DisableVariable silences the hooks of the process that has it.
const DisableVariable = "NODBAR_DISABLE"

// Run handles one event, and gives the exit status. That is never 2, which
// agents read as "block", and is 1 only for an agent or event that does not exist.
func Run(agentName, eventName string, stdin io.Reader, stdout, stderr io.Writer) int {
	began := proc.Tick()
	adoptHome()
	agent, err := agents.Find(agentName)
	var hook agents.Hook
	if err == nil {
		hook, err = agent.Hook(eventName)
	}
	if err != nil {
		fmt.Fprintln(stderr, "nodbar:", agents.Visible(err.Error()))
		return 1
	}
	if os.Getenv(agents.ProbeVariable) == "1" {
		fmt.Fprintln(stdout, probe())
		return 0
	}
	reply, err := call{agent, hook, began}.handle(stdin)
	if err != nil {
		fmt.Fprintln(stderr, "nodbar:", agents.Visible(err.Error()))
	}
	if len(reply) == 0 {
		reply = []byte(agent.Silence(hook))
	}
	if len(reply) > 0 {
		_, _ = stdout.Write(reply) // if the agent has gone, there is nobody to tell
	}
	return 0
}

// call is one run of a hook.
type call struct {
	agent *agents.Agent
	hook  agents.Hook
	began time.Duration
}

// handle may give both a reply and an error: the user's hooks count even if the app can't be told.
func (c call) handle(stdin io.Reader) (reply []byte, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			reply, err = nil, fmt.Errorf("the hook failed: %v", fault)
		}
	}()
	payload, err := readPayload(stdin)
	if err != nil || disabled() || c.agent.Impostor != nil && c.agent.Impostor(os.Getenv, payload) {
		return nil, err
	}
	event, err := c.agent.Decode(c.hook, payload)
	if err != nil || event.Kind == agents.Ignored {
		return nil, err
	}
	decision := hooks.Run(context.Background(), c.agent, c.hook, event, payload)
	report := c.report(event)
	if saysSomething(decision) {
		decision = c.weigh(event, decision, &report)
	}
	answer, err := c.tell(report)
	if answer.Choice != "" && report.Decided == "" {
		decision.Choice, decision.Message, decision.Answers = answer.Choice, answer.Message, answer.Answers
	}
	if err == nil && report.Warning != "" {
		err = errors.New(strings.TrimPrefix(report.Warning, "nodbar: "))
	}
	if !saysSomething(decision) {
		return nil, err
	}
	return c.agent.Encode(c.hook, event, decision).Stdout, err
}

func saysSomething(d agents.Decision) bool {
	return d.Choice != "" || d.Input != nil || d.Halt || d.Context != "" || d.Warning != ""
}

func disabled() bool {
	value := os.Getenv(DisableVariable)
	return value != "" && value != "0"
}

// weigh makes a report tell what the agent will do, given what the user's hooks
// decided, and warns of each part of that which the agent can't act on.
func (c call) weigh(event agents.Event, decision agents.Decision, report *wire.Report) agents.Decision {
	trial := decision
	if trial.Choice == "" && event.Request != nil && trial.Input != nil {
		trial.Choice = agents.Allow // a new input may count only with the approval to come
	}
	unhonoured := c.agent.Encode(c.hook, event, trial).Unhonoured
	honoured := func(part string) bool { return !slices.Contains(unhonoured, part) }
	if lost := slices.DeleteFunc(slices.Clone(unhonoured), func(part string) bool { return part == agents.PartWarning }); len(lost) > 0 {
		note := fmt.Sprintf("nodbar: %s can't act on a hook's %s at %s", c.agent.Label, strings.Join(lost, " or "), c.hook.Name)
		decision.Warning = strings.TrimPrefix(decision.Warning+"\n"+note, "\n")
	}
	report.Warning = agents.OneLine(decision.Warning, 500)

	told := &report.Event
	if decision.Input != nil && honoured(agents.PartInput) {
		told.Rewrite(decision.Input)
	}
	denied := decision.Choice == agents.Deny && honoured(agents.PartDenial)
	switch {
	case decision.Halt && honoured(agents.PartHalt):
		if told.Kind != agents.Stop && told.Kind != agents.SessionStart && told.Kind != agents.SessionEnd {
			told.Kind, told.Outcome, told.Summary = agents.Stop, agents.Interrupted, agents.Summarize(decision.Message)
			told.Request, report.Decided = nil, agents.Deny
		}
	case denied && told.Kind == agents.ToolStart && told.Tool != nil:
		tool := *told.Tool
		tool.Result = agents.Refused
		told.Kind, told.Tool, told.Request, report.Decided = agents.ToolEnd, &tool, nil, agents.Deny
	case denied && (told.Kind == agents.Prompt || told.Kind == agents.Stop):
		// The prompt never reaches the model, or the turn goes on.
		told.Kind, told.Summary, told.Title, report.Decided = agents.Note, "", agents.Title{}, agents.Deny
	case told.Request != nil && (denied || decision.Choice.Approves()):
		report.Decided = decision.Choice
	}
	return decision
}

func (c call) report(event agents.Event) wire.Report {
	report := wire.Report{Agent: c.agent.Name, Tick: c.began, Event: event}
	var shell bool
	report.Place, shell = placeOf(event.PID, c.hook.Supervised)
	report.Installed = !shell && (installed() || event.PID != 0)
	if c.agent.Home.Variable != "" {
		report.Home = os.Getenv(c.agent.Home.Variable)
	}
	if report.Key = wire.Key(c.agent.Name, event.SessionID); event.SessionID == "" {
		report.Key = wire.Key(c.agent.Name, "", fmt.Sprint(report.Place.Process))
	}
	return report
}
