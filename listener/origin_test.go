package listener

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/listener/proc"
)

func TestABareServerIsSharedOnlyIfAClientStartedIt(t *testing.T) {
	codex, err := agents.Find("codex")
	must(t, err)
	script := filepath.Join(t.TempDir(), "codex")
	must(t, os.WriteFile(script, []byte(`if [ "$1" = app-server ]; then echo $$; read _; else sh "$0" app-server; fi; true`), 0o600))
	for want, args := range map[bool][]string{true: {script}, false: {script, "app-server"}} {
		cmd := exec.Command("sh", args...)
		in, err := cmd.StdinPipe()
		must(t, err)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		var pid int
		_, err = fmt.Fscan(out, &pid)
		must(t, err)
		argv, _ := proc.Args(pid)
		if got := shared(codex, pid, argv); got != want {
			t.Errorf("started by %q: got %v", args, got)
		}
		must(t, in.Close())
		must(t, cmd.Wait())
	}
}
