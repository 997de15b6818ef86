package hooks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/prefs/home"
)

// BenchmarkHookProcess runs the real hook with the app down: with no registry,
// and with 20 hooks that don't match. The cases take turns, so that load falls on all alike.
func BenchmarkHookProcess(b *testing.B) {
	program := filepath.Join(b.TempDir(), "nodbar-hook")
	build := exec.Command("go", "build", "-o", program, "../../app/nodbar-hook")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	type setting struct {
		name, home, payload string
		times               []time.Duration
	}
	var settings []*setting
	for _, name := range []string{"none", "global", "project"} {
		u := newUser(b)
		u.must(home.Prepare())
		file, wanted := map[string]File{"global": Global(), "project": Project(u.project)}[name]
		for i := 0; wanted && i < 20; i++ {
			matcher := []string{"Edit|Read", "mcp__files__.*"}[i%2]
			u.add(file, Registration{HookType: "PreToolUse", Matcher: matcher, Handler: HandlerCommand, Target: fmt.Sprint("check ", i)})
		}
		u.run("UserPromptSubmit")
		settings = append(settings, &setting{name: name, home: home.User(), payload: string(u.payload("claude", "PreToolUse", bash("ls")).Raw)})
	}
	for b.Loop() {
		for _, s := range settings {
			cmd := exec.Command(program, "hooks", "claude", "handle", "PreToolUse")
			cmd.Env, cmd.Stdin = []string{"HOME=" + s.home}, strings.NewReader(s.payload)
			if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
				b.Fatalf("%v\n%s", err, out)
			}
			s.times = append(s.times, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	for _, s := range settings {
		slices.Sort(s.times)
		b.ReportMetric(float64(s.times[len(s.times)/2].Microseconds()), s.name+"-cpu-µs")
	}
}
