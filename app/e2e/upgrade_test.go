//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
	"github.com/nodbar/nodbar/app/e2e/released"
)

// An upgrade is a user of the first release, with sessions at work, who installs this build.
type upgrade struct {
	sshPair
	// first is the folder of the first release's programs.
	first  string
	app    *rig.App
	alerts func() []string

	claude, codex, openCode, remote *upgraded
	// killed is the row of a session of which only its resume record is left.
	killed rig.Session
	// unconnected has agents' configs as they were before setup.
	unconnected map[string]string
}

// upgraded is a session that lives through the upgrade.
type upgraded struct {
	mainAgent
	w    *rig.World
	pane *rig.Pane
	// name is in its prompts, files and replies.
	name string
	row  rig.Session
}

var openCodeCLI = mainAgent{Agent: rig.OpenCode, question: openCode.asks, ask: openCode.command}

// It runs alone, since the first release takes any Codex on the machine for its own user's.
func TestAnUpgradeFromTheFirstRelease(t *testing.T) {
	u := &upgrade{first: rig.FirstRelease(), sshPair: newSSHPair(t)}
	u.install(u.first)
	u.laptop.UsePrograms(u.laptop.Path("~/.local/bin"))
	u.alerts = collectAlerts(u.laptop)

	u.step("the first release is set up", u.setUp)
	u.step("sessions work under it", u.work)
	u.step("the new build takes over", u.takeOver)
	u.step("open requests are answered", u.answerOpenRequests)
	u.step("sessions, rules and hooks go on", u.goOn)
	u.step("the old hook program and command line", u.useOldPrograms)
	u.step("an old record resumes", u.resume)
	u.step("the host is upgraded", u.upgradeHost)
	u.step("uninstall undoes the old setup", u.uninstall)
}

// step is a Step of both machines.
func (u *upgrade) step(name string, step func()) {
	u.laptop.Step(name, func() {
		story := u.host.T
		defer func() { u.host.T = story }()
		u.host.T = u.laptop.T
		step()
	})
}

// install replaces the programs as "make install" does, under the running app.
func (u *upgrade) install(from string) {
	u.laptop.Run("install", "-D", "-t", u.laptop.Path("~/.local/bin"), filepath.Join(from, "nodbar"), filepath.Join(from, "nodbar-hook"))
}

// old runs a command of the first release.
func (u *upgrade) old(args ...string) string {
	u.laptop.T.Helper()
	return u.laptop.Run(filepath.Join(u.first, "nodbar"), args...)
}

func (u *upgrade) setUp() {
	w := u.laptop
	u.host.Configure(rig.Claude)
	for _, agent := range []rig.Agent{rig.Claude, rig.Codex, rig.OpenCode} {
		w.Configure(agent)
	}
	u.unconnected = map[string]string{}
	for _, file := range []string{"~/.claude/settings.json", codexHooks, openCodePlugin} {
		u.unconnected[file] = w.Read(file)
	}
	w.Nodbar("setup", "claude", "codex", "opencode")
	for key, value := range map[string]string{
		"agents.claude.resume": "true", "agents.codex.resume": "true", "agents.pi.notify": "false",
		"hold.seconds": "600", "hold.unsureSeconds": "600", "alerts.sound": "false",
	} {
		w.Nodbar("prefs", "set", key, value)
	}
	w.Nodbar("hooks", "*", "add", "PreToolUse", "--no-connect", "--global", "--id", "guard", "--target", "guard", "--arg", "command:touch forbidden")
	w.Nodbar("hooks", "*", "add", "Stop", "--no-connect", "--id", "note", "--handler", "command", "--target", "touch stopped-$NODBAR_AGENT")
	u.app = w.Serve()
	w.Nodbar("rules", "add", "--command", "touch by-rule", "--for", "always")
	w.Nodbar("rules", "add", "--pattern", "mkdir *", "--for", "2d", "--yes")
	w.Nodbar("mute", "--project", w.Home)
	u.add("--no-setup") // which would ask every agent there for its version
	u.host.Run(u.host.Path("~/.nodbar/bin/nodbar"), "setup", "claude")
	u.waitList("nodbar " + released.Commit)
}

const (
	codexHooks     = "~/.codex/hooks.json"
	openCodePlugin = "~/.config/opencode/plugins/nodbar.js"
	hookProgram    = "~/.nodbar/bin/nodbar-hook"
)

// launch starts an agent and does not wait for it, so that several start side by side.
func launch(w *rig.World, agent mainAgent, name string, args ...string) *upgraded {
	s := &upgraded{mainAgent: agent, w: w, pane: w.NewPane(), name: name}
	s.pane.Exec(slices.Concat(agent.Argv, args)...)
	return s
}

func (s *upgraded) file(task string) string  { return s.name + "-" + task }
func (s *upgraded) reply(task string) string { return "Made " + s.file(task) + "." }

// begin starts a turn that asks to make the task's file.
func (s *upgraded) begin(task string) {
	s.turn("make "+s.file(task), s.ask("touch "+s.file(task)), model.Say(s.reply(task)))
}

func (s *upgraded) turn(prompt string, replies ...model.Reply) {
	s.w.Model.On(prompt, replies...)
	s.w.Wait(s.name+" to rest", func() bool { return !s.pane.Shows("esc to interrupt") })
	s.pane.Submit(prompt)
	s.w.WaitModel(model.User, prompt)
}

// request waits until the task's request can be answered on the laptop.
func (u *upgrade) request(s *upgraded, task string) (found rig.Request) {
	u.laptop.T.Helper()
	u.laptop.Wait("an answerable request for "+s.file(task), func() bool {
		found = u.laptop.WaitRequest(s.file(task))
		return found.Answerable
	})
	if s.w.Exists(s.file(task)) {
		u.laptop.T.Fatalf("%s was made before it was allowed", s.file(task))
	}
	return found
}

// finished waits until the session's row, the one that it has always had, tells of the task's end.
func (u *upgrade) finished(s *upgraded, task string) {
	u.laptop.T.Helper()
	s.row = u.laptop.WaitSession(rig.Session{
		ID: s.row.ID, SessionID: s.row.SessionID, TerminalID: s.row.TerminalID, State: "finished", Outcome: "success", Summary: s.reply(task),
	})
	if !s.w.Exists(s.file(task)) {
		u.laptop.T.Fatalf("%s was not made", s.file(task))
	}
}

// approve has each session do a task, which is allowed with this command line.
func (u *upgrade) approve(nodbar func(...string) string, task string, sessions ...*upgraded) {
	u.laptop.T.Helper()
	for _, s := range sessions {
		s.begin(task)
	}
	for _, s := range sessions {
		nodbar("allow", u.request(s, task).ID)
	}
	for _, s := range sessions {
		u.finished(s, task)
	}
}

func (u *upgrade) work() {
	w := u.laptop
	u.remote = launch(u.host, claudeCode, "remote")
	u.killed = firstTurn(w, w.Start(rig.Claude, "--model", "kept-model"), "remember the heron")
	w.Tmux("kill-server")
	w.WaitStatus("its row to go", func(s rig.Status) bool {
		return !slices.ContainsFunc(s.Sessions, func(row rig.Session) bool { return row.ID == u.killed.ID })
	})

	u.claude, u.codex, u.openCode = launch(w, claudeCode, "claude"), launch(w, codexCLI, "codex"), launch(w, openCodeCLI, "opencode")
	all := []*upgraded{u.claude, u.remote, u.codex, u.openCode}
	for _, s := range all {
		s.Ready(s.pane)
	}
	u.approve(w.Nodbar, "first", all...)

	u.claude.begin("by-session")
	w.Nodbar("rules", "add", u.request(u.claude, "by-session").ID, "--for", "session")
	u.finished(u.claude, "by-session")
	w.Nodbar("rename", u.claude.row.ID, "A locked title")
	w.Nodbar("mute", u.openCode.row.ID)
	w.Wait("the host's decision", func() bool { return strings.Contains(w.Nodbar("history", "--kind", "decision"), "remote-first") })
}

// A reader is a command of the first release that prints JSON.
type reader struct {
	command string
	// stored says that it tells of what is stored, so that its values must stay as well as its fields.
	stored bool
	// except is a field that rightly differs after the upgrade.
	except string
}

func readers(request string) []reader {
	return []reader{
		{command: "status --json", except: "requests[].hiding"}, // Codex's prompt is no longer hidden
		{command: "show " + request + " --json"},
		{command: "doctor claude --json"},
		{command: "remote list --json"},
		{command: "hooks claude discover --json"},
		{command: "hooks all list --json", stored: true},
		{command: "rules --json"},
		{command: "rules --json", stored: true, except: "text"}, // the rule in words
		{command: "prefs list --json", stored: true},
		{command: "resume --list --json", stored: true},
		{command: "history -n 0 --json", stored: true},
	}
}

func (u *upgrade) takeOver() {
	w := u.laptop
	// Three requests are open, and a turn will end while no app runs.
	for _, s := range []*upgraded{u.claude, u.codex, u.remote} {
		s.begin("open")
		u.request(s, "open")
	}
	gate := make(chan struct{})
	u.openCode.turn("think it over", model.Say("Said to the spool.").After(gate))
	w.WaitSession(rig.Session{ID: u.openCode.row.ID, State: "running"})
	readers, printed := readers(u.request(u.remote, "open").ID), map[string]string{}
	for _, reader := range readers {
		printed[reader.command] = w.Nodbar(strings.Fields(reader.command)...)
	}
	phone, trusted, plugin := w.Nodbar("phone"), w.Read(codexHooks), w.Read(openCodePlugin)

	u.install(filepath.Dir(rig.Bin("nodbar")))
	w.WaitRequest(u.claude.file("open")) // the new command line reads the old app
	if said := refusalOf(w, "doctor", "claude"); !strings.Contains(said, "the nodbar that is running is an earlier release") {
		w.T.Errorf("with the old app still running, doctor said:\n%s", said)
	}
	u.app.End(syscall.SIGTERM)
	close(gate)
	w.Wait("the old hook to spool the turn's end", func() bool {
		return strings.Contains(w.Read("~/.nodbar/spool/"+u.openCode.row.ID+".jsonl"), "Said to the spool.")
	})
	u.app = w.Serve()

	w.WaitSession(rig.Session{ID: u.openCode.row.ID, State: "finished", Summary: "Said to the spool."})
	w.WaitSession(rig.Session{ID: u.claude.row.ID, State: "needsInput", Title: "A locked title"})
	w.WaitSession(rig.Session{ID: u.codex.row.ID, State: "needsInput"})
	w.WaitSession(rig.Session{ID: u.remote.row.ID, State: "needsInput", Host: "box"})
	w.Wait("the app to renew the hook program and the plugin", func() bool {
		return w.Read(openCodePlugin) != plugin && w.Command("cmp", w.Path(hookProgram), rig.Bin("nodbar-hook")).Run() == nil
	})
	w.Nodbar("doctor", "codex", "opencode")
	if status := w.Nodbar("status", "--json"); len(w.Status().Sessions) != 4 || strings.Contains(status, `"problems"`) {
		w.T.Errorf("want four rows and no problem: %s", status)
	}
	if w.Nodbar("phone") != phone || w.Read(codexHooks) != trusted {
		w.T.Errorf("the phone's settings or Codex's hooks have changed:\n%s\n%s", w.Nodbar("phone"), w.Read(codexHooks))
	}
	for name, nodbar := range map[string]func(...string) string{"new": w.Nodbar, "old": u.old} {
		for _, reader := range readers {
			// An old doctor rightly finds that the hook program is not its own.
			if name == "old" && strings.HasPrefix(reader.command, "doctor") {
				continue
			}
			for _, loss := range jsonLosses(w.T, printed[reader.command], nodbar(strings.Fields(reader.command)...), reader.stored) {
				if reader.except == "" || !strings.Contains(loss, "."+reader.except+" ") {
					w.T.Errorf("%s, with the %s command line: %s", reader.command, name, loss)
				}
			}
		}
	}
}

func (u *upgrade) answerOpenRequests() {
	w := u.laptop
	// The old hook has gone with the old app. Codex's server and the host's listener still hold theirs.
	for _, s := range []*upgraded{u.codex, u.remote} {
		w.Nodbar("allow", u.request(s, "open").ID)
		u.finished(s, "open")
	}
	refusalOf(w, "allow", w.WaitRequest(u.claude.file("open")).ID)
	byHand := &sitting{mainAgent: claudeCode, w: w, pane: u.claude.pane}
	byHand.wantNoFile(u.claude.file("open"))
	byHand.sayYes()
	u.finished(u.claude, "open")
}

func (u *upgrade) goOn() {
	w := u.laptop
	alerts := len(u.alerts())
	w.Run("rm", "stopped-claude", "stopped-codex", "stopped-opencode")
	u.approve(w.Nodbar, "next", u.claude, u.codex, u.openCode, u.remote)
	for _, agent := range []string{"claude", "codex", "opencode"} {
		w.WaitFile("stopped-" + agent)
	}
	w.Wait("an alert on the phone", func() bool { return len(u.alerts()) > alerts })
	if said := refusalOf(w, "send", u.openCode.row.ID, "more"); !strings.Contains(said, "restart it") {
		w.T.Errorf("with the old plugin, send said: %s", said)
	}

	ask := u.claude.ask
	u.claude.turn("follow the rules",
		ask("touch by-rule"), ask("mkdir by-pattern"), ask("touch "+u.claude.file("by-session")), ask("touch forbidden"), model.Say("Followed."))
	w.WaitSession(rig.Session{ID: u.claude.row.ID, State: "finished", Summary: "Followed."})
	if !w.Exists("by-rule") || !w.Exists("by-pattern") || w.Exists("forbidden") || !w.Model.Saw(model.Result, "Blocked by the user's guard") {
		w.T.Error("the rules or the guard did not apply")
	}
}

func (u *upgrade) useOldPrograms() {
	w := u.laptop
	w.Run("install", filepath.Join(u.first, "nodbar-hook"), w.Path(hookProgram))
	// With no server, this Codex reads its hooks and their trust afresh, and asks through them.
	alone := launch(w, codexCLI, "alone", "--no-daemon")
	w.Wait("Codex to take a prompt", func() bool {
		if alone.pane.Shows("Trust all") {
			w.T.Fatal("Codex asks for trust again")
		}
		return alone.pane.Shows("mock default")
	})
	u.approve(u.old, "old", u.claude, u.codex, u.openCode, u.remote, alone)

	u.claude.turn("ask again", u.claude.ask("touch refused"), model.Say("Left it."))
	u.old("deny", w.WaitRequest("touch refused").ID, "--message", "Not that one")
	w.WaitModel(model.Result, "Not that one")
	u.old("rename", u.codex.row.ID, "From the old command")
	w.WaitSession(rig.Session{ID: u.codex.row.ID, Title: "From the old command"})
	u.old("rules", "add", "--command", "make from-old", "--for", "always")
	if rules := w.Nodbar("rules"); !strings.Contains(rules, "make from-old") || !strings.Contains(rules, "touch by-rule") {
		w.T.Errorf("the rules are:\n%s", rules)
	}
	u.old("wrap", "--title", "Wrapped", "--", "true")
	w.WaitSession(rig.Session{Title: "Wrapped", State: "finished"})
	w.Nodbar("setup", "claude") // puts the new hook program back
}

func (u *upgrade) resume() {
	w := u.laptop
	w.Nodbar("resume", u.killed.ID)
	panes := strings.Fields(w.Tmux("list-panes", "-a", "-F", "#{pane_id}"))
	pane := w.Pane(panes[len(panes)-1])
	pane.WaitText(u.killed.Summary)
	w.WaitSession(rig.Session{ID: u.killed.ID, SessionID: u.killed.SessionID})
	if started := fmt.Sprint(pane.Processes(), w.Tmux("display", "-p", "-t", pane.ID, "#{pane_start_command}")); !strings.Contains(started, "kept-model") {
		w.T.Errorf("it was resumed without its flags: %s", started)
	}
}

func (u *upgrade) upgradeHost() {
	w := u.laptop
	u.add("--no-setup")
	version := strings.TrimSpace(w.Nodbar("--version"))
	u.waitList("up, 1 session, " + version)
	u.approve(w.Nodbar, "upgraded", u.remote)
	var history string
	w.Wait("the host's decisions, which come with its heartbeat", func() bool {
		history = w.Nodbar("history", "--kind", "decision", "-n", "0")
		return strings.Contains(history, "touch "+u.remote.file("upgraded"))
	})
	for _, task := range []string{"first", "open", "next", "old"} {
		if strings.Count(history, "touch "+u.remote.file(task)) != 1 {
			w.T.Errorf("the history should have %s once:\n%s", u.remote.file(task), history)
		}
	}
}

func (u *upgrade) uninstall() {
	w := u.laptop
	w.Nodbar("uninstall")
	for file, want := range u.unconnected {
		if got := w.Read(file); got != want {
			w.T.Errorf("%s is now:\n%s\nwant:\n%s", file, got, want)
		}
	}
}
