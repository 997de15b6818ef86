package changes

import (
	"io"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func TestGitRunsAtALowPriority(t *testing.T) {
	cmd := exec.Command("sh", "-c", "read line; ps -o nice= -p $$")
	hold, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	var out []byte
	err = stream(cmd, func(from io.Reader) (err error) {
		hold.Close()
		out, err = io.ReadAll(from)
		return err
	})
	if got, _ := strconv.Atoi(strings.TrimSpace(string(out))); err != nil || got < niceness {
		t.Errorf("its niceness is %q (%v)", out, err)
	}
}
