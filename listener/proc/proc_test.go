package proc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const patience = 30 * time.Second

// TestMain lets the test binary be the child: it prints its Tick and waits for the end of its input.
func TestMain(m *testing.M) {
	if os.Getenv("PROC_CHILD") == "" {
		os.Exit(m.Run())
	}
	if socket := os.Getenv("PROC_DIAL"); socket != "" {
		conn, err := net.Dial("unix", socket)
		if err != nil {
			panic(err)
		}
		defer conn.Close()
	}
	fmt.Println(int64(Tick()))
	_, _ = io.Copy(io.Discard, os.Stdin)
}

type child struct {
	*exec.Cmd
	id   ID
	tick time.Duration
}

func start(t *testing.T, adjust func(*exec.Cmd)) child {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	c := child{Cmd: exec.Command(self)}
	c.Env = []string{"PROC_CHILD=1"}
	c.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if adjust != nil {
		adjust(c.Cmd)
	}
	_, err = c.StdinPipe()
	check(t, err)
	out, err := c.StdoutPipe()
	check(t, err)
	check(t, c.Start())
	t.Cleanup(func() { _, _ = c.Process.Kill(), c.Wait() })
	_, err = fmt.Fscanln(bufio.NewReader(out), &c.tick)
	check(t, err)
	info, err := Get(c.Process.Pid)
	check(t, err)
	c.id = info.ID
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for end := time.Now().Add(patience); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("never happened: " + what)
		}
	}
}

func TestDescribesAChild(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	before, tickBefore := time.Now(), Tick()
	c := start(t, func(cmd *exec.Cmd) {
		cmd.Dir = dir
		cmd.Args = append(cmd.Args, "two words", "", "last\nline")
		cmd.Env = append(cmd.Env, "KEEP_A=x=y", "KEEP_EMPTY=", "OTHER=1")
	})
	pid := c.Process.Pid

	want := Info{ID: ID{pid, c.id.Start}, Parent: os.Getpid(), Name: filepath.Base(c.Path), Group: pid, Session: pid}
	if got, _ := Get(pid); got != want {
		t.Errorf("Get = %+v, want %+v", got, want)
	}
	if list, err := List(); !slices.Contains(list, want) {
		t.Errorf("List lacks the child (error: %v)", err)
	}
	if got, err := Args(pid); !slices.Equal(got, c.Args) {
		t.Errorf("Args = %q, %v", got, err)
	}
	vars, err := Environ(pid, func(name string) bool { return strings.HasPrefix(name, "KEEP_") })
	if !maps.Equal(vars, map[string]string{"KEEP_A": "x=y", "KEEP_EMPTY": ""}) {
		t.Errorf("Environ = %q, %v", vars, err)
	}
	if got, err := Cwd(pid); got != dir {
		t.Errorf("Cwd = %q, %v", got, err)
	}
	if line := Ancestors(pid); len(line) < 2 || line[0].PID != os.Getpid() || line[1].PID != os.Getppid() {
		t.Errorf("Ancestors = %+v", line)
	}
	if at := c.id.Started(); at.Before(before.Add(-time.Second)) || at.After(time.Now().Add(time.Second)) {
		t.Errorf("Started = %v, want about %v", at, before)
	}
	if now := Tick(); c.tick <= tickBefore || c.tick >= now {
		t.Errorf("the child's Tick %v is not between %v and %v", c.tick, tickBefore, now)
	}
	if id := BootID(); len(id) != 36 {
		t.Errorf("BootID = %q, want a UUID", id)
	}
}

func TestStoppedThenZombie(t *testing.T) {
	c := start(t, nil)
	check(t, c.Process.Signal(syscall.SIGSTOP))
	eventually(t, "stopped", func() bool { info, _ := Get(c.id.PID); return info.Stopped })
	if !c.id.Alive() || (ID{c.id.PID, c.id.Start + 1}).Alive() {
		t.Error("Alive must hold for the child, and not for another process with its pid")
	}
	check(t, c.Process.Kill())
	eventually(t, "gone before it is reaped", func() bool { return !c.id.Alive() })
	_ = c.Wait()
	for _, pid := range []int{c.id.PID, 0, -1} {
		_, getErr := Get(pid)
		_, argsErr := Args(pid)
		if !errors.Is(getErr, ErrGone) || !errors.Is(argsErr, ErrGone) || Ancestors(pid) != nil {
			t.Errorf("pid %d: errors %v and %v, want ErrGone", pid, getErr, argsErr)
		}
	}
}

func TestOnExit(t *testing.T) {
	refuse := func(int, func()) (func(), error) { return nil, syscall.ENOSYS }
	for name, watcher := range map[string]func(int, func()) (func(), error){"kernel": watch, "refused": refuse} {
		t.Run(name, func(t *testing.T) {
			c := start(t, nil)
			calls := make(chan string, 8)
			on := func(id ID, label string) func() { return onExit(id, func() { calls <- label }, watcher) }
			expect := func(want string) {
				t.Helper()
				select {
				case got := <-calls:
					if got != want {
						t.Fatalf("called %q, want %q", got, want)
					}
				case <-time.After(patience):
					t.Fatalf("%q was never called", want)
				}
			}
			defer on(c.id, "exit")()
			defer on(c.id, "exit")()
			on(c.id, "stopped")()
			defer on(ID{c.id.PID, c.id.Start - 1}, "former holder of the pid")()
			expect("former holder of the pid")
			check(t, c.Process.Kill())
			expect("exit")
			expect("exit")
			defer on(c.id, "zombie")()
			expect("zombie")
			_ = c.Wait()
			defer on(c.id, "reaped")()
			expect("reaped")
			defer on(ID{}, "zero")()
			expect("zero")
		})
	}
}

func TestWatchesCostNoThreads(t *testing.T) {
	const watches = 100
	c := start(t, nil)
	threads := pprof.Lookup("threadcreate")
	before := threads.Count()
	calls := make(chan bool, watches)
	for range watches {
		release, err := watch(c.id.PID, func() { calls <- true })
		check(t, err)
		defer release()
	}
	check(t, c.Process.Kill())
	eventually(t, "all called", func() bool { return len(calls) == watches })
	if added := threads.Count() - before; added > watches/2 {
		t.Errorf("%d watches made %d threads", watches, added)
	}
}

func TestPeer(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "peer") // TempDir is too long for a socket on macOS.
	check(t, err)
	defer os.RemoveAll(dir)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: dir + "/s"})
	check(t, err)
	defer listener.Close()
	c := start(t, func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "PROC_DIAL="+dir+"/s") })
	conn, err := listener.AcceptUnix()
	check(t, err)
	if uid, pid, err := Peer(conn); uid != os.Getuid() || pid != c.id.PID || err != nil {
		t.Errorf("Peer = %d, %d, %v; want %d, %d", uid, pid, err, os.Getuid(), c.id.PID)
	}
	conn.Close()
	if uid, _, err := Peer(conn); err == nil || uid != -1 {
		t.Errorf("Peer of a closed socket = %d, %v", uid, err)
	}
}

func TestParseProcArgs(t *testing.T) {
	for _, c := range []struct {
		name, data string
		args, env  []string
	}{
		{"plain", "\x03\x00\x00\x00/bin/x\x00\x00\x00x\x00\x00b c\x00A=1\x00B=2\x00\x00ptr_munge=\x00", []string{"x", "", "b c"}, []string{"A=1", "B=2"}},
		{"title set", "\x02\x00\x00\x00/bin/node\x00\x00pi\x00\x00\x00\x00\x00A=1\x00", []string{"pi", ""}, []string{"A=1"}},
		{"cut short", "\x09\x00\x00\x00/bin/x\x00x", []string{"x"}, nil},
	} {
		args, env, err := parseProcArgs([]byte(c.data))
		if err != nil || !slices.Equal(args, c.args) || !slices.Equal(env, c.env) {
			t.Errorf("%s: got %q, %q, %v", c.name, args, env, err)
		}
	}
	if _, _, err := parseProcArgs(nil); err == nil {
		t.Error("no error for an empty answer")
	}
}

func BenchmarkAncestors(b *testing.B) {
	for b.Loop() {
		Ancestors(os.Getpid())
	}
}
