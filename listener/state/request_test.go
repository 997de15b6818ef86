package state

import (
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
)

func refused(t *testing.T, err error, why string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), why) {
		t.Fatalf("got %v, want a refusal with %q", err, why)
	}
}

func TestOnlyTheNamedRequestIsAnswered(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	first, second := a.ask("make a", model.Beside), a.ask("make b", model.Beside)
	refused(t, a.answer(second, model.Bypass), "it takes allow, deny")
	same(t, "error", a.answer(second, model.Allow), nil)
	a.wantHook(first, "held")
	a.wantHook(second, "allow")
	a.wantRows("needsInput")
	refused(t, a.answer(second, model.Deny), "it has ended")
	same(t, "error", a.answer(first, model.Deny), nil)
	a.wantRows("running")
}

func TestARequestSettledElsewhere(t *testing.T) {
	for name, evidence := range map[string]func(a *actor, id string){
		"its tool ends":       func(a *actor, _ string) { a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")}) },
		"the turn ends":       func(a *actor, _ string) { a.stop("done") },
		"a new prompt":        func(a *actor, _ string) { a.prompt("no, do this") },
		"its hook is gone":    func(a *actor, id string) { a.apply(AskerLeft{id, Withdrawn}) },
		"the agent is killed": func(a *actor, _ string) { a.exit(a.origin.Place.Process) },
		"the status file moves on": func(a *actor, _ string) {
			a.trace(model.Event{Kind: model.Waiting})
			a.trace(model.Event{Kind: model.Working})
		},
		"a later tool starts": func(a *actor, _ string) {
			a.wait(5 * time.Second)
			a.hook(model.Event{Kind: model.ToolStart, Tool: bash("ls")})
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newStory(t).start("claude", "one", 10).prompt("go")
			id := a.ask("make", model.Beside)
			evidence(a, id)
			a.wantRequests()
			a.wantHook(id, "no opinion")
			refused(t, a.answer(id, model.Allow), "it has ended")
		})
	}
}

func TestACommandThatStartsWasApprovedInTheTerminal(t *testing.T) {
	a := newStory(t).start("gemini", "one", 10).prompt("go")
	id := a.ask("make", model.NoHold)
	a.apply(CommandStarted{id})
	a.wantRows("running")
	a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")})
	a.stop("done")
	same(t, "decisions", a.decisions(), []string{"allow by the terminal"})

	a.prompt("again")
	first, second := a.ask("make", model.NoHold), a.ask("make", model.NoHold)
	held := a.ask("make clean", model.Beside)
	for _, id := range []string{first, second, held} {
		a.apply(CommandStarted{id})
	}
	same(t, "open requests", len(a.state.requests), 3)
}

func TestADeniedToolLeavesTheRow(t *testing.T) {
	for name, deny := range map[string]func(a *actor){
		"from nodbar": func(a *actor) { same(t, "error", a.answer(a.ask("make", model.Beside), model.Deny), nil) },
		"by a hook": func(a *actor) {
			in := a.report(model.Event{Kind: model.Ask, Tool: bash("make"), Request: model.PermissionFor(bash("make"), model.Beside)})
			in.Report.Decided = model.Deny
			a.apply(in)
		},
		"in the terminal": func(a *actor) {
			a.ask("make", model.NoHold)
			refusedCall := bash("make")
			refusedCall.Result = model.Refused
			a.hook(model.Event{Kind: model.ToolEnd, Tool: refusedCall})
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newStory(t).start("claude", "one", 10).prompt("go")
			deny(a)
			a.wantRows("running")
			same(t, "the row's tool", a.row().ToolDetail, "")
		})
	}
}

func TestOtherToolsDoNotSettleARequest(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	id := a.ask("make", model.Beside)
	a.run(bash("ls"), model.Passed)
	a.hook(model.Event{Kind: model.ToolEnd, Subagent: "s", Tool: bash("make")})
	a.wantRequests(id)
}

func TestARequestIsNeverDroppedAsStale(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	ask := a.report(asking("make", model.Beside))
	a.run(bash("ls"), model.Passed)
	a.apply(ask)
	a.wantRows("needsInput")
	a.wantHook(ask.Request, "held")
}

func TestADenialThatCameTooLateIsNoSuccess(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	same(t, "error", a.answer(a.ask("make", model.Beside), model.Deny), nil)
	same(t, "answer", a.row().Answer, &wire.Answered{Choice: model.Deny, Detail: "Bash: make"})
	a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")})
	a.stop("done")
	same(t, "late", a.row().Answer.Late, true)
}

func TestAQuestionKnownOnlyFromItsToolsStart(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	tool := model.NewTool("AskUserQuestion", nil, "")
	id := a.hook(model.Event{Kind: model.ToolStart, Tool: tool, Request: &model.Request{Kind: model.Questions}})
	a.wantRows("needsInput")
	refused(t, a.answer(id, model.Allow), "only in its terminal")
	a.hook(model.Event{Kind: model.ToolEnd, Tool: tool})
	a.wantRows("running")
}

func TestAFormNeedsEveryAnswer(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	id := a.hook(model.Event{Kind: model.Ask, Request: &model.Request{
		Kind: model.Questions, Hold: model.Beside, Choices: []model.Choice{model.Allow, model.Deny},
		Questions: []model.Question{{Text: "Which?"}, {Text: "Where?", Multiple: true}},
	}})
	answer := func(answers ...[]string) error {
		return a.try(Answered{Request: id, Decision: model.Decision{Choice: model.Allow, Answers: answers}})
	}
	refused(t, answer(), "2 questions, but you answered 0")
	refused(t, answer([]string{"a"}, []string{" "}), "question 2 has an empty answer")
	refused(t, answer([]string{"a", "b"}, []string{"c"}), "question 1 takes one answer")
	same(t, "error", answer([]string{"a"}, []string{"b", "c"}), nil)
	same(t, "answers", a.released[id].Answers, [][]string{{"a"}, {"b", "c"}})
}

func TestAHoldThatHidesThePrompt(t *testing.T) {
	for name, c := range map[string]struct {
		then  func(*actor)
		lasts time.Duration
	}{
		"the user is elsewhere": {func(a *actor) { a.focus(wire.Elsewhere) }, 120 * time.Second},
		"focus can't be told":   {func(a *actor) { a.focus(wire.Unsure) }, 20 * time.Second},
		"the user comes back":   {func(a *actor) { a.focus(wire.Elsewhere); a.focus(wire.Here) }, 0},
		"notify is turned off":  {func(a *actor) { a.toggle("codex", Toggles{AlertsOff: true}) }, 0},
		"alerts are paused":     {func(a *actor) { a.apply(Paused{time.Hour}) }, 0},
		"the project is muted":  {func(a *actor) { a.apply(Muted{Project: "/src", On: true}) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			a := newStory(t).start("codex", "one", 10).prompt("go")
			id := a.ask("make", model.Hiding)
			if c.then(a); c.lasts > 0 {
				a.wait(c.lasts - time.Millisecond)
				a.wantHook(id, "held")
				a.wait(time.Millisecond)
			}
			a.wantHook(id, "no opinion")
			a.wantRows("needsInput")
			refused(t, a.answer(id, model.Allow), "only in its terminal")
		})
	}
}

func TestAHoldBesideThePromptLasts(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	id := a.ask("make", model.Beside)
	a.focus(wire.Here)
	a.wait(8 * time.Hour)
	a.wantHook(id, "held")
}

func TestToolsAreHeldOnlyByChoice(t *testing.T) {
	a := newStory(t).start("factory", "one", 10).prompt("go")
	gate := asking("make", model.Gate)
	gate.Kind = model.ToolStart
	a.wantHook(a.hook(gate), "no opinion")
	a.wantRows("running")
	a.toggle("factory", Toggles{Gate: true})
	a.wantHook(a.hook(gate), "held")
	a.wait(120 * time.Second)
	a.wantRows("running")
}

func TestASessionsRequestsAreBounded(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	for range maxRequestsPerSession {
		a.wantHook(a.hook(asking("make", model.Beside)), "held")
	}
	a.wantHook(a.hook(asking("make", model.Beside)), "no opinion")
	last := a.log[len(a.log)-1]
	same(t, "the last entry", []string{string(last.Kind), last.Text},
		[]string{"warning", "this session already has 64 open requests, which is the limit, so nodbar does not show: Bash: make"})
}

func TestTheWallClockJumps(t *testing.T) {
	for _, jump := range []time.Duration{-48 * time.Hour, 48 * time.Hour} {
		a := newStory(t).start("codex", "one", 10).prompt("go")
		id := a.ask("make", model.Hiding)
		a.now.Wall = a.now.Wall.Add(jump)
		a.focus(wire.Elsewhere)
		a.wait(119 * time.Second)
		a.wantHook(id, "held")
		a.wait(time.Second)
		a.wantHook(id, "no opinion")
		a.stop("done")
		a.wantRows("finished/success unread")
		same(t, "the turn's seconds", int(a.row().TurnSeconds), 120)
	}
}

func TestAWaitStampedBeforeItsRequestStillCounts(t *testing.T) {
	a := newStory(t).start("claude", "s", 10).prompt("Build it")
	a.trace(model.Event{Kind: model.Working})
	id := a.ask("make", model.Beside)
	a.apply(Traced{Session: a.key(), Event: model.Event{Kind: model.Waiting}, Tick: a.now.Tick - time.Millisecond})
	a.wantHook(id, "held")
	a.trace(model.Event{Kind: model.Working})
	a.wantHook(id, "no opinion")
	a.wantRows("running")
}

func TestAForegroundSubagentsRequestIsBesideItsPrompt(t *testing.T) {
	for _, waitCameFirst := range []bool{true, false} {
		a := atWork(t)
		event := asking("make", model.Hiding)
		event.Subagent, event.Request.MayBeBeside = "child", true
		if waitCameFirst {
			a.says(model.Waiting)
		}
		id := a.hook(event)
		a.says(model.Waiting).focus(wire.Here)
		a.wait(time.Hour)
		a.wantHook(id, "held")
		a.says(model.Working).wantRows("running") // It was allowed in the terminal.
		a.wantHook(id, "no opinion")
	}
}

func TestABackgroundSubagentsRequestStillHidesItsPrompt(t *testing.T) {
	for name, sentThere := range map[string]bool{"it began there, and another prompt comes and goes": false, "it was sent there": true} {
		t.Run(name, func(t *testing.T) {
			a := atWork(t)
			event := asking("make", model.Hiding)
			event.Subagent, event.Request.MayBeBeside = "child", sentThere
			id := a.hook(event)
			if !sentThere {
				a.says(model.Waiting)
			}
			a.says(model.Working).wantHook(id, "held")
			a.focus(wire.Here)
			a.wantHook(id, "no opinion")
			a.wantRequests(id)
		})
	}
}

func TestASubagentsEndSettlesOnlyItsOwnRequest(t *testing.T) {
	a := newStory(t).start("claude", "s", 10).prompt("Build it")
	var ids []string
	for _, subagent := range []string{"one", "two"} {
		event := asking("make", model.NoHold)
		event.Subagent = subagent
		ids = append(ids, a.hook(event))
	}
	a.hook(model.Event{Kind: model.Idle, Subagent: "one"})
	a.wantRequests(ids[1])
}

func TestACallThatIsRefusedWithNoPromptStopsWaiting(t *testing.T) {
	for prompted, want := range map[bool]string{false: "running", true: "needsInput"} {
		a := newStory(t).start("qwen", "s", 10).prompt("Delegate")
		event := asking("make", model.Hiding)
		event.Subagent, event.Request.MayBeRefused = "child", true
		id := a.hook(event)
		a.focus(wire.Elsewhere)
		a.wait(2 * promptWithin)
		a.wantHook(id, "held")
		a.focus(wire.Here)
		if prompted {
			a.hook(model.Event{Kind: model.Waiting, Subagent: "child"})
		}
		a.wait(promptWithin)
		a.wantRows(want)
	}
}

func TestGoingToTheTerminalDoesNotRefuseABackgroundSubagentsCall(t *testing.T) {
	a := newStory(t).start("qwen", "s", 10).prompt("Delegate")
	ask := func(subagent string) string {
		event := asking("make", model.Hiding)
		event.Subagent, event.Request.MayBeRefused = subagent, true
		return a.hook(event)
	}
	during := ask("one")
	a.focus(wire.Elsewhere)
	a.hook(model.Event{Kind: model.Stop, Summary: "They run.", Background: true})
	after := ask("two")
	a.focus(wire.Here)
	a.wait(2 * promptWithin)
	a.wantHook(during, "held")
	a.wantHook(after, "held")
	same(t, "no prompt", a.state.Snapshot().Requests[0].NoPrompt, true)
}

func TestTheHistoryHasAQuestionWithItsAnswer(t *testing.T) {
	a := newStory(t).start("claude", "s", 10).prompt("Work")
	id := a.hook(model.Event{Kind: model.Ask, Request: &model.Request{
		Kind: model.Questions, Hold: model.Beside, Choices: []model.Choice{model.Allow},
		Questions: []model.Question{{Text: "Which stores?", Multiple: true}, {Text: "Key", Field: &model.Field{Name: "key", Type: model.TextField}}},
	}})
	a.apply(Answered{Request: id, Decision: model.Decision{Choice: model.Allow, Answers: [][]string{{"Redis", "Disk"}, {"private"}}}, By: "the user"})
	same(t, "the entry", a.log[len(a.log)-1].Text, "Which stores? → Redis, Disk; Key")
}
