package state

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
)

// serverAsks gives the id that the request has if it is a new one.
func (a *actor) serverAsks(ref string, event model.Event) string {
	a.t.Helper()
	a.wait(10 * time.Millisecond)
	a.ids++
	input := NewServerAsked(a.key(), ref, event, a.now.Tick, fmt.Sprint("q", a.ids))
	a.apply(input)
	return input.Request
}

// servedHook is a hook of a session whose server sends its requests too.
func (a *actor) servedHook(event model.Event, decided model.Choice) string {
	a.t.Helper()
	input := a.report(event)
	input.ServerAsks, input.Report.Decided = true, decided
	a.apply(input)
	return input.Request
}

func TestARequestThatHookAndServerReportIsOneWithNoTimeLimit(t *testing.T) {
	s := newStory(t)
	a := s.start("codex", "a", 10).prompt("Build")
	s.wantHook(a.servedHook(asking("make", model.Hiding), ""), "no opinion")
	id := a.serverAsks("1", asking("make", model.Beside))
	a.serverAsks("1", asking("make", model.Beside))
	a.focus(wire.Here)
	s.wait(time.Hour)
	// None of these shows that the request is over, while the server has not said so.
	a.run(bash("make"), model.Passed)
	a.prompt("And then")
	s.wantRequests(id)
	s.apply(Answered{Request: id, Decision: model.Decision{Choice: model.Allow}, By: "the user"})
	s.apply(ServerResolved{a.key(), "1"})
	s.wantHook(id, "allow")
	s.wantRows("running")
	same(t, "decisions", s.decisions(), []string{"allow by the user"})
	same(t, "the answer in doubt", a.row().Answer, nil)
}

func TestRulesAndUsersHooksHoldWithAServer(t *testing.T) {
	s := newStory(t)
	s.rules["make"] = true
	a := s.start("codex", "a", 10).prompt("Build")
	a.servedHook(asking("rm -rf /", model.Hiding), model.Deny)
	s.wantHook(a.serverAsks("1", asking("make", model.Beside)), "allow")
	escalated := asking("make", model.Beside)
	escalated.Request.Escalated = true
	s.wantHook(a.serverAsks("2", escalated), "held")
	same(t, "decisions", s.decisions(), []string{"deny by a hook", "allow by rule r1"})

	a.hook(model.Event{Kind: model.Note, Unattended: true})
	s.wantHook(a.serverAsks("3", asking("make", model.Beside)), "no opinion")
}

func TestAServersRequestKeepsItsID(t *testing.T) {
	s := newStory(t)
	a := s.start("codex", "a", 10).prompt("Build")
	hooked, served := asking("make", model.Hiding), asking("make", model.Beside)
	hooked.Subagent, served.Subagent = "helper", "helper"
	id := a.servedHook(hooked, "")
	s.wantHook(id, "held")
	s.wait(3 * time.Minute)
	a.serverAsks("1", served)
	s.wantHook(id, "held")

	s.apply(AskerLeft{id, Disconnected})
	a.serverAsks("1", served)
	s.restart()
	s.wait(time.Minute)
	a.serverAsks("1", served)
	s.wantRequests(id)
	s.wantHook(id, "held")
	same(t, "decisions", s.decisions(), nil)
}

func TestARequestThatTheServerDoesNotRepeatWasAnsweredInTheTerminal(t *testing.T) {
	s := newStory(t)
	a := s.start("codex", "a", 10).prompt("Build")
	helpers := asking("make lint", model.Beside)
	helpers.Subagent = "helper"
	a.serverAsks("1", asking("make", model.Beside))
	docs, dist := a.serverAsks("2", asking("make docs", model.Beside)), a.serverAsks("3", asking("make dist", model.Beside))
	lint := a.serverAsks("4", helpers)
	s.restart()
	a.serverAsks("2", asking("make docs", model.Beside))
	a.serverAsks("3", asking("make dist", model.Beside))
	s.wait(2 * lag)
	s.wantRequests(docs, dist, lint) // A subagent's are repeated in their own time.
	a.hook(model.Event{Kind: model.ToolEnd, Tool: bash("make")})
	s.wait(time.Minute)
	s.wantHook(dist, "held")
	same(t, "decisions", s.decisions(), []string{"allow by " + byTerminal})
}

func TestSafetyAnIDNeverComesToMeanAnotherText(t *testing.T) {
	s := newStory(t)
	a := s.start("codex", "a", 10).prompt("Build")
	old := a.ask("make", model.NoHold)
	served := asking("make", model.Beside)
	served.Request.Text = "cd / && make"
	s.wantRequests(a.serverAsks("1", served))
	if s.answer(old, model.Allow) == nil {
		t.Error("the old request could still be allowed")
	}
}

func TestAnAnswerThatTheTerminalOvertakesFails(t *testing.T) {
	s := newStory(t)
	s.slow = true
	a := s.start("codex", "a", 10).prompt("Build")
	id := a.serverAsks("1", asking("make", model.Beside))
	s.apply(Answered{Request: id, Decision: model.Decision{Choice: model.Deny}, By: "the user"})
	s.apply(ServerResolved{a.key(), "1"})
	s.apply(AskerLeft{id, AnsweredInTerminal})
	s.wantRequests()
	if s.fates[id] == nil || a.row().Answer != nil {
		t.Errorf("the answer's fate is %v, and the row has %+v", s.fates[id], a.row().Answer)
	}
}

// Codex's /cd forks the session, and its process stays in the old folder.
func TestARowFollowsItsTerminalToAnotherFolder(t *testing.T) {
	s := newStory(t)
	clients := []Client{{Origin: Origin{Place: wire.Place{Process: proc.ID{PID: 10}, ID: "pane"}}, Dir: "/src/app", Typed: true}}
	open := func(id, dir, forkOf string) (rows []string) {
		s.wait(time.Minute)
		event := model.Event{Kind: model.Idle, Level: true, SessionID: id, Cwd: dir, ForkOf: forkOf}
		s.apply(Found{Agent: "codex", Event: event, Origin: Origin{Server: proc.ID{PID: 99}}, Tick: s.now.Tick})
		s.apply(Located{Session: wire.HashID("codex", id), Clients: clients, Prompted: true})
		for _, row := range s.state.Snapshot().Sessions {
			rows = append(rows, row.SessionID+" in "+row.TerminalID)
		}
		slices.Sort(rows)
		return rows
	}
	same(t, "at first", open("first", "/src/app", ""), []string{"first in pane"})
	same(t, "after /cd", open("fork", "/src/other", "first"), []string{"fork in pane"})
	same(t, "after /new", open("new", "/src/other", ""), []string{"new in pane"})
	same(t, "another's fork", open("other", "/src/third", "unknown"), []string{"new in pane", "other in "})

	// With no prompt yet there is nothing to fork, so only the first prompt tells where the new session is.
	moved := &actor{s, "codex", "moved", Origin{Server: proc.ID{PID: 99}}}
	moved.hook(model.Event{Kind: model.Prompt, Cwd: "/src/second", Began: s.now.Wall})
	s.apply(Located{Session: moved.key(), Clients: clients})
	same(t, "after /cd in a blank session", []any{s.state.Session(moved.key()).Place.ID, len(s.state.Snapshot().Sessions)}, []any{"pane", 2})
}

func TestATerminalLeavesItsSessionOnlyAsItsUserTypes(t *testing.T) {
	a := (&actor{newStory(t), "codex", "shown", Origin{Server: proc.ID{PID: 99}}}).prompt("go")
	client := Client{Origin: Origin{Place: wire.Place{Process: proc.ID{PID: 10}, ID: "pane"}}, Dir: "/src/app"}
	opens := func(justNow bool) bool { return len(a.state.Openers([]Client{client}, justNow)) == 1 }
	same(t, "one that shows nothing", opens(false), true)
	a.apply(Located{Session: a.key(), Clients: []Client{client}})
	same(t, "a session that a restarted server loads again", opens(true), false)
	client.Typed = true
	same(t, "a session loaded as its user typed, and one loaded earlier", []bool{opens(true), opens(false)}, []bool{true, false})
}

func TestADeclinedQuestionsToolEndsWithNoWarning(t *testing.T) {
	a := newStory(t).start("codex", "a", 10).prompt("Plan")
	tool := &model.Tool{Name: model.AskUser, CallID: "c1"}
	id := a.serverAsks("1", model.Event{Kind: model.Ask, Tool: tool, Request: &model.Request{
		Kind: model.Questions, Hold: model.Beside, Choices: []model.Choice{model.Allow, model.Deny},
	}})
	same(t, "error", a.answer(id, model.Deny), nil)
	a.hook(model.Event{Kind: model.ToolEnd, Tool: tool})
	same(t, "decisions", a.decisions(), []string{"deny by the user"})
	same(t, "the answer in doubt", a.row().Answer, nil)
}
