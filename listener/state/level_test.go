package state

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
)

// says has the agent's status file give a level.
func (a *actor) says(kind model.Kind) *actor {
	a.trace(model.Event{Kind: kind, Level: true})
	return a
}

// atWork begins a turn as Claude Code does, in its status file and then by its hook.
func atWork(t *testing.T) *actor {
	return newStory(t).start("claude", "one", 10).says(model.Working).prompt("go")
}

// wantSteady checks the only row once every short timer has run.
func (a *actor) wantSteady(row string, finishes int) {
	a.t.Helper()
	a.wait(2 * time.Second)
	a.wantRows(row)
	same(a.t, "finishes", a.row().Finishes, finishes)
}

func TestAStopCountsOnlyOnceTheAgentSaysThatItRests(t *testing.T) {
	a := atWork(t)
	a.stop("Too soon")
	a.wantSteady("running", 0) // Another tool's hook still runs, and then sends it back.
	a.run(bash("make"), model.Passed)
	a.stop("Really done")
	a.says(model.Idle).wantRows("finished/success unread")
	a.wantSteady("finished/success unread", 1)
	same(t, "summary", a.row().Summary, "Really done")
}

func TestAStopThatIsHeldBackIsNeverLost(t *testing.T) {
	for name, then := range map[string]func(*actor){
		"the user opens a dialog":  func(a *actor) { a.says(model.Note) },
		"the notice of idleness":   func(a *actor) { a.hook(model.Event{Kind: model.Idle}) },
		"a restart, with no level": func(a *actor) { a.restart() },
		"a restart, then rest": func(a *actor) {
			a.restart()
			a.says(model.Working).wantSteady("running", 0)
			a.says(model.Idle)
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := atWork(t)
			a.stop("Done")
			then(a)
			a.wantSteady("finished/success unread", 1)
			same(t, "summary", a.row().Summary, "Done")
		})
	}
}

// spooled has the app hear, as it starts, a hook that ran while it was down.
func (a *actor) spooled(event model.Event) {
	input := a.report(event)
	input.Listening, input.Past = false, true
	a.restart()
	a.apply(input)
}

func TestATurnThatOutlastsItsSpooledStopIsAnnounced(t *testing.T) {
	for want, then := range map[string]func(*actor){
		"Too soon": func(*actor) {}, // Another tool's stop hook only takes its time.
		"Really done": func(a *actor) {
			a.trace(model.Event{Kind: model.Note, Activity: model.Calling})
			a.stop("Really done")
		},
	} {
		a := atWork(t)
		level := NewTraced(a.key(), model.Event{Kind: model.Working, Level: true}, a.now.Tick)
		a.spooled(model.Event{Kind: model.Stop, Summary: "Too soon"})
		a.apply(level)
		a.wantRows("running")
		then(a)
		a.says(model.Idle).wantRows("finished/success unread")
		same(t, "the summary, and too old to announce", []any{a.row().Summary, a.row().Past}, []any{want, false})
	}
}

func (s *story) logged(kind history.Kind) (texts []string) {
	for _, entry := range s.log {
		if entry.Kind == kind {
			texts = append(texts, entry.Text)
		}
	}
	return texts
}

func TestASpooledStopThatIsHeldBackIsInTheHistoryOnce(t *testing.T) {
	a := atWork(t)
	level := NewTraced(a.key(), model.Event{Kind: model.Working, Level: true}, a.now.Tick)
	a.spooled(model.Event{Kind: model.Stop, Summary: "Done"})
	a.apply(level)
	a.says(model.Idle).wantRows("finished/success unread")
	same(t, "the finishes", a.logged(history.Finish), []string{"Done"})
}

func TestATurnWhoseStopWasLostInACrashEndedWellIfItHasAReply(t *testing.T) {
	for reply, want := range map[string]string{"Done": "finished/success unread", "": "finished/interrupted"} {
		a := atWork(t)
		a.restart()
		for _, event := range []model.Event{{Kind: model.Idle, Level: true}, {Kind: model.Note, Summary: reply}} {
			a.apply(Traced{Session: a.key(), Event: event, Tick: a.now.Tick, Past: true})
		}
		a.wantSteady(want, 1)
		same(t, "summary", a.row().Summary, reply)
	}
}

func TestACommandThatSpansARestartIsInTheHistoryOnce(t *testing.T) {
	a := newStory(t).start("codex", "one", 10).prompt("go")
	a.hook(model.Event{Kind: model.ToolStart, Tool: bash("make")})
	a.restart()
	a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")})
	same(t, "the tools", a.logged(history.Tool), []string{"Bash: make"})
	a.run(bash("make"), model.Passed)
	same(t, "the tools, once it has run again", a.logged(history.Tool), []string{"Bash: make", "Bash: make"})
}

func TestCommandsThatSpanARestartSideBySideAreInTheHistoryOnce(t *testing.T) {
	a := newStory(t).start("opencode", "one", 10).prompt("go")
	for _, kind := range []model.Kind{model.ToolStart, model.ToolEnd} {
		a.hook(model.Event{Kind: kind, Tool: bash("make")})
		a.hook(model.Event{Kind: kind, Tool: bash("make docs")})
		a.hook(model.Event{Kind: kind, Subagent: "child", Tool: bash("make lint")})
		a.restart()
	}
	same(t, "the tools", a.logged(history.Tool), []string{"Bash: make", "Bash: make docs", "Bash: make lint"})
}

func TestEachOfMoreCallsAtOnceThanAreKeptIsInTheHistoryOnce(t *testing.T) {
	a := atWork(t)
	for _, kind := range []model.Kind{model.ToolStart, model.ToolEnd} {
		for n := range maxCalls + 8 {
			a.hook(model.Event{Kind: kind, Tool: bash(fmt.Sprint("make ", n))})
		}
	}
	same(t, "the number of tools", len(a.logged(history.Tool)), maxCalls+8)
}

func TestACallWhoseStartComesLateAfterARestartIsInTheHistoryOnce(t *testing.T) {
	a := atWork(t)
	a.restart()
	tool := bash("make")
	tool.CallID = "c1"
	start := a.report(model.Event{Kind: model.ToolStart, Tool: tool})
	a.hook(model.Event{Kind: model.ToolEnd, Tool: tool})
	a.apply(start)
	same(t, "the tools", a.logged(history.Tool), []string{"Bash: make"})
}

func TestASubagentsCallIsInTheHistoryOnce(t *testing.T) {
	task := &model.Tool{Name: model.Task, Detail: "Task: Help", Key: "help"}
	for name, meanwhile := range map[string]func(*actor){
		"across a restart": func(a *actor) {
			a.hook(model.Event{Kind: model.ToolStart, Subagent: "child", Tool: bash("make")})
			a.restart()
		},
		"after more calls than are kept": func(a *actor) {
			for range maxCalls {
				a.hook(model.Event{Kind: model.ToolStart, Subagent: "child", Tool: bash("make")})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := atWork(t)
			a.hook(model.Event{Kind: model.ToolStart, Tool: task})
			meanwhile(a)
			a.hook(model.Event{Kind: model.ToolEnd, Tool: task})
			same(t, "the tools", slices.Compact(a.logged(history.Tool)), []string{"Task: Help", "Bash: make"})
		})
	}
	a := newStory(t).start("goose", "one", 10).prompt("go")
	a.hook(model.Event{Kind: model.ToolEnd, Tool: task})
	same(t, "from an agent that reports only ends", a.logged(history.Tool), []string{"Task: Help"})
}

func TestATurnGoesOnBesideItsSubagentAfterASpooledStop(t *testing.T) {
	a := atWork(t)
	a.spooled(model.Event{Kind: model.Stop, Background: true, Jobs: &model.Jobs{List: []model.Job{aSubagent}}})
	a.says(model.Working).wantSteady("finished/success", 1)
	a.trace(model.Event{Kind: model.Note, Activity: model.Calling})
	a.wantSteady("running", 1)
}

func TestTheWaitAfterARestartTellsWhichSpooledRequestsAreOpen(t *testing.T) {
	// A wait begins with no request if a dialog has put its prompt off.
	for began, firstOpen := range map[time.Duration]int{0: 0, 5 * time.Second: 1, 10 * time.Second: 0} {
		a := atWork(t)
		start := a.now.Tick
		var spool []Reported
		var ids []string
		for _, subagent := range []string{aSubagent.ID, ""} {
			event := asking("make", model.Beside)
			event.Subagent = subagent
			input := a.report(event)
			input.Listening, input.Past = false, true
			spool, ids = append(spool, input), append(ids, input.Request)
			a.wait(5 * time.Second)
		}
		a.restart()
		for _, input := range spool {
			a.apply(input)
		}
		a.apply(NewTraced(a.key(), model.Event{Kind: model.Waiting, Level: true}, start+began))
		a.wantRequests(ids[firstOpen:]...)
	}
}

func TestARestartDuringACompactionDoesNotRepeatTheLastAlert(t *testing.T) {
	a := atWork(t)
	a.stop("Done")
	a.says(model.Idle).hook(model.Event{Kind: model.Note, Activity: model.Compacting})
	a.restart()
	a.hook(model.Event{Kind: model.Note, Activity: model.Ordinary})
	a.wantRows("finished/success unread")
	same(t, "too old to announce", a.row().Past, true)
}

func TestAQueuedCompactionOutlastsTheInterruptionThatLetItBegin(t *testing.T) {
	events := []model.Event{{Kind: model.Stop, Outcome: model.Interrupted}, {Kind: model.Note, Activity: model.Compacting}}
	for _, started := range []int{0, 1} {
		for _, heard := range []int{0, 1} {
			a := atWork(t).stopWith(aSubagent).prompt("next")
			var hooks [2]Reported
			hooks[started] = a.report(events[started])
			hooks[1-started] = a.report(events[1-started])
			a.apply(hooks[heard])
			a.apply(hooks[1-heard])
			a.trace(events[0])
			a.wantSteady("running", 2)
			a.hook(model.Event{Kind: model.Note, Activity: model.Ordinary})
			a.wantSteady("finished/interrupted", 2)
		}
	}
}

func TestALaterInterruptionEndsACompaction(t *testing.T) {
	a := atWork(t).stopWith(aSubagent).prompt("next")
	a.hook(model.Event{Kind: model.Note, Activity: model.Compacting})
	a.wantSteady("running", 1)
	a.hook(model.Event{Kind: model.Stop, Outcome: model.Interrupted})
	a.wantSteady("finished/interrupted", 2)
}

func TestAnAgentThatGoesOnWithNoPromptHook(t *testing.T) {
	a := atWork(t)
	a.stop("First")
	a.says(model.Idle).wait(time.Hour)
	a.says(model.Working).wantSteady("running", 1)
	a.stop("Second")
	a.says(model.Idle).wantSteady("finished/success unread", 2)
	same(t, "seconds", int(a.row().TurnSeconds), 2)
}

func TestWorkThatIsNoTurnLeavesTheRowAsItWas(t *testing.T) {
	a := atWork(t)
	a.stop("Done")
	a.says(model.Idle).focus(wire.Here)
	a.says(model.Working).hook(model.Event{Kind: model.Note, Activity: model.Compacting})
	a.wantSteady("running", 1)
	same(t, "activity", a.row().Activity, model.Compacting)
	a.hook(model.Event{Kind: model.Note, Activity: model.Ordinary})
	a.says(model.Idle).wantSteady("finished/success", 1)
	same(t, "summary", a.row().Summary, "Done")
}

func TestARetryShowsUntilTheModelAnswers(t *testing.T) {
	a := atWork(t)
	a.trace(model.Event{Kind: model.Note, Activity: model.Retrying})
	same(t, "activity", a.row().Activity, model.Retrying)
	a.hook(model.Event{Kind: model.ToolStart, Tool: bash("ls")})
	same(t, "activity", a.row().Activity, "")
}

func TestAQueuedPromptAndEsc(t *testing.T) {
	a := atWork(t).prompt("and then this")
	a.hook(model.Event{Kind: model.Stop, Outcome: model.Interrupted})
	a.trace(model.Event{Kind: model.Stop, Outcome: model.Interrupted})
	a.says(model.Idle).says(model.Working).wantSteady("running", 0)
	a.stop("Did this")
	a.says(model.Idle).wantSteady("finished/success unread", 1)
}

func TestAMessageTypedAtARequestLeavesItOpen(t *testing.T) {
	a := atWork(t)
	id := a.ask("make", model.Beside)
	a.says(model.Waiting).prompt("and then this").wantSteady("needsInput", 0)
	a.wantHook(id, "held")
}

func TestAWaitThatNoHookTellsOf(t *testing.T) {
	a := atWork(t)
	a.says(model.Waiting).wantSteady("needsInput", 0)
	a.says(model.Working).wantRows("running")
	a.hook(model.Event{Kind: model.Waiting}) // A notice that comes after the answer.
	a.wantSteady("running", 0)
	a.says(model.Idle).wantSteady("finished/interrupted", 1)
}

func TestALevelThatNeverMovesEndsNoTurn(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).says(model.Idle).prompt("go")
	a.wantSteady("running", 0)
}

func TestASilentSessionSaysSo(t *testing.T) {
	a := atWork(t)
	a.settings.Stale = 10 * time.Minute
	a.apply(a.settings)
	stale := func(after time.Duration, want bool) {
		t.Helper()
		a.wait(after)
		same(t, "stale", !a.row().StaleSince.IsZero(), want)
	}
	stale(9*time.Minute, false)
	a.hook(model.Event{Kind: model.ToolStart, Subagent: "s", Tool: bash("ls")})
	stale(9*time.Minute, false)
	stale(time.Minute, true)
	id := a.ask("make", model.Beside)
	stale(time.Hour, false)
	if err := a.answer(id, model.Allow); err != nil {
		t.Fatal(err)
	}
	stale(9*time.Minute, false)
	stale(2*time.Minute, true)
}

func TestTheHistoryHasWhatWasAnsweredInTheTerminal(t *testing.T) {
	refused := bash("make")
	refused.Result = model.Refused
	for want, then := range map[string]func(*actor){
		"allow by the terminal": func(a *actor) { a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")}) },
		"deny by the terminal":  func(a *actor) { a.trace(model.Event{Kind: model.Note, Tool: refused}) },
		history.NoAnswer + " by the terminal": func(a *actor) {
			a.says(model.Idle)
		},
	} {
		a := atWork(t)
		a.ask("make", model.Beside)
		a.says(model.Waiting).says(model.Working).wantRequests()
		a.restart()
		then(a)
		a.wait(time.Minute)
		same(t, "history", a.decisions(), []string{want})
	}
	a := atWork(t)
	a.ask("make", model.Beside)
	a.hook(model.Event{Kind: model.Stop, Outcome: model.Interrupted, Refused: true})
	same(t, "history after Esc", a.decisions(), []string{"deny by the terminal"})
}

func TestWorkThatEndsJustBeforeADialogOpensIsOver(t *testing.T) {
	for _, last := range []model.Kind{model.Idle, model.Working} { // The command that opens it is work for an instant.
		a := atWork(t)
		a.stop("Done")
		a.says(model.Idle).says(model.Working).hook(model.Event{Kind: model.Note, Activity: model.Compacting})
		a.wantRows("running")
		a.hook(model.Event{Kind: model.Note, Activity: model.Ordinary})
		a.says(model.Idle).says(last).says(model.Note).wait(lag)
		a.wantRows("finished/success unread")
	}
}
