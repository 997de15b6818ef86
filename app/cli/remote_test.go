package cli

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

// fleet is a running app, whose hosts are folders that it reaches through env as it would through docker exec.
type fleet struct {
	testing.TB
	dir    string
	latest atomic.Pointer[wire.Snapshot]
	hosts  []string
}

func newFleet(t testing.TB) *fleet {
	dir, err := os.MkdirTemp("/tmp", "nb") // a socket's path is limited
	if err != nil {
		t.Fatal(err)
	}
	f := &fleet{TB: t, dir: dir}
	f.latest.Store(&wire.Snapshot{})
	t.Setenv(home.Variable, filepath.Join(dir, "laptop", ".nodbar"))
	app := f.command("laptop", "serve", "--headless")
	if err := app.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = app.Process.Signal(os.Interrupt)
		_ = app.Wait()
		for _, host := range f.hosts {
			_ = f.command(host, "link", "stop").Run()
		}
		os.RemoveAll(dir)
	})
	f.until("the app", func(*wire.Snapshot) bool { _, err := wire.Fetch(); return err == nil })
	go func() {
		_ = wire.Watch(t.Context(), func(s *wire.Snapshot) error { f.latest.Store(s); return nil })
	}()
	return f
}

func (f *fleet) command(machine string, args ...string) *exec.Cmd {
	cmd := exec.Command("nodbar", args...)
	cmd.Env = []string{"HOME=" + filepath.Join(f.dir, machine), "PATH=" + os.Getenv("PATH")}
	return cmd
}

func (f *fleet) run(args ...string) string {
	f.Helper()
	out, err := f.command("laptop", args...).CombinedOutput()
	if err != nil {
		f.Fatalf("nodbar %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (f *fleet) add(host string, flags ...string) string {
	f.hosts = append(f.hosts, host)
	return f.run(slices.Concat([]string{"remote", "add", host}, flags, []string{"--", "env", "-i", "HOME=" + filepath.Join(f.dir, host), "PATH=/usr/bin:/bin"})...)
}

func (f *fleet) until(what string, holds func(*wire.Snapshot) bool) *wire.Snapshot {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if s := f.latest.Load(); holds(s) {
			return s
		}
	}
	f.Fatalf("waited in vain for %s; last saw %+v", what, f.latest.Load())
	return nil
}

// script is a script on a host, which says each line and then reads the reply.
type script struct {
	net.Conn
	replies *bufio.Reader
}

func (f *fleet) script(host string) script {
	conn, err := net.Dial("unix", filepath.Join(f.dir, host, ".nodbar", "hooks.sock"))
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { conn.Close() })
	return script{conn, bufio.NewReader(conn)}
}

func (s script) report(terminal int, detail string) {
	fmt.Fprintf(s, `{"terminalId": "t%d", "event": "running", "agent": "job", "toolDetail": %q}`+"\n", terminal, detail)
	_, _ = s.replies.ReadString('\n')
}

// approve has a script on a host ask, and gives the time from the answer on the laptop until the script has it.
func (f *fleet) approve(host string) time.Duration {
	s := f.script(host)
	defer s.Close()
	fmt.Fprintln(s, `{"method": "feed.push", "params": {"event": {"hook_event_name": "PermissionRequest", "_source": "job", "session_id": "1", "tool_name": "Bash", "tool_input": {"command": "make"}}}}`)
	request := f.until("the request", func(s *wire.Snapshot) bool { return len(s.Requests) == 1 }).Requests[0]
	began := time.Now()
	if _, err := wire.Do(wire.Command{Verb: wire.Answer, Target: request.ID, Decision: model.Decision{Choice: model.Allow}}); err != nil {
		f.Fatal(err)
	}
	if reply, err := s.replies.ReadString('\n'); !strings.Contains(reply, `"resolved"`) {
		f.Fatalf("the script was told %s, %v", reply, err)
	}
	took := time.Since(began)
	f.until("the request to end", func(s *wire.Snapshot) bool { return len(s.Requests) == 0 })
	return took
}

func showsDetail(detail string) func(*wire.Snapshot) bool {
	return func(s *wire.Snapshot) bool {
		return slices.ContainsFunc(s.Sessions, func(v wire.Session) bool { return v.ToolDetail == detail && v.OfflineSince.IsZero() })
	}
}

func TestALinkOverAnyPipe(t *testing.T) {
	f := newFleet(t)
	f.add("box", "--no-setup")
	f.script("box").report(1, "compiling")
	row := f.until("the row", showsDetail("compiling")).Sessions[0]
	if list := f.run("remote", "list"); row.Host != "box" || !strings.Contains(list, "up, 1 session,") {
		t.Errorf("the row is %+v, and the list %s", row, list)
	}
	f.approve("box")

	// An upgrade replaces the host's listener, which keeps its rows.
	program, err := os.ReadFile(filepath.Join(f.dir, "box", ".nodbar", "bin", "nodbar"))
	if err == nil {
		err = os.WriteFile(filepath.Join(f.dir, "nodbar"), append(program, 0), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	old := f.script("box")
	old.report(1, "linking")
	f.add("box", "--no-setup", "--from", f.dir)
	_ = old.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := old.replies.ReadByte(); os.IsTimeout(err) {
		t.Error("the old listener still runs")
	}
	f.script("box").report(2, "testing")
	if after, err := f.until("both rows", showsDetail("testing")).Session(row.ID); err != nil || after.ToolDetail != "linking" {
		t.Errorf("after an upgrade, the row is %+v, %v", after, err)
	}

	f.run("remote", "remove", "box")
	f.until("the rows to go", func(s *wire.Snapshot) bool { return len(s.Sessions) == 0 && len(s.Hosts) == 0 })
}

// BenchmarkTenHosts has ten listeners with twenty sessions each, where every
// session reports every two seconds. All of them share this machine.
func BenchmarkTenHosts(b *testing.B) {
	const hosts, sessions = 10, 20
	f := newFleet(b)
	for i := range hosts {
		f.add(fmt.Sprint("host", i), "--no-setup")
		go func(s script) {
			for n := 0; b.Context().Err() == nil; n++ {
				s.report(n%sessions, fmt.Sprint("step ", n))
				time.Sleep(2 * time.Second / sessions)
			}
		}(f.script(f.hosts[i]))
	}
	f.until("all rows", func(s *wire.Snapshot) bool { return len(s.Sessions) == hosts*sessions })
	measure := func(name string, once func(n int) time.Duration) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				times = append(times, once(len(times)))
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
	measure("event", func(n int) time.Duration {
		// A busy host sends on a beat. Without this wait, the figure would be the gap between two hosts' beats.
		time.Sleep(rand.N(2 * time.Second / sessions))
		s, began := f.script(f.hosts[n%hosts]), time.Now()
		defer s.Close()
		s.report(sessions, fmt.Sprint("probe ", n))
		f.until("the event", showsDetail(fmt.Sprint("probe ", n)))
		return time.Since(began)
	})
	measure("answer", func(n int) time.Duration { return f.approve(f.hosts[n%hosts]) })
	measure("status", func(int) time.Duration {
		began := time.Now()
		if _, err := wire.Fetch(); err != nil {
			b.Fatal(err)
		}
		return time.Since(began)
	})
}
