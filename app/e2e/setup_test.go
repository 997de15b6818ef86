//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

func TestRunReportsWithNoConfig(t *testing.T) {
	w := rig.New(t)
	w.Serve()
	claude := rig.Claude
	claude.Argv = []string{"nodbar", "run", "claude"}
	w.Configure(claude)
	before := w.Read("~/.claude/settings.json")

	w.Model.On("Make a file", model.Use("Bash", model.Args{"command": "touch made"}), model.Say("Made it."))
	w.Start(claude).Submit("Make a file")
	w.Nodbar("allow", w.WaitRequest("touch made").ID)
	w.WaitSession(rig.Session{Agent: "claude", State: "finished", Summary: "Made it."})
	if after := w.Read("~/.claude/settings.json"); !w.Exists("made") || after != before {
		t.Errorf("the command did not run, or the settings became:\n%s", after)
	}

	if out := w.Nodbar("run", "claude", "mcp", "list"); !strings.Contains(out, "No MCP servers") {
		t.Errorf("a subcommand printed: %s", out)
	}

	w.Model.On("Keep quiet", model.Say("Not a word."))
	w.Setenv("NODBAR_DISABLE", "1")
	quiet := w.Start(claude)
	quiet.Submit("Keep quiet")
	quiet.WaitText("Not a word.")
	if s := w.Status(); len(s.Sessions) != 1 {
		t.Errorf("a silenced process has a row: %+v", s.Sessions)
	}
}

func TestDoctorFollowsCodexTrust(t *testing.T) {
	w := rig.New(t)
	w.Serve()
	w.Configure(rig.Codex)
	// With a hook of the user's there, nodbar's go into config.toml too.
	w.Write("~/.codex/config.toml", w.Read("~/.codex/config.toml")+"\n[[hooks.Stop]]\nhooks = [{type = \"command\", command = \"touch mine\"}]\n")
	w.Connect(rig.Codex)
	if out, err := w.Command("nodbar", "doctor", "codex").Output(); err == nil || !strings.Contains(string(out), "Trust all and continue") {
		t.Errorf("before trust, doctor says (%v):\n%s", err, out)
	}
	w.Model.On("Say hello", model.Say("Hello."))
	w.Start(rig.Codex).Submit("Say hello")
	w.WaitSession(rig.Session{Agent: "codex", State: "finished", Summary: "Hello."})
	w.WaitFile("mine")
	if out := w.Nodbar("doctor", "codex"); !strings.Contains(out, "Codex trusts") || strings.Contains(out, "none yet") {
		t.Errorf("after a turn, doctor says:\n%s", out)
	}
	w.Nodbar("setup", "codex", "--remove")
	if config := w.Read("~/.codex/config.toml"); strings.Contains(config, "nodbar-hook") || !strings.Contains(config, "touch mine") || w.Exists("~/.codex/hooks.json") {
		t.Errorf("removal left:\n%s", config)
	}
}
