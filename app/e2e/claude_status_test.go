//go:build e2e

package e2e

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

// wantField waits until the only row has a field of that value, in JSON. "" is for a field that is left out.
func (s *sitting) wantField(name, value string) {
	s.w.T.Helper()
	s.w.Wait("the row's "+name+" to be "+value, func() bool {
		var status struct{ Sessions []map[string]json.RawMessage }
		err := json.Unmarshal([]byte(s.w.Nodbar("status", "--json")), &status)
		return err == nil && len(status.Sessions) == 1 && string(status.Sessions[0][name]) == value
	})
}

func (s *sitting) wantRecord(parts ...string) {
	s.w.T.Helper()
	s.w.Wait("one record with "+strings.Join(parts, " and "), func() bool {
		records := s.w.Read("~/.nodbar/records.json")
		for _, part := range parts {
			if !strings.Contains(records, part) {
				return false
			}
		}
		return strings.Count(records, `"sessionId"`) == 1
	})
}

func (s *sitting) wantDecision(text, result string) {
	s.w.T.Helper()
	entry := regexp.MustCompile(regexp.QuoteMeta(text) + `.*"result":"` + result + `".*the terminal`)
	s.w.Wait("the history to have "+result+" for "+text, func() bool { return entry.MatchString(s.w.Read("~/.nodbar/history.jsonl")) })
}

func TestClaudeCodeGoesOnWithNoPromptHook(t *testing.T) {
	t.Parallel()
	s := &sitting{mainAgent: claudeCode, w: rig.New(t)}
	w := s.w
	w.Write("stop.sh", "#!/bin/sh\n[ -e refuse ] || exit 0\nrm refuse; echo 'Not yet' >&2; exit 2\n")
	w.Write(".claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./stop.sh"}]}]}}`)
	s.app, s.pane = w.Serve(), w.Start(rig.Claude)

	w.Step("a session from before setup is found, and followed", func() {
		gate := make(chan struct{})
		prompt := s.turn(model.Say("Found.").After(gate))
		w.Connect(rig.Claude)
		if row := s.row(rig.Session{State: "running", Title: prompt}); row.Place.TTY != s.pane.TTY {
			w.T.Errorf("the row is %+v", row)
		}
		close(gate)
		s.finished("success", "Found.")
	})
	w.Step("another tool's hook sends it back", func() {
		before, gate := s.row(rig.Session{}).Finishes, make(chan struct{})
		w.Write("refuse", "")
		s.turn(model.Say("Too soon."), model.Say("Really done.").After(gate))
		w.WaitModel(model.User, "Not yet")
		s.row(rig.Session{State: "running"})
		close(gate)
		if row := s.finished("success", "Really done."); row.Finishes != before+1 {
			w.T.Errorf("%d turns finished", row.Finishes-before)
		}
	})
	w.Step("a queued prompt and Esc", func() {
		gate := make(chan struct{})
		s.turn(model.Hang())
		s.row(rig.Session{State: "running"})
		w.Model.On("The queued one", model.Say("Dequeued.").After(gate))
		s.pane.Submit("The queued one")
		s.pressUntil("Escape", func() bool { return w.Model.Saw(model.User, "The queued one") })
		if row := w.Status().Sessions[0]; row.State != "running" {
			w.T.Errorf("the row is %+v", row)
		}
		close(gate)
		s.finished("success", "Dequeued.")
	})
	w.Step("a message typed as a request comes, and a Yes in the terminal", func() {
		gate := make(chan struct{})
		s.turn(s.ask("touch typed").After(gate), model.Say("Both done."))
		s.pane.Press("-l", "and more")
		s.pane.WaitText("and more")
		close(gate)
		id := s.request().ID
		s.pane.Press("Enter")
		w.Wait("the message to be heard", func() bool { return strings.Contains(w.Read("~/.nodbar/history.jsonl"), "and more") })
		if s.request().ID != id {
			w.T.Errorf("the request is another")
		}
		s.sayYes()
		s.finished("success", "Both done.")
		s.wantDecision("touch typed", "allow")
	})
	w.Step("a retry", func() {
		s.turn(model.Fail(429, "Slow down"))
		s.wantField("activity", `"retrying"`)
		s.pressUntil("Escape", func() bool { return !s.pane.Shows("esc to interrupt") })
		s.row(rig.Session{Outcome: "interrupted"})
		s.pane.Press("C-u")
	})
	w.Step("a dev server delays no turn", func() {
		w.Write("package.json", `{"scripts": {"dev": "sleep 1000"}}`)
		s.turn(model.Use("Bash", model.Args{"command": "npm run dev", "run_in_background": true}), model.Say("Serving."))
		w.Nodbar("allow", s.request().ID)
		if row := s.finished("success", "Serving."); !row.Unread {
			w.T.Errorf("the row is %+v", row)
		}
		s.wantField("tasksGoOn", "true")
	})
	w.Step("compaction", func() {
		before, gate := s.row(rig.Session{}), make(chan struct{})
		w.Model.OnErrand("keep the gist", model.Say("The gist.").After(gate))
		s.pane.Submit("/compact keep the gist")
		s.wantField("activity", `"compacting"`)
		close(gate)
		if row := s.finished("success", "Serving."); row.Finishes != before.Finishes {
			w.T.Errorf("the row is %+v", row)
		}
	})
}

func TestClaudeCodesBackgroundSessions(t *testing.T) {
	t.Parallel()
	s := sit(t, claudeCode)
	w := s.w
	w.Nodbar("prefs", "set", "agents.claude.resume", "true")
	w.Step("one row follows a conversation into the agents view, and back", func() {
		w.Tmux("rename-window", "-t", s.pane.ID, "billing")
		prompt := s.turn(model.Say("Before."))
		before := s.finished("success", "Before.")
		s.pane.Press("Left")
		s.pane.WaitText("describe a task")
		row := w.WaitStatus("the row to move", func(status rig.Status) bool {
			return len(status.Sessions) == 1 && status.Sessions[0].SessionID != before.SessionID
		}).Sessions[0]
		s.wantRecord(row.SessionID, `"billing"`, `"main"`)
		if why := refusalOf(w, "send", row.ID, "Not here"); !strings.Contains(why, "agents view") {
			w.T.Errorf("send says %q", why)
		}
		s.pressUntil("Escape", func() bool { return !s.pane.Shows("describe a task") })
		rig.Claude.Ready(s.pane)
		s.app.End(syscall.SIGTERM)
		s.app = w.Serve()
		w.Model.On("From nodbar", model.Say("After."))
		w.Nodbar("send", before.ID, "From nodbar")
		if row := s.finished("success", "After."); row.ID != before.ID || row.Place.TTY != s.pane.TTY || row.Title == "" {
			w.T.Errorf("the row of %q is %+v", prompt, row)
		}
	})
	w.Step("it outlives its terminal, and a jump attaches", func() {
		other := w.NewPane()
		s.pane.Close()
		s.wantField("detached", "true")
		row := s.row(rig.Session{})
		w.Nodbar("jump", row.ID)
		s.wantField("detached", "")
		s.pane = w.Pane(strings.TrimSpace(w.Tmux("display-message", "-p", "-t", "main:", "#{pane_id}")))
		if row := s.row(rig.Session{ID: row.ID}); row.Place.TTY != s.pane.TTY || s.pane.ID == other.ID {
			w.T.Errorf("the row is %+v, and the new pane %+v", row, s.pane)
		}
		w.Nodbar("dismiss", row.ID)
		w.WaitStatus("no row", func(status rig.Status) bool { return len(status.Sessions) == 0 })
	})
	w.Step("--bg, then attach", func() {
		w.Model.On("Out of sight", s.ask("touch unseen"), model.Say("Unseen."))
		job := regexp.MustCompile(`attach (\w+)`).FindStringSubmatch(w.Run("claude", "--bg", "Out of sight"))[1]
		w.Nodbar("allow", s.request().ID)
		if row := s.finished("success", "Unseen."); row.Unattended || !row.Unread {
			w.T.Errorf("the row is %+v", row)
		}
		s.pane = w.Start(rig.Claude, "attach", job)
		s.wantField("detached", "")
		w.Model.On("In sight", model.Say("Seen."))
		w.Nodbar("send", s.row(rig.Session{}).ID, "In sight")
		if row := s.finished("success", "Seen."); row.Place.TTY != s.pane.TTY {
			w.T.Errorf("the row is %+v", row)
		}
	})
}

// An editor drives it in this way. A Stop is held back until its status file says that it rests.
func TestATurnEndsUnderAnEditor(t *testing.T) {
	t.Parallel()
	s := &sitting{mainAgent: claudeCode, w: rig.New(t)}
	s.w.Connect(rig.Claude)
	s.w.Serve()
	s.w.Model.On("In the editor", model.Say("Edited."))
	editor := s.w.Command("sh", "-c", `{ echo '{"type":"user","message":{"role":"user","content":"In the editor"}}'; sleep 1000; } |
		CLAUDE_CODE_ENTRYPOINT=claude-vscode claude --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio`)
	if err := editor.Start(); err != nil {
		t.Fatal(err)
	}
	if row := s.row(rig.Session{State: "finished", Summary: "Edited."}); !row.Unread {
		t.Errorf("the row is %+v", row)
	}
}

func TestABatchRunIsAnnouncedOnlyIfItFails(t *testing.T) {
	t.Parallel()
	s := &sitting{mainAgent: claudeCode, w: rig.New(t)}
	w := s.w
	w.Connect(rig.Claude)
	w.Nodbar("prefs", "set", "agents.claude.resume", "true")
	s.alerts, s.app = collectAlerts(w), w.Serve()
	w.Model.On("The good batch", model.Say("Fine."))
	w.Model.On("The bad batch", model.Fail(429, "Slow down"))
	w.Setenv("CLAUDE_CODE_MAX_RETRIES", "0")
	w.Run("claude", "-p", "The good batch")
	if w.Command("claude", "-p", "The bad batch").Run() == nil {
		t.Fatal("the run did not fail")
	}
	s.row(rig.Session{Title: "The bad batch", Outcome: "failed"})
	w.Wait("an alert", func() bool { return len(s.alerts()) > 0 })
	if alerts, records := s.alerts(), w.Read("~/.nodbar/records.json"); len(alerts) != 1 || strings.Contains(records, "batch") {
		t.Errorf("the alerts are %q, and the records %s", alerts, records)
	}
}

func TestAnAgentInASandboxWithItsOwnPIDs(t *testing.T) {
	t.Parallel()
	sandbox := []string{"unshare", "--pid", "--fork", "--mount-proc"}
	if out, err := exec.Command(sandbox[0], append(sandbox[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("this machine allows no such sandbox: %s", out)
	}
	boxed := claudeCode
	boxed.Argv = append(sandbox, "sh", "-c", "claude; true")
	s := sit(t, boxed)
	s.turn(s.ask("touch boxed"), model.Say("Boxed."))
	s.w.Nodbar("allow", s.request().ID)
	if row := s.finished("success", "Boxed."); row.Place.TTY != s.pane.TTY {
		t.Errorf("the row is %+v", row)
	}
}

func TestAForegroundSubagentsRequestGoesOnceItsTerminalAllowsIt(t *testing.T) {
	t.Parallel()
	s := connected(t, claudeCode)
	s.w.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1")
	s.w.Write("long.sh", "until [ -e end ]; do sleep 0.1; done\n")
	s.pane = s.w.Start(rig.Claude)
	s.w.Model.On("The small part", s.ask("sh long.sh"), model.Say("The part is done."))
	s.turn(s.delegate("The small part"), model.Say("Delegated."))
	s.request()
	s.sayYes()
	s.row(rig.Session{State: "running"})
	s.w.Write("end", "")
	s.finished("success", "Delegated.")
	s.wantDecision("sh long.sh", "allow")
}
