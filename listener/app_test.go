package listener

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/hookcmd"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

const patience = 30 * time.Second

// app is a listener that a test runs.
type app struct {
	*Listener
	t    testing.TB
	stop func()
}

func emptyHome(t testing.TB) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv(home.Variable, "")
}

func newApp(t testing.TB) *app {
	emptyHome(t)
	return startApp(t)
}

// startApp has resume switched on for Claude Code.
func startApp(t testing.TB) *app {
	t.Helper()
	l, err := Listen(Config{})
	must(t, err)
	must(t, l.Apply(state.Settings{Agents: map[string]state.Toggles{"claude": {Resume: true}}, HoldLimit: time.Minute, BriefHold: time.Minute}))
	return serve(t, l)
}

// serve runs a listener until the test ends, and returns once it answers.
func serve(t testing.TB, l *Listener) *app {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = l.Serve(ctx) })
	a := &app{l, t, func() { cancel(); serving.Wait() }}
	t.Cleanup(a.stop)
	_, err := wire.Fetch()
	must(t, err)
	return a
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// rows is every row as "state title".
func (a *app) rows() string {
	var rows []string
	for _, row := range a.Snapshot().Sessions {
		rows = append(rows, strings.TrimSpace(string(row.State)+" "+row.Title))
	}
	return strings.Join(rows, ", ")
}

func (a *app) waitRows(want string) {
	a.t.Helper()
	defer func() {
		if a.t.Failed() {
			a.t.Logf("the rows are %q", a.rows())
		}
	}()
	eventually(a.t, "the rows "+want, func() bool { return a.rows() == want })
}

func (a *app) waitRequest() wire.Request {
	a.t.Helper()
	eventually(a.t, "a request", func() bool { return len(a.Snapshot().Requests) > 0 })
	return a.Snapshot().Requests[0]
}

// hookVariable has the test program act as Claude Code's hook for an event.
const hookVariable = "NODBAR_TEST_HOOK"

func TestMain(m *testing.M) {
	if event := os.Getenv(hookVariable); event != "" {
		os.Exit(hookcmd.Run("claude", event, os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// hook runs one of Claude Code's hooks, and gives its output. It is a process of its own, since a
// hook takes its parent for the agent, and would read "go test -p 4" as an unattended run.
func hook(event, payload string) string {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), hookVariable+"="+event)
	cmd.Stdin, cmd.Stderr = strings.NewReader(payload), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "the hook failed: " + err.Error()
	}
	return string(out)
}

// peer is a client that speaks in raw lines.
type peer struct {
	*net.UnixConn
	t     testing.TB
	lines *bufio.Reader
}

func dial(t testing.TB) *peer {
	t.Helper()
	path, err := home.Socket()
	must(t, err)
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(2*patience)))
	return &peer{conn, t, bufio.NewReader(conn)}
}

func (p *peer) send(line string) *peer {
	p.t.Helper()
	_, err := p.Write([]byte(line + "\n"))
	must(p.t, err)
	return p
}

func (p *peer) reply() (reply wire.Reply) {
	p.t.Helper()
	line, err := p.lines.ReadBytes('\n')
	must(p.t, err)
	must(p.t, json.Unmarshal(line, &reply))
	return reply
}

func (p *peer) wantRefusal(why string) {
	p.t.Helper()
	if reply := p.reply(); reply.OK || !strings.Contains(reply.Error, why) {
		p.t.Errorf("got %+v, want a refusal with %q", reply, why)
	}
}

// report is a hook's line, as if this process had run it.
func report(process proc.ID, event model.Event) wire.Report {
	event.SessionID, event.Cwd = "s1", "/src"
	return wire.Report{Agent: "claude", Session: wire.HashID("claude", "s1"), Tick: proc.Tick(), Event: event, Place: wire.Place{Process: process}}
}

func (p *peer) report(report wire.Report) *peer {
	line, err := json.Marshal(wire.Message{Method: wire.MethodReport, Report: &report})
	must(p.t, err)
	return p.send(string(line))
}

func asking() model.Event {
	request := model.Request{Kind: model.Permission, Hold: model.Beside, Text: "make", Format: model.Command, Choices: []model.Choice{model.Allow, model.Deny}}
	return model.Event{Kind: model.Ask, Request: &request}
}

// standIn is a process to be taken for an agent, and the way to kill it.
func standIn(t testing.TB) (proc.ID, func()) {
	cmd := exec.Command("sleep", "600")
	must(t, cmd.Start())
	kill := sync.OnceFunc(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	t.Cleanup(kill)
	info, err := proc.Get(cmd.Process.Pid)
	must(t, err)
	return info.ID, kill
}
