package changes

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestGitKeepsTheAppsPriority(t *testing.T) {
	cmd := exec.Command("sh", "-c", fmt.Sprintf("read line; ps -o nice= -p $$; ps -o nice= -p %d", os.Getpid()))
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
	if got := strings.Fields(string(out)); err != nil || len(got) != 2 || got[0] != got[1] {
		t.Errorf("its niceness and the app's are %q (%v)", got, err)
	}
}
