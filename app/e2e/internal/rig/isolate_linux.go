//go:build e2e

package rig

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// runIsolated runs this test binary again in a network namespace of its own,
// so that no agent reaches its vendor. This process stays behind to adopt what
// the tests orphan, such as Codex's server, and to end it even after a panic.
func runIsolated(env []string) (int, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("adopting orphans: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	start := func(attr *syscall.SysProcAttr) (*os.Process, error) {
		cmd := exec.Command(self, os.Args[1:]...)
		cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = env, os.Stdout, os.Stderr, attr
		err := cmd.Start()
		return cmd.Process, err
	}
	tests, err := start(namespace())
	if err != nil {
		fmt.Fprintf(os.Stderr, "e2e: no network namespace (%v), so the agents can reach the network\n", err)
		if tests, err = start(nil); err != nil {
			return 0, err
		}
	}
	defer end(func() []Process { return descendants(os.Getpid()) })

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGINT, unix.SIGTERM, unix.SIGQUIT, unix.SIGHUP)
	go func() { _ = tests.Signal(<-signals) }()
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, unix.EINTR):
			return 0, err
		case pid == tests.Pid && status.Exited():
			return status.ExitStatus(), nil
		case pid == tests.Pid:
			return 0, fmt.Errorf("the tests were ended by %v", status.Signal())
		}
	}
}

// cutOff gives a command a network namespace of its own, where one can be made.
func cutOff(cmd *exec.Cmd) {
	probe := exec.Command("true")
	if probe.SysProcAttr = namespace(); probe.Run() == nil {
		cmd.SysProcAttr = namespace()
	}
}

func namespace() *syscall.SysProcAttr {
	if os.Geteuid() == 0 {
		return &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	}
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWNET | unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
	}
}

// raiseLoopback brings lo up, as it is down in a new namespace.
func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	if err := unix.IoctlIfreq(fd, unix.SIOCGIFFLAGS, lo); err != nil || lo.Uint16()&unix.IFF_UP != 0 {
		return err
	}
	lo.SetUint16(lo.Uint16() | unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
}

// descendants lists the live processes below root, parents first.
func descendants(root int) []Process {
	children := map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		// The state and the parent follow the name, which may hold anything.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 2 || fields[0] == "Z" {
			continue
		}
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		parent, _ := strconv.Atoi(fields[1])
		children[parent] = append(children[parent], pid)
	}
	var found []Process
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		for _, pid := range children[queue[0]] {
			found = append(found, Process{PID: pid, Parent: queue[0], Args: procList(pid, "cmdline")})
			queue = append(queue, pid)
		}
	}
	return found
}

// withHome lists the processes of this run that have that home folder.
func withHome(home string) []Process {
	return slices.DeleteFunc(descendants(os.Getppid()), func(p Process) bool {
		return !slices.Contains(procList(p.PID, "environ"), "HOME="+home)
	})
}

func procList(pid int, file string) []string {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), file))
	return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
}

// end kills what list returns until nothing is left, as a process may fork meanwhile.
func end(list func() []Process) {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(pollEvery) {
		left := list()
		if len(left) == 0 {
			return
		}
		for _, p := range left {
			_ = unix.Kill(p.PID, unix.SIGKILL)
		}
	}
}
