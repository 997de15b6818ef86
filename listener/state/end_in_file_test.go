package state

import (
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
)

// begin starts a command whose end only a file will tell, and gives that end.
func (a *actor) begin(subagent, id, command string) model.Event {
	tool := bash(command)
	tool.CallID, tool.EndInFile = id, true
	a.hook(model.Event{Kind: model.ToolStart, Subagent: subagent, Tool: tool})
	ended := *tool
	ended.Result = model.Passed
	return model.Event{Kind: model.ToolEnd, Subagent: subagent, Tool: &ended}
}

func TestTestsWhoseEndIsInAFile(t *testing.T) {
	refusal := model.Event{Kind: model.Note, Tool: &model.Tool{CallID: "c1", Result: model.Refused, EndInFile: true}}
	for name, c := range map[string]struct {
		then func(a *actor, end model.Event)
		want wire.Tests
	}{
		"read in time":  {func(a *actor, end model.Event) { a.trace(end) }, wire.TestsPassed},
		"never read":    {func(*actor, model.Event) {}, wire.TestsUnknown},
		"refused":       {func(a *actor, _ model.Event) { a.trace(refusal) }, wire.TestsNotRun},
		"after restart": {func(a *actor, end model.Event) { a.restart(); a.trace(end) }, wire.TestsPassed},
		"read after the stop": {func(a *actor, end model.Event) {
			late := NewTraced(a.key(), end, a.now.Tick+time.Millisecond)
			a.stop("Done")
			a.apply(late)
		}, wire.TestsPassed},
		"read after a later edit": {func(a *actor, end model.Event) {
			late := NewTraced(a.key(), end, a.now.Tick+time.Millisecond)
			a.work("edit b.go")
			a.apply(late)
		}, wire.TestsNotRun},
		"an old line": {func(a *actor, end model.Event) {
			note, _ := end.Lasting()
			a.trace(note)
		}, wire.TestsPassed},
	} {
		a := newStory(t).start("claude", "one", 10).prompt("go")
		a.work("edit a.go")
		c.then(a, a.begin("", "c1", "go test ./..."))
		a.stop("Done")
		same(t, name, a.row().Evidence.Tests, c.want)
		var logged int
		for _, entry := range a.log {
			if entry.Kind == history.Tool && entry.Text == "Bash: go test ./..." {
				logged++
			}
		}
		same(t, name+": its lines in the history", logged, 1)
	}
}

func TestAnEndThatIsToldTwiceSettlesOneRequest(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	end := a.begin("", "c1", "make")
	a.begin("", "c2", "make")
	a.hook(asking("make", model.Beside))
	second := a.hook(asking("make", model.Beside))
	a.hook(end)
	a.trace(end)
	a.wantRequests(second)
}

func TestAFileTellsThatADenialCameTooLate(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	end := a.begin("", "c1", "make")
	same(t, "the answer's error", a.answer(a.hook(asking("make", model.Beside)), model.Deny), nil)
	a.trace(end)
	same(t, "the decisions", a.decisions(), []string{"deny by the user", history.TooLate + " by " + history.ByTerminal})
}

func TestASubagentsFileIsFollowedUntilItsCallsHaveEnded(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	a.hook(model.Event{Kind: model.Note, Subagent: "b", Facts: &model.Facts{SubagentRuns: true}})
	a.hook(model.Event{Kind: model.Note, Subagent: "a", Facts: &model.Facts{SubagentRuns: true}})
	end := a.begin("b", "c1", "go test ./...")
	a.hook(model.Event{Kind: model.Idle, Subagent: "b", Facts: &model.Facts{SubagentDone: true}})
	same(t, "the busy subagents", a.state.Session(a.key()).BusySubagents(), "a b")
	a.trace(end)
	same(t, "the busy subagents", a.state.Session(a.key()).BusySubagents(), "a")
}

// A frozen app hears a call's end before it takes the start from the spool.
func TestACallWhoseEndComesBeforeItsStartIsInTheHistoryOnce(t *testing.T) {
	for name, then := range map[string]func(a *actor, start Reported, end model.Event){
		"from the file":    func(a *actor, start Reported, end model.Event) { a.trace(end); a.apply(start); a.hook(end) },
		"before a restart": func(a *actor, start Reported, end model.Event) { a.hook(end); a.restart(); a.apply(start) },
	} {
		a := newStory(t).start("claude", "one", 10).prompt("go")
		tool := bash("make")
		tool.CallID, tool.EndInFile = "c1", true
		then(a, a.report(model.Event{Kind: model.ToolStart, Tool: tool}), model.Event{Kind: model.ToolEnd, Tool: tool})
		same(t, name+": the tools", a.logged(history.Tool), []string{"Bash: make"})
	}
}
