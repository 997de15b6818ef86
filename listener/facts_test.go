package listener

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/changes"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/repo/repotest"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

func hookIn(dir, event, more string) {
	hook(event, fmt.Sprintf(`{"session_id":"a","cwd":%q%s}`, dir, more))
}

func (a *app) waitFacts(what string, hold func(wire.Session) bool) wire.Session {
	a.t.Helper()
	eventually(a.t, what, func() bool { rows := a.Snapshot().Sessions; return len(rows) == 1 && hold(rows[0]) })
	return a.Snapshot().Sessions[0]
}

// diff also waits until git has done all that was due.
func (a *app) diff(id string) (string, error) {
	return a.Do(a.t.Context(), wire.Command{Verb: wire.Diff, Target: id})
}

func TestChangesOutlastARestartAndTheirSession(t *testing.T) {
	root, a := repotest.New(t), newApp(t)
	hookIn(root, "UserPromptSubmit", `,"prompt":"Fix it"`)
	id := a.waitFacts("the branch", func(s wire.Session) bool { return s.Repository == "shop" && s.Branch == "main" }).ID
	_, err := a.diff(id)
	must(t, err)
	a.stop()
	repotest.Write(t, root, "a.go", "package a\n\nvar one = 2\n")
	a = startApp(t)
	hookIn(root, "Stop", `,"last_assistant_message":"Fixed.\n\nAnything else?"`)
	row := a.waitFacts("the changes", func(s wire.Session) bool { return s.TurnChanges != nil })
	if *row.TurnChanges != (wire.ChangeCount{Files: 1, Added: 1, Removed: 1}) || row.Evidence.FilesChanged != 1 || !row.Asks {
		t.Errorf("the row has %+v and %+v", row.TurnChanges, row)
	}
	repotest.Git(t, root, "switch", "--create", "next")
	a.waitFacts("the new branch", func(s wire.Session) bool { return s.Branch == "next" })

	hookIn(root, "SessionEnd", "")
	a.waitRows("")
	must(t, os.RemoveAll(root))
	details, err := wire.DetailsOf(a.Do(t.Context(), wire.Command{Verb: wire.Show, Target: id[:4]}))
	must(t, err)
	if patch, err := a.diff(id); fmt.Sprint(details.Files) != "[{a.go 1 1}]" || !strings.Contains(patch, "\n+var one = 2\n") {
		t.Errorf("once it has ended, it has %+v and the patch %q, %v", details, patch, err)
	}
}

func TestABackgroundSubagentsChangesBelongToTheTurnThatStartedIt(t *testing.T) {
	root, a := repotest.New(t), newApp(t)
	hookIn(root, "UserPromptSubmit", `,"prompt":"Fix it"`)
	hookIn(root, "SubagentStart", `,"agent_id":"one"`)
	hookIn(root, "Stop", `,"background_tasks":[{"id":"one","type":"subagent","status":"running"}]`)
	id := a.waitFacts("the first count", func(s wire.Session) bool { return s.TurnChanges != nil && s.Background && s.Subagents == 1 }).ID
	_, err := a.diff(id)
	must(t, err)
	repotest.Write(t, root, "b.go", "package a\n")
	hookIn(root, "SubagentStop", `,"agent_id":"one"`)
	hookIn(root, "UserPromptSubmit", `,"prompt":"<task-notification>It has finished.</task-notification>"`)
	hookIn(root, "Stop", `,"last_assistant_message":"Fixed."`)
	row := a.waitFacts("the last count", func(s wire.Session) bool { return s.Summary == "Fixed." && s.TurnChanges != nil })
	if *row.TurnChanges != (wire.ChangeCount{Files: 1, Added: 1}) {
		t.Errorf("the turn changed %+v", row.TurnChanges)
	}
}

func TestACompactionIsNoTurnOfChanges(t *testing.T) {
	root, a := repotest.New(t), newApp(t)
	hookIn(root, "UserPromptSubmit", `,"prompt":"Fix it"`)
	id := a.waitFacts("the branch", func(s wire.Session) bool { return s.Branch == "main" }).ID
	_, err := a.diff(id)
	must(t, err)
	repotest.Write(t, root, "b.go", "package a\n")
	hookIn(root, "Stop", `,"last_assistant_message":"Fixed."`)
	a.waitFacts("the count", func(s wire.Session) bool { return s.TurnChanges != nil })
	hookIn(root, "PreCompact", `,"trigger":"manual"`)
	a.waitFacts("the compaction", func(s wire.Session) bool { return s.State == wire.Running })
	_, err = a.diff(id)
	must(t, err)
	repotest.Write(t, root, "mine.go", "package a\n")
	hookIn(root, "PostCompact", `,"trigger":"manual"`)
	a.waitFacts("its end", func(s wire.Session) bool { return s.State == wire.Finished })
	patch, err := a.Do(t.Context(), wire.Command{Verb: wire.Diff, Target: id, Text: wire.LastTurn})
	must(t, err)
	row, one := a.Snapshot().Sessions[0], &wire.ChangeCount{Files: 1, Added: 1}
	if !strings.Contains(patch, "b.go") || !cmp.Equal(row.TurnChanges, one) || !cmp.Equal(row.SessionChanges, one) {
		t.Errorf("the turn has %+v, the session %+v, and the patch is %q", row.TurnChanges, row.SessionChanges, patch)
	}
}

func TestAStuckGitHoldsUpNoEvent(t *testing.T) {
	root, bin := repotest.New(t), t.TempDir()
	sleep, err := exec.LookPath("sleep")
	must(t, err)
	repotest.Write(t, bin, "git", "#!/bin/sh\n: > "+bin+"/started\nexec "+sleep+" 600\n")
	must(t, os.Chmod(bin+"/git", 0o700))
	t.Setenv("PATH", bin)
	a := newApp(t)
	hookIn(root, "UserPromptSubmit", `,"prompt":"Fix it"`)
	eventually(t, "git to start", func() bool { _, err := os.Stat(bin + "/started"); return err == nil })
	for range 3 * maxPending {
		hookIn(root, "Stop", `,"last_assistant_message":"Done."`)
		hookIn(root, "UserPromptSubmit", `,"prompt":"More"`)
	}
	a.waitFacts("every turn", func(s wire.Session) bool { return s.Finishes == 3*maxPending && s.Branch == "main" })
	a.stop()
	if _, err := os.Stat(changes.Folder()); err == nil {
		t.Error("the events waited until git had timed out")
	}
}

func TestTheStatusLineTellsLimitsAndMakesNoRow(t *testing.T) {
	emptyHome(t)
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home.User(), ".claude-work"))
	const input = `{"session_id":"a","rate_limits":{"five_hour":{"used_percentage":42.5,"resets_at":1900000000},"seven_day":null}}`
	if out := hook("StatusLine", input); out != "" || len(wire.ReadSpool().Reports) > 0 {
		t.Errorf("with the app down, it printed %q or left an event", out)
	}
	a := startApp(t)
	hook("StatusLine", input)
	eventually(t, "a limit", func() bool { return len(a.Snapshot().Limits) == 1 })
	got := a.Snapshot().Limits[0]
	want := wire.Limit{Agent: "claude", Account: "~/.claude-work", Limit: model.Limit{WindowMinutes: 300, UsedPercent: 42.5, ResetsAt: time.Unix(1900000000, 0)}, At: got.At}
	if diff := cmp.Diff(want, got); diff != "" || got.At.IsZero() || a.rows() != "" {
		t.Errorf("with the rows %q: %s", a.rows(), diff)
	}
}

func storeFactsSample(t *testing.T, boot string) {
	emptyHome(t)
	for _, name := range []string{"memory.json", "sessions/3f9a0c11d2e4.json"} {
		data, err := os.ReadFile("testdata/v1-facts/" + name)
		must(t, err)
		must(t, home.Write(home.Path(name), bytes.ReplaceAll(data, []byte("THIS-BOOT"), []byte(boot))))
	}
}

// The samples must open in every later release: never change them.
func TestVersion1WithFactsOpens(t *testing.T) {
	storeFactsSample(t, proc.BootID())
	restored, problems := load()
	s := state.New(proc.BootID())
	_, err := s.Apply(now(), restored)
	must(t, err)
	snapshot := s.Snapshot()
	want := wire.Facts{
		Repository: "shop", Branch: "fix/cart", Model: "opus", Context: model.Context{Used: 5000, Window: 200000},
		Tasks: model.Tasks{Total: 1, Current: "Fix the cart"}, Subagents: 1, Asks: true, HasReply: true, Queued: &wire.Queued{Text: "Then the docs", AwaitsAnswer: true},
		TurnChanges: &wire.ChangeCount{Files: 1, Added: 2, Removed: 3}, SessionChanges: &wire.ChangeCount{Files: 4, Added: 5, Removed: 6},
	}
	if diff := cmp.Diff(want, snapshot.Sessions[0].Facts); diff != "" || len(problems) > 0 || snapshot.Limits[0].UsedPercent != 42.5 || len(snapshot.Problems) != 1 {
		t.Errorf("got %+v and %+v: %s", snapshot, problems, diff)
	}
}

func TestVersion1WithTitlesOpens(t *testing.T) {
	storeSamples(t, "v1-titles")
	restored, problems := load()
	if diff := cmp.Diff([]state.GivenTitle{{Session: "3f9a0c11d2e4", Title: "Tax work"}}, restored.Memory.Titles); diff != "" || len(problems) > 0 {
		t.Errorf("got the problems %+v: %s", problems, diff)
	}
}

func TestVersion1WithAnUnansweredQuestionOpens(t *testing.T) {
	storeSamples(t, "v1-unanswered")
	restored, problems := load()
	if len(problems) > 0 || !restored.Sessions[0].Requests[0].MayBeRefused {
		t.Fatalf("got %+v and the problems %+v", restored.Sessions, problems)
	}
	restored.Sessions[0].Requests = nil
	s := state.New(proc.BootID())
	_, err := s.Apply(now(), restored)
	must(t, err)
	if row := s.Snapshot().Sessions[0]; row.Unanswered != "Shall I push?" {
		t.Errorf("the row is %+v", row)
	}
}

func TestAPromptQueuedBeforeARebootIsReported(t *testing.T) {
	storeFactsSample(t, "an earlier boot")
	if problems := startApp(t).Snapshot().Problems; len(problems) != 2 || !strings.Contains(problems[1].Text, "Then the docs") {
		t.Errorf("the problems are %+v", problems)
	}
}
