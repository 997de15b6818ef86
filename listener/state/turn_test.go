package state

import (
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/listener/wire"
)

func TestATurn(t *testing.T) {
	a := newStory(t).start("claude", "one", 10)
	a.wantRows("idle")
	a.prompt("fix the menu")
	a.hook(agents.Event{Kind: agents.ToolStart, Tool: edit("app/menu.go")})
	a.wantRows("running")
	same(t, "tool", a.row().ToolDetail, "Edit app/menu.go")
	a.wait(time.Minute)
	a.stop("**Fixed** it.")
	a.wantRows("finished/success unread")
	row := a.row()
	same(t, "texts", []string{row.Title, row.Summary, row.ToolDetail}, []string{"fix the menu", "Fixed it.", ""})
	same(t, "seconds", int(row.TurnSeconds), 60)
	a.focus(wire.Here)
	a.wantRows("finished/success")
}

func TestHowTurnsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		end      func(*actor)
		row      string
		exitCode int
	}{
		"a failed tool, and the agent recovers": {func(a *actor) {
			a.run(bash("false"), agents.ToolFailed)
			a.stop("done")
		}, "finished/errors unread", 1},
		"Esc, seen only in the status file": {func(a *actor) {
			a.trace(agents.Event{Kind: agents.Idle})
			a.wait(time.Second)
		}, "finished/interrupted", 0},
		"the status file goes idle just before Stop": {func(a *actor) {
			a.trace(agents.Event{Kind: agents.Idle})
			a.stop("done")
			a.wait(time.Second)
		}, "finished/success unread", 0},
		"an API error, told twice": {func(a *actor) {
			a.hook(agents.Event{Kind: agents.Stop, Outcome: agents.Failed, Summary: "overloaded"})
			a.trace(agents.Event{Kind: agents.Stop, Outcome: agents.Failed, Summary: "overloaded"})
		}, "finished/failed unread", 1},
		"an idle notice a minute later": {func(a *actor) {
			a.stop("done")
			a.wait(time.Minute)
			a.hook(agents.Event{Kind: agents.Waiting, Summary: "Claude is waiting for your input"})
		}, "finished/success unread", 0},
		"background tasks go on": {func(a *actor) {
			a.hook(agents.Event{Kind: agents.Stop, Background: true})
		}, "finished/success", 0},
	} {
		t.Run(name, func(t *testing.T) {
			a := newStory(t).start("claude", "one", 10).prompt("go")
			c.end(a)
			a.wantRows(c.row)
			same(t, "exit code and finishes", []int{a.row().ExitCode, a.row().Finishes}, []int{c.exitCode, 1})
		})
	}
}

func TestAStopThatComesLateMendsAnInferredInterruption(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	stop := a.report(agents.Event{Kind: agents.Stop, Summary: "done"})
	a.trace(agents.Event{Kind: agents.Idle})
	a.wait(time.Second)
	a.apply(stop)
	a.wantRows("finished/success unread")
}

func TestTheLaterEventWins(t *testing.T) {
	a := newStory(t).start("claude", "one", 10)
	prompt := a.report(agents.Event{Kind: agents.Prompt, Prompt: "first prompt"})
	tool := a.report(agents.Event{Kind: agents.ToolStart, Tool: bash("ls")})
	a.stop("done")
	a.apply(tool)
	a.apply(prompt)
	a.wantRows("finished/success unread")
	same(t, "title", a.row().Title, "first prompt")
}

func TestAnEventHeardTwiceCountsOnce(t *testing.T) {
	a := newStory(t).start("claude", "one", 10)
	prompt := a.report(agents.Event{Kind: agents.Prompt, Prompt: "go"})
	a.apply(prompt)
	a.restart()
	a.apply(prompt)
	same(t, "history entries", len(a.log), 1)
}

func TestSubagentsHaveNoRowAndEndNoTurn(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	a.hook(agents.Event{Kind: agents.Prompt, Subagent: "s", Prompt: "look around"})
	a.hook(agents.Event{Kind: agents.Stop, Subagent: "s"})
	a.hook(agents.Event{Kind: agents.SessionEnd, Subagent: "s"})
	a.wantRows("running")
	same(t, "title", a.row().Title, "go")
}

func TestTitles(t *testing.T) {
	a := newStory(t).start("claude", "one", 10)
	a.toggle("claude", Toggles{Silent: true})
	title := func(text string, rank agents.TitleRank) {
		a.trace(agents.Event{Kind: agents.Note, Title: agents.Title{Text: text, Rank: rank}})
	}
	rename := func(text string) { a.apply(Commanded{wire.Command{Verb: wire.Rename, Target: a.key(), Text: text}}) }
	for _, step := range []struct {
		do   func()
		want string
	}{
		{func() { a.prompt("/model") }, ""},
		{func() { a.prompt("first") }, "first"},
		{func() { a.prompt("second") }, "first"},
		{func() { title("Generated", agents.Generated) }, "Generated"},
		{func() { title("", agents.FromUser) }, "Generated"},
		{func() { title("Mine", agents.FromUser) }, "Mine"},
		{func() { title("Generated again", agents.Generated) }, "Mine"},
		{func() { rename("Locked") }, "Locked"},
		{func() { title("Mine again", agents.FromUser) }, "Locked"},
		{func() { rename("") }, "Mine again"},
	} {
		step.do()
		same(t, "title", a.row().Title, step.want)
	}
}

func TestEvidence(t *testing.T) {
	type step struct {
		tool   *agents.Tool
		result agents.Result
	}
	test := bash("go test ./...")
	for name, c := range map[string]struct {
		steps []step
		want  wire.Evidence
	}{
		"passed after the last edit": {[]step{{edit("a"), ""}, {edit("b"), ""}, {edit("a"), ""}, {test, agents.Passed}}, wire.Evidence{FilesChanged: 2, Tests: wire.TestsPassed}},
		"edited after they passed":   {[]step{{test, agents.Passed}, {edit("a"), ""}}, wire.Evidence{FilesChanged: 1, Tests: wire.TestsNotRun}},
		"failed":                     {[]step{{edit("a"), ""}, {test, agents.ToolFailed}}, wire.Evidence{FilesChanged: 1, Tests: wire.TestsFailed}},
		"no result is reported":      {[]step{{test, agents.Unknown}}, wire.Evidence{Tests: wire.TestsUnknown}},
		"a pipe hides the result":    {[]step{{bash("go test | tail"), agents.Passed}}, wire.Evidence{Tests: wire.TestsUnknown}},
		"edits that did not happen":  {[]step{{edit("a"), agents.ToolFailed}, {edit("b"), agents.Refused}}, wire.Evidence{Tests: wire.TestsNotRun}},
	} {
		t.Run(name, func(t *testing.T) {
			a := newStory(t).start("claude", "one", 10).prompt("an earlier turn")
			a.run(edit("earlier"), agents.Passed)
			a.prompt("go")
			for _, step := range c.steps {
				a.run(step.tool, step.result)
			}
			a.stop("done")
			same(t, "evidence", *a.row().Evidence, c.want)
		})
	}
}

func TestTwoLiveSessionsEditOneFile(t *testing.T) {
	s := newStory(t)
	a, b := s.start("claude", "one", 10).prompt("go"), s.start("codex", "two", 11).prompt("go")
	a.run(edit("main.go"), agents.Passed)
	b.run(edit("other.go"), agents.Passed)
	same(t, "clash", a.row().Clash, nil)
	b.run(edit("main.go"), agents.Passed)
	same(t, "clash", a.row().Clash, &wire.Clash{Path: "/src/app/main.go", Session: b.key(), Agent: "codex"})
	same(t, "clash", b.row().Clash.Session, a.key())
	s.exit(b.origin.Place.Process)
	same(t, "clash once the other has gone", a.row().Clash, nil)
}

// After a freeze, a short turn's end comes live, and its start from the spool.
func TestAStopThatOvertakesItsWholeTurn(t *testing.T) {
	a := newStory(t).start("codex", "s", 10).prompt("One")
	a.stop("First")
	late := []Reported{
		a.report(agents.Event{Kind: agents.Prompt, Prompt: "Two"}),
		a.report(agents.Event{Kind: agents.ToolStart, Tool: bash("make")}),
		a.report(asking("make", agents.Hiding)),
	}
	a.stop("Second")
	for _, report := range late {
		report.Listening = false
		a.apply(report)
	}
	a.wantRows("finished/success unread")
	a.wantRequests()
	same(t, "the summary", a.row().Summary, "Second")
	a.prompt("Three").wantRows("running")
}
