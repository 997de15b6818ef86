//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nodbar/nodbar/app/desktop/linux/desktoptest"
	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

// A day with the app under a real panel and real notification daemons, by the
// pointer alone. With NODBAR_SHOTS set to a folder, it leaves screenshots there.
// It runs alone, since a busy desktop drops clicks.
func TestOnALinuxDesktop(t *testing.T) {
	desk := desktoptest.Start(t)
	desk.StartX()
	desk.StartPanel()
	stopNotifyd := desk.StartNotifyd()
	w := rig.New(t)
	for _, variable := range desk.Env {
		name, value, _ := strings.Cut(variable, "=")
		w.Setenv(name, value)
	}
	w.Configure(rig.Claude)
	w.Configure(rig.Codex)
	// Of the suite's agents, the app is to find only these two.
	for _, program := range []string{"claude", "codex"} {
		w.Write("~/bin/"+program, "#!/bin/sh\nexec "+strings.TrimSpace(w.Run("which", program))+` "$@"`)
	}
	path := strings.TrimSpace(w.Run("printenv", "PATH"))
	_, system, _ := strings.Cut(path, "node_modules/.bin")
	w.Setenv("PATH", filepath.Dir(rig.Bin("nodbar"))+":"+w.Path("~/bin")+system)
	app := w.StartApp()
	w.Setenv("PATH", path)
	t.Cleanup(func() {
		if t.Failed() {
			desk.Shot("failure")
		}
	})

	t.Log("The first run offers to connect the agents.")
	desk.WaitRow("Connect Claude Code and Codex")
	desk.WaitWindow("xfce4-notifyd")
	desk.Shot("first-run")
	desk.ClickButton(0, 2)
	w.Wait("both to be connected", func() bool {
		return strings.Contains(w.Read("~/.claude/settings.json"), "nodbar") && strings.Contains(w.Read("~/.codex/hooks.json"), "nodbar")
	})
	desk.WaitRow("Start an agent")
	desk.Shot("connected")
	stopNotifyd()
	desk.WaitRow("No notification service")
	stopDunst := desk.StartDunst()
	desk.Wait("the problem to go", func() bool { return desktoptest.Index(desk.Menu(), "No notification service") < 0 })

	t.Log("A preference is changed in the menu.")
	desk.OpenMenu()
	desk.Choose("Preferences", "Claude Code", "Resume Sessions")
	w.Wait("the preference", func() bool { return w.Nodbar("prefs", "get", "agents.claude.resume") == "true\n" })
	desk.Wait("its check mark", func() bool { return desk.WaitRow("Preferences", "Claude Code", "Resume Sessions").Checked })

	bash := func(command, why string) model.Reply {
		return model.Use("Bash", model.Args{"command": command, "description": why})
	}
	root := w.Project
	startIn := func(project string, agent rig.Agent, args ...string) *rig.Pane {
		w.Project = filepath.Join(root, project)
		if err := os.Mkdir(w.Project, 0o700); err != nil {
			t.Fatal(err)
		}
		return w.Start(agent, args...)
	}

	t.Log("Allow on dunst's notification runs the command.")
	w.Model.On("Fix the rounding in the cart total",
		bash("touch allowed-by-notification", "Leave a mark"),
		bash("touch allowed-by-menu", "Leave another"),
		bash("touch denied\ntouch denied-too", "Leave a third"),
		bash("npm install decimal.js", "Add exact arithmetic"),
	)
	shop := startIn("shop", rig.Claude)
	shop.Submit("Fix the rounding in the cart total")
	w.WaitRequest("allowed-by-notification")
	place := desk.WaitWindow("Dunst")
	desk.Shot("dunst")
	if w.Exists("allowed-by-notification") {
		t.Fatal("the command ran before it was allowed")
	}
	desk.Click(place.Min.Add(place.Size().Div(2)))
	w.WaitFile("allowed-by-notification")

	t.Log("So does Allow in the menu.")
	desk.WaitRow("Waiting", "Allow “touch allowed-by-menu”")
	desk.OpenMenu()
	desk.Choose("Waiting", "Allow “touch allowed-by-menu”")
	w.WaitFile("allowed-by-menu")

	t.Log("Deny on a notification with buttons does not.")
	w.WaitRequest("denied")
	stopDunst()
	desk.WaitRow("No notification service")
	desk.StartNotifyd()
	desk.Wait("its buttons", func() bool {
		places := desk.Windows("xfce4-notifyd")
		return len(places) == 1 && places[0].Dy() > 110
	})
	desk.Shot("notifyd")
	desk.ClickButton(1, 2) // Review, Deny: two lines get no Allow
	w.WaitRequest("npm install")
	if w.Exists("denied") {
		t.Error("the denied command ran")
	}

	t.Log("Each session has its row.")
	w.Nodbar("prefs", "set", "alerts.minTurnSeconds", "600")
	w.Model.On("Add rate limits to the public API", model.Use("exec_command", model.Args{"cmd": "make integration-tests", "yield_time_ms": 30000}), model.Hang())
	w.Write("../site/Makefile", "deploy:\n\tsleep 2 && false\n")
	site := w.NewPane()
	site.Exec("cd", "../site")
	site.Exec("nodbar", "wrap", "--", "make", "deploy")
	desk.WaitRow("make deploy", "Failed")
	api := startIn("api", rig.Codex, "--dangerously-bypass-approvals-and-sandbox")
	w.Write("Makefile", "integration-tests:\n\tsleep 600\n")
	api.Submit("Add rate limits to the public API")
	blog := startIn("blog", rig.Claude, "--allowedTools", "Bash,Write")
	w.Write("Makefile", "test:\n\ttrue\n")
	w.Model.On("Add an RSS feed",
		model.Use("Write", model.Args{"file_path": w.Path("feed.xml"), "content": "<rss/>\n"}), bash("make test", "Run the tests"),
		model.Say("The feed is at **/feed.xml** and lists the last twenty posts."),
	)
	blog.Submit("Add an RSS feed")
	desk.WaitRow("Add rate limits", "Bash: make integration-tests")
	desk.WaitRow("The feed is at /feed.xml")
	desk.WaitRow("1 file changed, tests passed")
	if rows := desk.Menu(); !strings.Contains(rows[0].Label, "Claude Code · "+filepath.Base(root)+" · ") || !strings.Contains(rows[0].Label, "Waiting") {
		t.Errorf("the menu is %+v", rows)
	}
	desk.OpenMenu()
	desk.Shot("menu")

	t.Log("Review opens the inbox in a terminal.")
	desk.Choose("Fix the rounding", "Review…")
	w.Wait("the inbox", func() bool {
		for _, p := range w.Processes() {
			if len(p.Args) == 3 && p.Args[1] == "inbox" {
				return true
			}
		}
		return false
	})
	desk.Shot("review")

	t.Log("The first item of the row goes to its pane, and then its notification is not needed.")
	desk.WaitWindow("xfce4-notifyd")
	desk.OpenMenu()
	desk.Choose("Fix the rounding", "Go to Terminal")
	w.Wait("a terminal to show tmux", func() bool { return w.Tmux("list-clients") != "" })
	desk.Wait("the notification to go", func() bool { return len(desk.Windows("xfce4-notifyd")) == 0 })
	desk.Shot("jump")
	if shown := w.Tmux("list-clients", "-F", "#{pane_id}"); shown != shop.ID || len(w.Status().Requests) != 1 {
		t.Errorf("the terminal shows pane %q, want %s; the status is %+v", shown, shop.ID, w.Status())
	}

	app.End(syscall.SIGTERM)
	if w.Exists("~/.nodbar/hooks.sock") {
		t.Error("the app left its socket")
	}
}
