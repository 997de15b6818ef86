//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

// The archive is installed as the README says, and no other nodbar is on the PATH.
func TestTheReleaseArchiveDoesTheMainJob(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	bundle := exec.Command(rig.Bundler(), "-version", "1.2.3", "-out", w.Dir, "linux")
	bundle.Dir = rig.Repo()
	if out, err := bundle.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	w.Run("mkdir", "-p", w.Path("~/.local"))
	w.Run("tar", "-xzf", filepath.Join(w.Dir, "nodbar-1.2.3-linux-"+runtime.GOARCH+".tar.gz"), "-C", w.Path("~/.local"), "--strip-components", "1")
	w.Setenv("PATH", strings.Replace(strings.TrimSpace(w.Run("printenv", "PATH")), filepath.Dir(rig.Bin("nodbar")), w.Path("~/.local/bin"), 1))
	if got := w.Nodbar("--version"); got != "nodbar 1.2.3\n" {
		t.Fatalf("the version is %q", got)
	}

	s := &sitting{mainAgent: claudeCode, w: w}
	w.Configure(s.Agent)
	settings := w.Read("~/.claude/settings.json")
	w.StartApp()
	w.Nodbar("setup", s.Name)
	s.pane = w.Start(s.Agent)
	s.turn(s.ask("touch shipped"), model.Say("Shipped."))
	w.Nodbar("allow", s.request().ID)
	w.WaitFile("shipped")
	s.finished("success", "Shipped.")
	w.Nodbar("doctor", s.Name)

	w.Nodbar("uninstall")
	if got := w.Read("~/.claude/settings.json"); got != settings {
		t.Errorf("after uninstall the settings are:\n%s", got)
	}
}
