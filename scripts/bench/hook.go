package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/listener/wire"
)

const pythonHook = `import json, socket, sys
event = json.load(sys.stdin)
app = socket.socket(socket.AF_UNIX)
app.connect(sys.argv[1])
app.sendall(json.dumps({"terminalId": "python", "event": "running", "toolDetail": event["tool_name"]}).encode() + b"\n")
`

func hookTime(b *bench) {
	plain, busy := b.startApp(), b.startApp()
	for i := range 20 {
		event := []string{"PreToolUse", "PostToolUse", "Stop", "UserPromptSubmit"}[i%4]
		add := busy.command(filepath.Join(b.dir, "nodbar"), "hooks", "*", "add", event, "--global", "--id", fmt.Sprint("hook-", i),
			"--handler", "command", "--target", "exit 2")
		if i%4 < 2 {
			add.Args = append(add.Args, "--matcher", "Edit|Read")
		}
		check(add.Run())
	}
	// The interpreter itself, since a version manager's wrapper would flatter nodbar.
	python := strings.TrimSpace(string(must(exec.Command("python3", "-c", "import sys; print(sys.executable)").Output())))
	script := filepath.Join(b.dir, "hook.py")
	check(os.WriteFile(script, []byte(pythonHook), 0o600))
	payload := plain.payload("a", "PreToolUse", "go test ./...")
	installed := plain.installedCommand("PreToolUse")
	minimal := strings.ReplaceAll(installed, "nodbar-hook", "minimal")
	check(os.Link(filepath.Join(b.dir, "minimal"), filepath.Join(filepath.Dir(plain.hookPath()), "minimal")))
	times := medians(500,
		func() time.Duration { return plain.hook("a", "PreToolUse", "go test ./...") },
		func() time.Duration { return busy.hook("a", "PreToolUse", "go test ./...") },
		func() time.Duration { return plain.timed(payload, python, script, plain.socket()) },
		func() time.Duration { return plain.timed(payload, "sh", "-c", installed) },
		func() time.Duration { return plain.timed(payload, "sh", "-c", minimal) },
	)
	plain.wantRows(3)
	busy.wantRows(1)
	b.ratioRow("Status hook as installed, shell included, median", times[3], "minimal Go, started the same way", times[4], 1.5)
	faster := float64(times[2]) / float64(times[0])
	b.row("The hook's process alone, median", fmt.Sprintf("%s (%.1f× faster)", ms(times[0]), faster), ms(times[2])+", minimal Python", "at least 6× faster", faster >= 6)
	b.ratioRow("With 20 handlers that don't match", times[1], "no handlers", times[0], 1.1)
}

// installedCommand connects Claude Code, and gives the command that it would run for an event.
func (a *app) installedCommand(event string) string {
	check(os.Mkdir(filepath.Join(a.home, ".claude"), 0o700))
	check(a.command(filepath.Join(a.dir, "nodbar"), "setup", "claude").Run())
	settings := must(os.ReadFile(filepath.Join(a.home, ".claude", "settings.json")))
	return gjson.GetBytes(settings, "hooks."+event+".0.hooks.0.command").Str
}

// frozenApp runs hooks that block their agent. Codex shows its prompt only once its hook is back.
func frozenApp(b *bench) {
	a := b.startApp()
	awake := a.hook("a", "PreToolUse", "make")
	check(a.process.Signal(syscall.SIGSTOP))
	var longest time.Duration
	for range 20 {
		request := a.timed(a.payload("a", "PermissionRequest", "make"), a.hookPath(), "hooks", "codex", "handle", "PermissionRequest")
		longest = max(longest, a.hook("a", "PreToolUse", "make"), request)
	}
	b.row("Blocking hook with the app frozen, longest of 40", ms(longest), ms(awake)+", app awake", "at most 200 ms", longest <= 200*time.Millisecond)
}

// latency runs from before the hook's process starts until a client of the
// socket has a whole snapshot with its event.
func latency(b *bench) {
	const rounds = 1000
	measure := func(others int) func(n int) time.Duration {
		a := b.startApp()
		a.startSessions(others)
		conn, lines := a.send(wire.Message{Method: wire.MethodWatch})
		b.cleanUps = append(b.cleanUps, func() { conn.Close() })
		// A buffer that holds a whole snapshot keeps this program's own garbage collections out of the figure.
		lines = bufio.NewReaderSize(lines, 1<<20)
		return func(n int) time.Duration {
			time.Sleep(20 * time.Millisecond)
			mark, seen := fmt.Sprintf("echo %d.", n), make(chan time.Time)
			go func() {
				for line, err := lines.ReadSlice('\n'); err == nil && !bytes.Contains(line, []byte(mark)); {
					line, err = lines.ReadSlice('\n')
				}
				seen <- time.Now()
			}()
			began := time.Now()
			a.hook("a", "PreToolUse", mark)
			took := (<-seen).Sub(began)
			if n == rounds-1 {
				a.wantRows(others + 1)
			}
			return took
		}
	}
	one, many := measure(0), measure(199)
	var withOne, withMany []time.Duration
	for n := range rounds {
		withOne, withMany = append(withOne, one(n)), append(withMany, many(n))
	}
	// The p99 with one session shows how much of the figure is the machine's own noise.
	baseline := "median with one, whose p99 is " + ms(percentile(withOne, 99))
	b.ratioRow("Hook start to new snapshot, 200 sessions, p99", percentile(withMany, 99), baseline, percentile(withOne, 50), 3)
}

func largeTranscript(b *bench) {
	line := `{"type":"assistant","timestamp":"2026-01-01T00:00:00Z","message":{"content":[{"type":"text","text":"` + strings.Repeat("word ", 180) + `"}]}}` + "\n"
	megabyte := []byte(strings.Repeat(line, 1e6/len(line)+1))
	session := func(megabytes int) (*app, func() time.Duration) {
		a := b.startApp()
		file := must(os.Create(a.transcript("a")))
		b.cleanUps = append(b.cleanUps, func() { file.Close(); os.Remove(file.Name()) })
		for range megabytes {
			must(file.Write(megabyte))
		}
		check(file.Sync())
		return a, func() time.Duration {
			must(file.WriteString(line))
			return a.hook("a", "UserPromptSubmit", "") + a.hook("a", "Stop", "")
		}
	}
	small, smallTurn := session(1)
	large, largeTurn := session(1000)
	times := medians(200, smallTurn, largeTurn)
	b.ratioRow("1 GB transcript: a turn's two hooks, median", times[1], "1 MB", times[0], 1.2)
	peak, base := large.usage().peak, small.usage().peak
	ratio := float64(peak) / float64(base)
	b.row("1 GB transcript: the app's peak memory", fmt.Sprintf("%s (%.2f×)", mb(peak), ratio), mb(base)+", 1 MB", "at most 1.2×", ratio <= 1.2)
}
