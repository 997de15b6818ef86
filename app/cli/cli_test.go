package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"nodbar": func() { os.Exit(Main(os.Args[1:])) },
	})
}

// scriptCommands are the commands that scripts have beyond testscript's own.
// A test file adds its own in an init function.
var scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){}

// TestScripts runs testdata/*.txtar, each with an empty HOME at $WORK/home.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			return os.MkdirAll(home, 0o700)
		},
	})
}
