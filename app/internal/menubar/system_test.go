//go:build linux

package menubar

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/internal/action"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

// fakeSystem is the part of a screen that is neither menu nor alerts.
type fakeSystem struct {
	menusShown int
	played     []string
	// hasSetup gives it a setup window, and setup is what that shows.
	hasSetup bool
	setup    desktop.Setup
	// consent is for iTerm2, the only terminal that may be running.
	consent desktop.Consent
}

func (s *screen) ShowMenu()                       { s.with(func() { s.system.menusShown++ }) }
func (s *screen) UpdateSetup(setup desktop.Setup) { s.with(func() { s.system.setup = setup }) }
func (s *screen) Automation() desktop.Automation  { return s }

func (s *screen) OpenSetup(setup desktop.Setup) (err error) {
	s.with(func() {
		if s.system.setup = setup; !s.system.hasSetup {
			err = errors.ErrUnsupported
		}
	})
	return err
}

func (s *screen) Consent(app string) (consent desktop.Consent) {
	if app == "com.googlecode.iterm2" {
		s.with(func() { consent = s.system.consent })
	}
	return consent
}

// AskConsent is always refused.
func (s *screen) AskConsent(context.Context, string) desktop.Consent {
	s.with(func() { s.system.consent = desktop.Refused })
	s.on(desktop.Action{Verb: desktop.AbilitiesChanged})
	return desktop.Refused
}

func (s *screen) Property(context.Context, string, ...string) (string, error) {
	return "", errors.ErrUnsupported
}

func (s *screen) PlaySound(name string) {
	s.with(func() { s.system.played = append(s.system.played, name) })
}

func (s *screen) Sounds() desktop.Sounds {
	return desktop.Sounds{All: []string{"Basso", "Frog", "Glass", "Ping"}, Request: "Ping", Finish: "Glass", Failure: "Basso"}
}

// step waits for a step of the setup window whose title or detail has these words.
func (s *screen) step(words string) (found desktop.Step) {
	s.t.Helper()
	s.wait("a step with "+words, func() bool {
		for _, section := range s.system.setup.Sections {
			for _, found = range section.Steps {
				if strings.Contains(found.Title+" "+found.Detail, words) {
					return true
				}
			}
		}
		return false
	})
	return found
}

// standInForNodbar has the app run a script in place of its own commands.
func standInForNodbar(t *testing.T, script string) {
	path := filepath.Join(t.TempDir(), "nodbar")
	write(t, path, "#!/bin/sh\n"+script)
	executable = func() (string, error) { return path, nil }
	t.Cleanup(func() { executable = os.Executable })
}

func TestSetupConnectsTheShellsFolderAndTriesARequest(t *testing.T) {
	dir := emptyHome(t)
	t.Setenv("TERM", "")
	t.Setenv("SHELL", "/bin/sh")
	write(t, dir+"/.profile", "export CLAUDE_CONFIG_DIR=$HOME/work\n")
	s, _ := start(t)
	s.with(func() { s.system.hasSetup = true })
	s.on(desktop.Action{Verb: desktop.Reopened})
	s.on(s.step("hooks in ~/work").Buttons[0].Action)
	s.step("Connected.")
	_, err := os.Stat(dir + "/work/settings.json")
	must(t, err)

	for choice, outcome := range map[model.Choice]string{model.Allow: "You allowed it", model.Deny: "You denied it"} {
		s.on(s.step("sample request").Buttons[0].Action)
		s.step("It is waiting")
		alert := s.alert("echo Hello")
		snapshot, err := wire.Fetch()
		must(t, err)
		if place := snapshot.Sessions[0].Place; place.Process.PID != 0 {
			t.Errorf("the sample has the place %+v, so it gets no alert while the user looks at that", place)
		}
		s.on(action.Answer(alert.ID, choice, "a test"))
		s.step(outcome)
		s.wait("the sample to leave no trace", func() bool { return len(s.alerts) == 0 && s.find("No Sessions").ID != "" })
	}
}

func TestEachKindOfAlertHasItsOwnSound(t *testing.T) {
	emptyHome(t)
	s, _ := start(t)
	want := func(body, sound string) {
		t.Helper()
		if alert := s.alert(body); alert.SoundName != sound || alert.Sound != (sound != "") {
			t.Errorf("%s has the sound %q (%v), want %q", body, alert.SoundName, alert.Sound, sound)
		}
	}
	s.choose("Preferences", "Sounds", "Finish", "Frog")
	s.wait("the sound to be played", func() bool { return slices.Equal(s.system.played, []string{"Frog"}) })
	push(t, "make one")
	want("make one", "Ping")
	report(t, wire.Status{TerminalID: "a", Event: wire.Finished, Summary: "All green"})
	want("All green", "Frog")
	report(t, wire.Status{TerminalID: "b", Event: wire.Finished, Outcome: model.Failed, Summary: "All red"})
	want("All red", "Basso")

	must(t, openPrefs(t).Set("alerts.requestSound", "None"))
	must(t, openPrefs(t).Set("alerts.failureSound", "Bassoon"))
	s.item("There is no sound named “Bassoon”")
	push(t, "make two")
	want("make two", "")
}

func TestTheSecondShortcutGoesToWhatHasWaitedLongest(t *testing.T) {
	emptyHome(t)
	s, _ := start(t)
	press := desktop.Action{Verb: desktop.NextPressed}
	s.on(press)
	s.wait("the menu, since nothing waits", func() bool { return s.system.menusShown == 1 })

	report(t, wire.Status{TerminalID: "a", Event: wire.Finished, Summary: "All green"})
	s.on(press)
	s.dialog("The terminal can’t be reached")

	push(t, "make one")
	oldest := s.alert("make one").ID
	push(t, "make two")
	s.alert("make two")
	s.on(press)
	s.wait("the oldest request", func() bool { return s.review.ID == oldest })
}

func TestTheMenuAsksForAutomationAndShowsARefusal(t *testing.T) {
	script, err := exec.LookPath("script")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	dir := emptyHome(t)
	t.Setenv("SHELL", "/bin/sh")
	must(t, os.Symlink(script, dir+"/iTerm2"))
	app := exec.CommandContext(t.Context(), dir+"/iTerm2", "-qc", "echo $$; exec /bin/cat", "/dev/null")
	_, err = app.StdinPipe()
	must(t, err)
	out, err := app.StdoutPipe()
	must(t, errors.Join(err, app.Start()))
	t.Cleanup(func() { _ = app.Wait() })
	var pid int
	_, err = fmt.Fscan(out, &pid)
	must(t, err)
	agent, err := proc.Get(pid)
	must(t, err)

	s, _ := start(t)
	s.with(func() { s.system.consent = desktop.NotAsked })
	_, err = wire.Call(wire.Message{Method: wire.MethodReport, Report: &wire.Report{
		Agent: "claude", Session: wire.HashID("claude", "a"), Tick: proc.Tick(), Place: wire.Place{Process: agent.ID},
		Event: model.Event{Kind: model.Stop, SessionID: "a"},
	}})
	must(t, err)
	s.choose("Allow Automation…")
	s.item("Automation was refused")
	s.with(func() { s.system.consent = desktop.Granted })
	s.on(desktop.Action{Verb: desktop.ScreenChanged})
	s.wait("the refusal to go", func() bool { return s.find("Automation").ID == "" && s.find("Allow Auto").ID == "" })
}

func TestAdviceStaysDismissed(t *testing.T) {
	emptyHome(t)
	advise := func(s *screen, texts ...string) {
		s.with(func() {
			for _, text := range texts {
				s.can.Problems = append(slices.Clone(s.can.Problems), problem.Problem{Text: text, Advice: true})
			}
		})
		s.on(desktop.Action{Verb: desktop.AbilitiesChanged})
	}
	s, stop := start(t)
	advise(s, "Banners vanish")
	s.choose("Dismiss")
	s.wait("the advice to go", func() bool { return s.find("Banners").ID == "" })
	stop()
	s, _ = start(t)
	advise(s, "Banners vanish", "Previews are hidden")
	s.item("Previews")
	s.wait("the dismissed advice to stay away", func() bool { return s.find("Banners").ID == "" })
}

func TestARemedyAndDoctorAreClicks(t *testing.T) {
	settings := filepath.Join(emptyHome(t), ".claude", "settings.json")
	connectClaude(t)
	write(t, settings, "{}")
	standInForNodbar(t, `[ "$1" = doctor ] || exec /bin/echo "ran $# words"
echo '{"checks": [{"ok": true}, {"agent": "claude", "ok": false, "detail": "not connected", "remedy": "run: nodbar setup claude"}]}'; exit 1`)
	s, _ := start(t)
	s.choose("Run “nodbar setup claude”")
	if body := s.dialog("nodbar setup claude").Body; body != "ran 2 words" {
		t.Errorf("it says %q", body)
	}
	s.choose("Help", "Run Doctor")
	if d := s.dialog("Doctor found 1 problem"); !strings.Contains(d.Body, "Claude Code: not connected") || d.Buttons[0].Action.Target != "setup claude" {
		t.Errorf("it shows %+v", d)
	}
	s.wait("the problem in the log", func() bool {
		log, _ := os.ReadFile(home.Log())
		return strings.Contains(string(log), "hooks were removed")
	})
}

func TestMorningIsTheNextEightOClock(t *testing.T) {
	for hour, day := range map[int]int{1: 5, 8: 6, 23: 6} {
		if got := nextMorning(time.Date(2026, 1, 5, hour, 0, 0, 0, time.UTC)); !got.Equal(time.Date(2026, 1, day, 8, 0, 0, 0, time.UTC)) {
			t.Errorf("at %d:00 it is %v", hour, got)
		}
	}
}
