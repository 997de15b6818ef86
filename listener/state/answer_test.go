package state

import (
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
)

func TestAnAnswerIsHistoryOnlyOnceItsHookConfirms(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	a.slow = true
	id := a.ask("make", model.Beside)
	same(t, "error", a.answer(id, model.Allow), nil)
	same(t, "decisions", a.decisions(), nil)
	same(t, "what the row says was sent", a.row().Answer, nil)
	refused(t, a.answer(id, model.Deny), "already been answered")

	a.confirm(id)
	same(t, "decisions", a.decisions(), []string{"allow by the user"})
	same(t, "what the row says was sent", a.row().Answer, &wire.Answered{Choice: model.Allow, Detail: "Bash: make"})
	a.wantRows("running")
}

func TestAnAnswerThatNoHookTookIsNotHistory(t *testing.T) {
	for how, rows := range map[Departure]string{GaveUp: "needsInput", Disconnected: "needsInput", Withdrawn: "running"} {
		for _, byRule := range []bool{false, true} {
			a := newStory(t).start("claude", "one", 10).prompt("go")
			a.slow, a.rules["make"] = true, byRule
			id := a.ask("make", model.Beside)
			if !byRule {
				same(t, "error", a.answer(id, model.Allow), nil)
			}
			a.apply(AskerLeft{id, how})
			refused(t, a.fates[id], "did not get the answer")
			same(t, "an approval is logged", strings.Contains(strings.Join(a.decisions(), ""), "allow"), false)
			same(t, "what the row says was sent", a.row().Answer, nil)
			a.wantRows(rows)
		}
	}
}

func TestAToolsEndMayOvertakeTheConfirmation(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	a.slow = true
	id := a.ask("make", model.Beside)
	same(t, "error", a.answer(id, model.Allow), nil)
	a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")})
	a.wantRequests()
	a.confirm(id)
	same(t, "decisions", a.decisions(), []string{"allow by the user"})
	same(t, "the answer's fate", a.fates[id], nil)
}

func TestARequestThatARuleAnswersIsNeverShown(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	a.slow, a.rules["make"] = true, true
	id := a.ask("make", model.Beside)
	a.trace(model.Event{Kind: model.Waiting})
	a.wantRequests()
	a.wantRows("running")
	a.confirm(id)
	a.wait(time.Second)
	a.wantRows("running")
	same(t, "decisions", a.decisions(), []string{"allow by rule r1"})
	same(t, "what the row says was sent", a.row().Answer, nil)
}

func TestANewRuleAnswersOnlyWhatARuleMay(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	escalated, edit := asking("make", model.Beside), asking("make", model.Beside)
	escalated.Request.Escalated, edit.Request.Format = true, model.Diff
	plain, others := a.ask("make", model.Beside), []string{a.hook(escalated), a.hook(edit)}
	a.rules["make"] = true
	a.apply(RulesListed{})
	a.wantHook(plain, "allow")
	a.wantRequests(others...)
}

func TestASessionsRulesEndWithItsRun(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	first, _, _ := a.state.RuleQuery(a.ask("make", model.Beside))
	a = a.start("claude", "one", 11).prompt("go on")
	second, _, _ := a.state.RuleQuery(a.ask("make", model.Beside))
	same(t, "the resumed run began later", second.SessionBegan.After(first.SessionBegan), true)
	a.exit(a.origin.Place.Process)
	same(t, "sessions whose rules ended", a.endedRules, []string{a.key(), a.key()})
}

func TestARequestStaysAnswerableThroughARestart(t *testing.T) {
	for _, answerFirst := range []bool{false, true} {
		a := newStory(t).start("claude", "one", 10).prompt("go")
		asked := a.report(asking("make", model.Beside))
		a.apply(asked)
		id := asked.Request
		a.restart()
		if answerFirst {
			same(t, "error", a.answer(id, model.Allow), nil)
		}
		asked.Request = "another"
		a.apply(asked)
		if !answerFirst {
			a.wantRequests(id)
			same(t, "error", a.answer(id, model.Allow), nil)
		}
		a.wantHook(id, "allow")
		same(t, "decisions", a.decisions(), []string{"allow by the user"})
	}
}

func TestARequestWhoseHookStaysAwayWaitsInItsTerminal(t *testing.T) {
	s := newStory(t)
	a, b := s.start("claude", "one", 10).prompt("go"), s.start("codex", "two", 11).prompt("go")
	asked := a.report(asking("make", model.Beside))
	a.apply(asked)
	hidden := b.ask("make", model.Hiding)
	s.restart()
	refused(t, s.answer(hidden, model.Allow), "only in its terminal")
	same(t, "error", s.answer(asked.Request, model.Allow), nil)
	s.wait(reconnectWithin)
	refused(t, s.fates[asked.Request], "did not get the answer")
	refused(t, s.answer(asked.Request, model.Allow), "only in its terminal")
	s.wantRows("needsInput", "needsInput")

	a.apply(asked)
	s.wantHook(asked.Request, "held")
	same(t, "decisions", s.decisions(), nil)
}

func TestAHookThatAsksAgainDoesNotReopenWhatIsOver(t *testing.T) {
	for _, heardBefore := range []bool{false, true} {
		a := newStory(t).start("claude", "one", 10).prompt("go")
		a.rules["make"] = !heardBefore
		a.hook(model.Event{Kind: model.ToolStart, Tool: bash("make")})
		asked := a.report(asking("make", model.Beside))
		if heardBefore {
			a.apply(asked)
			a.restart()
		}
		a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")})
		a.apply(asked)
		a.wantRequests()
		a.wantHook(asked.Request, "no opinion")
	}
}

func TestAnAnsweredRequestDoesNotComeBackAfterALongOutage(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	a.hook(model.Event{Kind: model.ToolStart, Tool: bash("make")})
	asked := a.report(asking("make", model.Beside))
	a.apply(asked)
	a.restart()
	a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")})
	for range 100 {
		a.hook(model.Event{Kind: model.ToolStart, Tool: bash("ls")})
		a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("ls")})
	}
	a.apply(asked)
	a.wantRequests()
	a.wantHook(asked.Request, "no opinion")
}

func TestAReceiptFromAnEarlierRunEndsItsRequest(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	a.slow = true
	id := a.ask("make", model.Beside)
	same(t, "error", a.answer(id, model.Allow), nil)
	receipt := a.delivering[id]
	a.restart()
	a.apply(Delivered{Entry: receipt, Unlogged: true})
	a.apply(Delivered{Entry: receipt})
	a.wantRows("running")
	same(t, "decisions", a.decisions(), []string{"allow by the user"})
}

func TestOneDenialThatRefusesAllShowsEachAsDenied(t *testing.T) {
	a := newStory(t).start("opencode", "one", 10).prompt("go")
	var ids []string
	for _, subagent := range []string{"", "", "", "child"} {
		event := asking("make", model.Beside)
		event.Subagent, event.Request.DeniesAll = subagent, true
		ids = append(ids, a.hook(event))
	}
	same(t, "error", a.answer(ids[0], model.Allow), nil)
	a.wantRequests(ids[1:]...)
	same(t, "error", a.answer(ids[1], model.Deny), nil)
	a.wantRequests(ids[3])
	same(t, "decisions", a.decisions(), []string{"allow by the user", "deny by the user", "deny by the user"})
}

func TestAnUnattendedRun(t *testing.T) {
	for name, c := range map[string]struct {
		hold          model.Hold
		optedIn, rule bool
		want          string
	}{
		"is not held":                        {model.Beside, false, false, "no opinion"},
		"is not held where it hides":         {model.Hiding, false, false, "no opinion"},
		"is not answered by a rule":          {model.Beside, false, true, "no opinion"},
		"is held by the opt-in hold":         {model.Gate, false, false, "held"},
		"gets no rule at the opt-in hold":    {model.Gate, false, true, "held"},
		"is held if it opts in":              {model.Beside, true, false, "held"},
		"gets a rule's answer if it opts in": {model.Beside, true, true, "allow"},
	} {
		t.Run(name, func(t *testing.T) {
			a := newStory(t).start("claude", "one", 10).prompt("go")
			a.toggle("claude", Toggles{Gate: true})
			a.rules["make"] = c.rule
			asked := a.report(asking("make", c.hold))
			asked.Report.Event.Unattended, asked.Report.OptedIn = true, c.optedIn
			a.apply(asked)
			a.focus(wire.Here)
			a.wantHook(asked.Request, c.want)
			same(t, "unattended", a.row().Unattended, true)
			// No prompt takes over from a hold, and a status file can't make one up.
			a.wait(a.settings.HoldLimit)
			a.trace(model.Event{Kind: model.Waiting})
			a.wait(time.Second)
			a.wantRows("running")
		})
	}
}

func TestAPromptThatComesLateIsStillHistory(t *testing.T) {
	a := newStory(t).start("claude", "one", 10)
	stale, afterEnd := a.report(model.Event{Kind: model.Prompt, Prompt: "first"}), a.report(model.Event{Kind: model.Prompt, Prompt: "second"})
	a.stop("done")
	a.apply(stale)
	a.hook(model.Event{Kind: model.SessionEnd})
	for _, late := range []Reported{stale, afterEnd, afterEnd} {
		a.apply(late)
	}
	a.wantRows()
	var prompts []string
	for _, entry := range a.log {
		if entry.Kind == history.Prompt {
			prompts = append(prompts, entry.Text)
		}
	}
	same(t, "prompts", prompts, []string{"first", "second"})
}

func TestAnApprovedCallsEndLeavesItsTwinsRequestOpen(t *testing.T) {
	for _, endsFirst := range []string{"a", "b"} {
		a := newStory(t).start("codex", "one", 10).prompt("go")
		event := func(kind model.Kind, id string) {
			tool := bash("make")
			tool.CallID = id
			a.hook(model.Event{Kind: kind, Tool: tool})
		}
		event(model.ToolStart, "a")
		event(model.ToolStart, "b")
		first, second := a.hook(asking("make", model.Hiding)), a.hook(asking("make", model.Hiding))
		same(t, "error", a.answer(first, model.Allow), nil)
		event(model.ToolEnd, endsFirst)
		a.wantHook(second, "held")
		a.focus(wire.Here)
		a.wantRequests(second)
		event(model.ToolEnd, map[string]string{"a": "b", "b": "a"}[endsFirst])
		a.wantRequests()
	}
}

func TestARowShowsAnApprovedCommandOnceItRuns(t *testing.T) {
	for choice, shown := range map[model.Choice]bool{model.Allow: false, model.Deny: true} {
		a := newStory(t).start("claude", "one", 10).prompt("go")
		id := a.ask("make", model.Beside)
		a.trace(model.Event{Kind: model.Waiting, Level: true})
		same(t, "error", a.answer(id, choice), nil)
		same(t, "the answer shows at first", a.row().Answer != nil, true)
		a.trace(model.Event{Kind: model.Working, Level: true})
		same(t, "the answer shows while the agent works", a.row().Answer != nil, shown)
	}
}

func TestAHooksDenialOfNoToolNamesItsEvent(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	sentBack := a.report(model.Event{Kind: model.Note})
	sentBack.Report.Hook, sentBack.Report.Decided = "Stop", model.Deny
	a.apply(sentBack)
	same(t, "what was denied", a.log[len(a.log)-1].Text, "Stop")
}
