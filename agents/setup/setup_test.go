package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/prefs/home"
)

// Codex's trust is a hash of this text, and setup knows its own entries by it.
func TestCommandNeverChanges(t *testing.T) {
	for _, c := range []struct{ agent, event, nodbarHome, want string }{
		{"codex", "Stop", "", `~/.nodbar/bin/nodbar-hook hooks codex handle Stop 2>/dev/null || true`},
		{"codex", "Stop", "/it's $(x)", `'/it'\''s $(x)/bin/nodbar-hook' hooks codex handle Stop 2>/dev/null || true`},
		{"hermes", "pre_llm_call", "", `sh -c '~/.nodbar/bin/nodbar-hook hooks hermes handle pre_llm_call 2>/dev/null || true'`},
	} {
		m := newMachine(t, c.agent)
		t.Setenv(home.Variable, c.nodbarHome)
		if got := m.command(c.event); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestSeveralHomes(t *testing.T) {
	eachFormat(t, func(m *machine, f format) {
		work, third := *m, *m
		work.home, third.home = filepath.Join(home.User(), "work account"), filepath.Join(home.User(), "a", "b")
		work.write(f.file, f.text)
		m.connect()
		m.Setenv(m.agent.Home.Variable, work.home)
		m.connect()
		m.Setenv(m.agent.Home.Variable, "")
		_, err := Connect(m.Context(), m.agent, Options{Home: "~/a/b"})
		must(m, err)
		m.wantCommands(f, "say done", m.command(f.event))
		work.wantCommands(f, "say done", m.command(f.event))
		findings := fmt.Sprint(Examine(m.Context(), m.agent))
		for _, dir := range []string{m.home, work.home, third.home} {
			m.wantText("the findings", findings, "connected in "+home.Tilde(dir))
		}

		_, err = Disconnect(m.agent, Options{Home: work.home})
		must(m, err)
		work.want(f.file, f.text)
		m.wantCommands(f, "say done", m.command(f.event))

		m.disconnect()
		m.want(f.file, f.text)
		m.wantGone(filepath.Dir(third.home))
	})
}

// Two accounts often share one settings file.
func TestHomesThatShareAFile(t *testing.T) {
	eachFormat(t, func(m *machine, f format) {
		work := filepath.Join(home.User(), "work")
		must(m, os.Mkdir(work, 0o700))
		must(m, os.Symlink(m.path(f.file), filepath.Join(work, f.file)))
		m.connect()
		_, err := Connect(m.Context(), m.agent, Options{Home: work})
		must(m, err)
		m.wantCommands(f, "say done", m.command(f.event))
		m.disconnect()
		m.want(f.file, f.text)
	})
}

func TestADevelopmentBuildRunsBesideAnInstalledOne(t *testing.T) {
	eachFormat(t, func(m *machine, f format) {
		m.connect()
		installed, connected := m.command(f.event), m.read(f.file)
		m.Setenv(home.Variable, filepath.Join(home.User(), "dev"))
		m.connect()
		m.wantCommands(f, "say done", installed, m.command(f.event))
		m.disconnect()
		m.want(f.file, connected)
	})
}

func TestConnectEvent(t *testing.T) {
	m := newMachine(t, "claude")
	extra := model.Hook{Name: "Extra", Kind: model.Note, Optional: true, Since: "2.0.0"}
	m.setHooks(append(slices.Clone(m.agent.Hooks), extra))
	if results, err := ConnectEvent(t.Context(), m.agent, extra); results != nil || err != nil {
		t.Errorf("with no connection: %v, %v", results, err)
	}
	m.wantGone(m.home)

	m.install("1.0.0")
	m.connect()
	_, err := ConnectEvent(t.Context(), m.agent, extra)
	m.wantText("the error", fmt.Sprint(err), "only from version 2.0.0")

	m.install("2.0.0")
	if m.connect(); m.get("settings.json", "hooks.Extra").Exists() {
		t.Error("an optional event was connected unasked")
	}
	_, err = ConnectEvent(t.Context(), m.agent, extra)
	must(t, err)
	m.connect()
	m.wantText("the file", m.read("settings.json"), m.command("Extra"))
	m.disconnect()
	m.wantGone(m.home)
}

func TestRefreshRenewsTheHookProgram(t *testing.T) {
	m := newMachine(t, "claude")
	must(t, Refresh(t.Context()))
	m.wantGone(home.HookBinary())

	m.connect()
	write(t, home.HookBinary(), "an older release")
	m.wantText("the finding", ExamineProgram().Detail, "from another build")
	must(t, Refresh(t.Context()))
	if f := ExamineProgram(); !f.OK {
		t.Errorf("after a refresh: %+v", f)
	}

	// A link in its place is replaced, not written through.
	other := filepath.Join(home.User(), "other")
	write(t, other, "mine")
	must(t, os.Remove(home.HookBinary()))
	m.wantText("the problem", StatusOf(m.agent).Problem.Text, "which is missing")
	must(t, os.Symlink(other, home.HookBinary()))
	must(t, Refresh(t.Context()))
	if read(t, other) != "mine" || !ExamineProgram().OK {
		t.Error("the link was written through, or is still there")
	}
}

func TestTheKeeperRestoresTheProgramThoughTheRecordIsBack(t *testing.T) {
	m := newMachine(t, "claude")
	m.connect()
	keeper := NewKeeper()
	mendAfterRemoval := func() {
		must(t, os.RemoveAll(filepath.Dir(home.HookBinary())))
		_, err := keeper.Mend()
		must(t, err)
	}
	mendAfterRemoval()
	if f := ExamineProgram(); !f.OK {
		t.Errorf("while an agent is connected: %+v", f)
	}
	m.disconnect()
	mendAfterRemoval()
	m.wantGone(home.HookBinary())
}

func TestTheKeeperRestoresOnlyWhatIsStillConnected(t *testing.T) {
	m := newMachine(t, "claude")
	m.connect()
	keeper, recorded := NewKeeper(), read(t, recordPath())
	mendAfterRemoval := func() {
		must(t, os.RemoveAll(home.Dir()))
		_, err := keeper.Mend()
		must(t, err)
	}
	mendAfterRemoval()
	if got := read(t, recordPath()); got != recorded {
		t.Errorf("the record is %s, want %s", got, recorded)
	}
	m.disconnect()
	mendAfterRemoval()
	m.wantGone(recordPath())
	m.wantGone(home.HookBinary())
}

func TestARecordOfVersion1CanBeUndone(t *testing.T) {
	m := newMachine(t, "cursor")
	write(t, recordPath(), strings.ReplaceAll(read(t, "testdata/connections-v1.json"), "/Users/me", home.User()))
	m.write("hooks.json", read(t, "testdata/connected-v1.json"))
	if !StatusOf(m.agent).Connected {
		t.Error("it does not count as connected")
	}
	m.disconnect()
	m.want("hooks.json", "{ }\n")
	if info, _ := os.Stat(recordPath()); info.Mode() != 0o600 {
		t.Errorf("the record's mode is %v", info.Mode())
	}
}

func TestARecordThatCannotBeUsedIsKept(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2}`: "from a newer nodbar",
		`{"version": 1,`: "is damaged",
		``:               "is damaged",
		`{"version": 1, "connections": [{"home": "/x", "files": [{"path": "a", "entries": [{"value": 1}]}]}]}`:    "is damaged",
		`{"version": 1, "connections": [{"home": "/x", "files": [{"path": "a", "entries": [{"path": ["a"]}]}]}]}`: "is damaged",
	} {
		m := newMachine(t, "claude")
		write(t, recordPath(), text)
		_, err := Connect(t.Context(), m.agent, Options{})
		m.wantText("the error", fmt.Sprint(err), want)
		m.wantText("the problem", StatusOf(m.agent).Problem.Text, want)
		if read(t, recordPath()) != text {
			t.Errorf("%#q was overwritten", text)
		}
	}
}

// An app that starts at login has a bare PATH.
func TestAgentsAreFoundOffThePath(t *testing.T) {
	m := newMachine(t, "claude")
	if StatusOf(m.agent).Installed {
		t.Error("it counts as installed on an empty machine")
	}
	for node, version := range map[string]string{"v9.0.0": "1.0.0", "v22.1.0": "2.1.5"} {
		path := filepath.Join(home.User(), ".nvm/versions/node", node, "bin/claude")
		write(t, path, "#!/bin/sh\necho "+version+"\n")
		must(t, os.Chmod(path, 0o700))
	}
	if got := m.connect().Version; got != "2.1.5" {
		t.Errorf("the version is %q, want that under the newest Node", got)
	}
}

func TestSettingsThatWouldSkipTheHooksAreReported(t *testing.T) {
	for _, c := range []struct{ agent, file, text, remedy string }{
		{"claude", "settings.json", bom + `{"disableAllHooks": false}`, ""},
		{"claude", "settings.json", `{"disableAllHooks": true}`, `delete "disableAllHooks"`},
		{"claude", "settings.json", `{"a": 1,}`, "take the comments and trailing commas out"},
		{"openclaw", "openclaw.json", `{"plugins": {"allow": ["nodbar"]}}`, ""},
		{"openclaw", "openclaw.json", `{"plugins": {"allow": ["mine"]}}`, `add "nodbar" to plugins.allow`},
		{"openclaw", "openclaw.json", `{"plugins": {"deny": ["nodbar"]}}`, "out of plugins.deny"},
		{"openclaw", "openclaw.json", `{"plugins": {"enabled": false}}`, "set plugins.enabled"},
	} {
		m := newMachine(t, c.agent)
		m.write(c.file, c.text)
		m.wantText("the notes", fmt.Sprint(m.connect().Notes), c.remedy)
		if got := StatusOf(m.agent).Problem.Remedy; !strings.Contains(got, c.remedy) || (got == "") != (c.remedy == "") {
			t.Errorf("for %s the remedy is %q, want %q", c.text, got, c.remedy)
		}
	}
}

func TestAFolderThatAForkSharesInstallsNeither(t *testing.T) {
	m := newMachine(t, "omp")
	t.Setenv(m.agent.Home.Variable, home.User())
	if StatusOf(m.agent).Installed {
		t.Error("Pi's folder made its fork count as installed")
	}
}
