package listener

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestWhichProcessRunsACommand(t *testing.T) {
	for _, c := range []struct {
		args    []string
		command string
		want    bool
	}{
		{[]string{"make", "test"}, "make test\n", true},
		{[]string{"bash", "-lc", "make && make test"}, "make && make test", true},
		{[]string{"bash", "-c", "trap end EXIT\n(\nmake\nmake test\n)\nexit $?"}, "make\nmake test", true},
		{[]string{"make", "test"}, "make", false},
		{[]string{"env", "make"}, "make", false},
		{[]string{"bash", "-c", "make notify"}, "make", false},
		{[]string{"bash", "-c", "nodbar-hook hooks gemini handle Notification || true"}, "true", false},
		{nil, "", false},
	} {
		if got := runs(c.args, c.command); got != c.want {
			t.Errorf("%q runs %q: %v", c.args, c.command, got)
		}
	}
}

func TestOnlyTheAgentsNewChildCountsAsItsCommand(t *testing.T) {
	child := exec.Command("sleep", "612")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Process.Kill(); _ = child.Wait() }()
	earlier, later := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	// Start returns a moment before the kernel shows the child's arguments.
	eventually(t, "the command to be found", func() bool { return hasStarted(os.Getpid(), "sleep 612", earlier) })
	if hasStarted(os.Getpid(), "sleep 612", later) {
		t.Error("a run from before the request counted")
	}
	if hasStarted(os.Getppid(), "sleep 612", earlier) {
		t.Error("a grandchild counted")
	}
}
