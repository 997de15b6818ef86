package login

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"howett.net/plist"

	"github.com/nodbar/nodbar/prefs/home"
)

const label = "app.nodbar"

// launchAgent is a launchd job of the user's. launchd reads it at the next login.
type launchAgent struct{}

type job struct {
	Label                  string
	ProgramArguments       []string
	RunAtLoad              bool
	LimitLoadToSessionType string
	ProcessType            string
	// AbandonProcessGroup lets terminals that nodbar opened outlive it.
	AbandonProcessGroup  bool
	Disabled             bool              `plist:",omitempty"`
	EnvironmentVariables map[string]string `plist:",omitempty"`
}

func (launchAgent) path() string {
	return filepath.Join(home.User(), "Library", "LaunchAgents", label+".plist")
}

func (launchAgent) encode(program string) ([]byte, error) {
	j := job{
		Label: label, ProgramArguments: []string{program}, RunAtLoad: true,
		LimitLoadToSessionType: "Aqua", ProcessType: "Interactive", AbandonProcessGroup: true,
	}
	if os.Getenv(home.Variable) != "" {
		j.EnvironmentVariables = map[string]string{home.Variable: home.Dir()}
	}
	return plist.MarshalIndent(j, plist.XMLFormat, "\t")
}

func (launchAgent) decode(data []byte) (program string, enabled bool, err error) {
	var j job
	if _, err := plist.Unmarshal(data, &j); err != nil {
		return "", false, err
	}
	if len(j.ProgramArguments) == 0 {
		return "", false, errors.New("it has no ProgramArguments; mend or delete it")
	}
	return j.ProgramArguments[0], j.RunAtLoad && !j.Disabled && !disabledInLaunchd(), nil
}

// disabledInLaunchd reads what "launchctl disable" records outside the file.
func disabledInLaunchd() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "launchctl", "print-disabled", fmt.Sprint("gui/", os.Getuid())).Output()
	// The second spelling is macOS 12's.
	return strings.Contains(string(out), `"`+label+`" => disabled`) || strings.Contains(string(out), `"`+label+`" => true`)
}
