package proc

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func TestTTYAndForeground(t *testing.T) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	defer master.Close()
	check(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	check(t, err)
	name := "/dev/pts/" + strconv.Itoa(int(number))
	tty, err := os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	defer tty.Close()
	c := start(t, func(cmd *exec.Cmd) {
		cmd.Stderr = tty
		cmd.SysProcAttr.Setctty, cmd.SysProcAttr.Ctty = true, 2
	})
	if info, _ := Get(c.id.PID); info.TTY != name || info.Foreground != c.id.PID {
		t.Errorf("got %+v, want it in the foreground of %s", info, name)
	}
}

func TestParseStat(t *testing.T) {
	got, err := parseStat(7, "7 (a) Z (b\n) T 2 3 4 1083436 5 0 0 0 0 0 0 0 0 0 20 0 1 0 987 0 0\n")
	want := Info{ID: ID{7, 987}, Name: "a) Z (b\n", Parent: 2, Group: 3, Session: 4, TTY: "/dev/pts/300", Foreground: 5, Stopped: true}
	if got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for _, line := range []string{"", "7 (a) S 1", ") 7 ("} {
		if _, err := parseStat(7, line); err == nil {
			t.Errorf("no error for %q", line)
		}
	}
}
