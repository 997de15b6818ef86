// On macOS the preferences and the login item are the user's own, whatever HOME says.

//go:build linux

package menubar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/internal/login"
	"github.com/nodbar/nodbar/listener"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs"
	"github.com/nodbar/nodbar/prefs/problem"
)

func wantResult(t *testing.T, result func() string, want string) {
	t.Helper()
	if got := result(); !strings.Contains(got, want) {
		t.Errorf("the script got %s, want %s", got, want)
	}
}

func openPrefs(t *testing.T) *prefs.Store {
	store, err := prefs.Open(agents.Names())
	must(t, err)
	return store
}

func TestAClickAnswersOnlyItsOwnRequest(t *testing.T) {
	emptyHome(t)
	s, stop := start(t)
	first := push(t, "make one")
	one := s.alert("make one")
	second := push(t, "make two")
	two := s.alert("make two")

	s.on(two.Buttons[0].Action)
	wantResult(t, second, `"mode":"once"`)
	s.wait("its alert alone to go", func() bool { return len(s.alerts) == 1 && s.alerts[one.ID].ID != "" })

	// Neither a second click, nor one after a restart, reaches a request with the same text.
	push(t, "make two")
	again := s.alert("make two")
	s.on(two.Buttons[0].Action)
	s.dialog("That request has already ended")
	s.on(one.Buttons[1].Action)
	wantResult(t, first, `"mode":"deny"`)
	stop()
	s, _ = start(t)
	third := push(t, "make two")
	s.item("Allow “make two”")
	s.on(again.Buttons[0].Action)
	s.dialog("That request has already ended")
	s.choose("Deny")
	wantResult(t, third, `"mode":"deny"`)
}

func TestARuleIsMadeAndRevokedInTheMenu(t *testing.T) {
	emptyHome(t)
	s, _ := start(t)
	result := push(t, "go test ./cart")
	s.on(s.item("Allow and Remember").Items[6].Action) // any "go test *", for an hour
	wantResult(t, result, `"mode":"once"`)
	wantResult(t, push(t, "go test ./shop"), `"mode":"once"`)
	s.choose("Rules", "Allow", "Revoke")
	s.wait("the rule to go", func() bool { return s.find("Rules").ID == "" })
	push(t, "go test ./blog")
	s.alert("go test ./blog")
}

func TestAFinishedSessionIsRenamedAndRead(t *testing.T) {
	emptyHome(t)
	s, _ := start(t)
	s.with(func() { s.can.Card = true })
	report(t, wire.Status{TerminalID: "t", Event: wire.Finished, Title: "Deploy", Summary: "All green"})
	alert := s.alert("All green")
	s.wait("the icon", func() bool { return s.menu.Icon == desktop.Finished && s.menu.Count == 1 })

	s.choose("Deploy", "Rename…")
	rename := s.dialog("Rename").Buttons[0].Action
	rename.Text = "Ship it"
	s.on(rename)
	s.choose("Ship it", "Reset Title")
	s.choose("Deploy", "Mark as Read")
	s.wait("it to be read", func() bool { return s.menu.Icon == desktop.Idle && s.menu.Count == 0 && s.alerts[alert.ID].ID == "" })
}

func TestPreferencesApplyAtOnceFromEitherSide(t *testing.T) {
	emptyHome(t)
	s, _ := start(t)
	store := openPrefs(t)
	s.choose("Preferences", "Claude Code", "Notify")
	s.wait("the check mark to go", func() bool { return !s.find("Preferences", "Claude Code", "Notify").Checked })
	if p, err := store.Load(); err != nil || p.Agent("claude").Notify {
		t.Errorf("stored %+v, %v", p, err)
	}

	must(t, store.Set("alerts.sound", "off"))
	must(t, store.Set("shortcut", "cmd+j"))
	s.wait("the changes", func() bool { return !s.find("Preferences", "Play Sounds").Checked && s.keys == "cmd+j" })
	push(t, "make")
	if s.alert("make").Sound {
		t.Error("the alert has a sound")
	}
	must(t, store.Set("shortcut", "nonsense"))
	s.item("The shortcut does not work")
}

func TestLaunchAtLoginShowsTheSystemsState(t *testing.T) {
	emptyHome(t)
	s, stop := start(t)
	checked := func(want bool) {
		t.Helper()
		s.wait("the check mark", func() bool { return s.find("Preferences", "Launch at Login").Checked == want })
	}
	s.choose("Preferences", "Launch at Login")
	checked(true)
	must(t, login.Set(false)) // as in the system's settings
	s.on(desktop.Action{Verb: desktop.MenuOpened})
	checked(false)

	stop()
	s, _ = start(t)
	store := openPrefs(t)
	s.wait("the preference to follow", func() bool { p, _ := store.Load(); return !p.LaunchAtLogin })
	checked(false)
	must(t, store.Set("launchAtLogin", "true"))
	checked(true)
}

func TestADamagedPreferencesFileIsReportedAndKept(t *testing.T) {
	emptyHome(t)
	path := openPrefs(t).Path()
	write(t, path, "<plist><dict><key>alerts")
	s, _ := start(t)
	s.wait("the problem", func() bool { return s.menu.Items[0].Icon == desktop.Failed })
	s.choose("Preferences", "Play Sounds")
	if body := s.dialog("The preference was not changed").Body; !strings.Contains(body, "app.nodbar.plist") {
		t.Errorf("it says %q", body)
	}
	if data, _ := os.ReadFile(path); string(data) != "<plist><dict><key>alerts" {
		t.Errorf("the file became %q", data)
	}
	s.wait("one line of the log to name it", func() bool { return strings.Count(s.log.String(), "nodbar: ") == 1 })
	must(t, os.Remove(path))
	s.wait("the problem to go", func() bool { return s.menu.Items[0].Icon != desktop.Failed })
}

func TestTheFirstRunOffersToConnect(t *testing.T) {
	settings := filepath.Join(emptyHome(t), ".claude", "settings.json")
	s, stop := start(t)
	offer := s.dialog("Connect ")
	if _, err := os.Stat(settings); err == nil {
		t.Error("it connected unasked")
	}
	// Agents that are installed outside the test's home may be on offer too.
	connect := offer.Buttons[0].Action
	connect.Target = "claude"
	s.on(connect)
	s.dialog("Connected Claude Code")
	s.wait("the check mark", func() bool { return s.find("Agents", "Claude Code").Checked })
	s.choose("Agents", "Claude Code")
	s.dialog("Disconnected Claude Code")
	s.wait("the settings to go", func() bool { _, err := os.Stat(settings); return err != nil })

	stop()
	s, _ = start(t)
	s.item("Connect Claude Code")
	connect.Target = "nonesuch"
	s.on(connect)
	s.dialog("Not every agent was connected")
	s.wait("no second offer", func() bool { return len(s.dialogs) == 0 })
}

func TestAllowGoesWhenTheDesktopHidesText(t *testing.T) {
	emptyHome(t)
	s, _ := start(t)
	push(t, "make")
	id := s.alert("make").ID
	s.with(func() {
		s.can = desktop.Abilities{Problems: []problem.Problem{{Text: "Previews are hidden", URL: "settings:"}}}
	})
	s.on(desktop.Action{Verb: desktop.AbilitiesChanged})
	s.wait("the buttons to go", func() bool { return s.alerts[id].ID != "" && len(s.alerts[id].Buttons) == 0 })
	s.choose("Previews are hidden")
	s.dialog("The setting can’t be opened")
}

func TestOneInstanceRunsUntilQuit(t *testing.T) {
	emptyHome(t)
	s, stop := start(t)
	if err := Run(context.Background(), nil, io.Discard); !errors.Is(err, listener.ErrRunning) {
		t.Errorf("a second instance gave %v", err)
	}
	s.choose("Quit")
	<-s.ended
	stop()
	if _, err := wire.Fetch(); !errors.Is(err, wire.ErrDown) {
		t.Errorf("after Quit: %v", err)
	}
}

func TestResumeReplyAndLaunchReachARealPane(t *testing.T) {
	tmux, err := exec.LookPath("tmux")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	dir := emptyHome(t)
	for name, value := range map[string]string{"PATH": dir + "/bin:/usr/bin:/bin", "TMUX_TMPDIR": dir, "SHELL": "/bin/sh", "SSH_CONNECTION": "tests", "DISPLAY": "", "WAYLAND_DISPLAY": ""} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() { _ = exec.Command(tmux, "-S", dir+"/tmux", "kill-server").Run() })
	must(t, os.Symlink(tmux, dir+"/bin/tmux"))
	write(t, dir+"/.profile", "PATH=~/bin:$PATH\n")
	write(t, dir+"/bin/claude", `#!/bin/sh
[ "$1" = --version ] && exec echo 2.1.328
stty -icanon
echo $$ >~/pid
echo "started in ${PWD##*/} with [$*]" >>~/log
# Text is typed only at a prompt: a mark between two rules, with the cursor after it.
printf '\033[H\033[2J────\n> \n────\033[2;3H'
while read -r line; do echo "typed $line" >>~/log; done
`)
	write(t, dir+"/shop/file", "")
	id := "old" + filepath.Base(dir)
	key := wire.HashID("claude", id)
	write(t, dir+"/.nodbar/records.json", fmt.Sprintf(`{"version":1,"records":[{"id":%q,"agent":"claude","sessionId":%q,"title":"Mend the cart","dir":%q,
		"place":{"kind":"tmux","vars":{"TMUX":%q}}}]}`, key, id, dir+"/shop", dir+"/tmux,1,0"))
	write(t, dir+"/.nodbar/memory.json", fmt.Sprintf(`{"version":1,"recent":[{"agent":"claude","dir":%q}]}`, dir+"/shop"))
	// An agent that is not connected would be started through this program's "run".
	connectClaude(t)
	must(t, openPrefs(t).Set("agents.claude.resume", "true"))
	must(t, openPrefs(t).Set("resumeAtLaunch", "true"))
	s, _ := start(t)
	logged := func(line string, times int) {
		t.Helper()
		s.wait(line, func() bool {
			log, _ := os.ReadFile(dir + "/log")
			return strings.Count(string(log), line+"\n") == times
		})
	}
	agent := func() proc.Info {
		text, _ := os.ReadFile(dir + "/pid")
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		info, err := proc.Get(pid)
		must(t, err)
		return info
	}
	resumed := "started in shop with [--resume " + id + "]"
	logged(resumed, 1)
	for i, item := range []string{"Mend the cart", "Resume All"} {
		ended := agent()
		must(t, syscall.Kill(ended.PID, syscall.SIGKILL))
		s.wait("the agent's shell to move on", func() bool {
			args, _ := proc.Args(ended.Parent)
			return !ended.Alive() && !slices.Contains(args, id)
		})
		s.choose("Resume", item)
		logged(resumed, i+2)
	}

	_, err = wire.Call(wire.Message{Method: wire.MethodReport, Report: &wire.Report{
		Agent: "claude", Session: key, Tick: proc.Tick(), Place: wire.Place{Process: agent().ID},
		Event: model.Event{Kind: model.Stop, SessionID: id, Summary: "The cart adds up."},
	}})
	must(t, err)
	reply := s.alert("The cart adds up.").Buttons[0].Action
	reply.Text = "now $(ship) it"
	s.on(reply)
	logged("typed now $(ship) it", 1)

	s.choose("Launch", "Claude Code", "Home Folder")
	logged("started in "+filepath.Base(dir)+" with []", 1)

	s.item("Launch", "Claude Code", "shop")
	must(t, os.RemoveAll(dir+"/shop"))
	s.on(desktop.Action{Verb: desktop.MenuOpened})
	s.wait("the deleted folder to leave the menu", func() bool { return s.find("Launch", "Claude Code", "shop").Title == "" })
}
