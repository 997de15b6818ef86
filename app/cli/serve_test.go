package cli

import (
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	// await-app waits until the app answers.
	scriptCommands["await-app"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		for deadline := time.Now().Add(time.Minute); ts.Exec("nodbar", "status") != nil; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				ts.Fatalf("the app never answered")
			}
		}
	}
}
