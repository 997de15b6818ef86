//go:build linux && e2e

package mac_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each mistake is put into the shipped source, and the ordinary tests must fail on it.
func TestTheChecksCatchMistakes(t *testing.T) {
	for name, c := range map[string]struct {
		file, right, wrong string
		caught             map[string]string // the complaint, by test
	}{
		"a misspelt selector": {"internal/cocoa/app.go", `"-setAutoenablesItems:"`, `"-setAutoEnablesItems:"`, map[string]string{
			"TestStatusItemAndMenu":                  "-[NSMenu setAutoEnablesItems:]: there is no such method",
			"TestTheRuntimeHasEveryCallWithOurTypes": "-[NSMenu setAutoEnablesItems:]: this system does not have it",
			"TestEveryCallIsAsInTheSDK":              "-[NSMenu setAutoEnablesItems:] is not in the SDK",
		}},
		"a wrong argument type": {"internal/cocoa/views.go", "width float64) `objc:\"-setLineFragmentPadding:", "width int) `objc:\"-setLineFragmentPadding:", map[string]string{
			"TestTheRuntimeHasEveryCallWithOurTypes": "setLineFragmentPadding:]: nodbar calls it as v@:q",
			"TestEveryCallIsAsInTheSDK":              "setLineFragmentPadding:] is (i64) void here, but (f64) void in the SDK",
		}},
		"an AppKit call off the main thread": {"mac.go", "d.main.post(func() { d.status.set(menu) })", "objc.Pool(func() { d.status.set(menu) })", map[string]string{
			"TestStatusItemAndMenu": "was called off the main thread",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			source, err := os.ReadFile(c.file)
			must(t, err)
			equal(t, strings.Count(string(source), c.right), 1)
			path, err := filepath.Abs(c.file)
			must(t, err)
			changed, overlay := filepath.Join(t.TempDir(), "changed.go"), filepath.Join(t.TempDir(), "overlay.json")
			must(t, os.WriteFile(changed, []byte(strings.Replace(string(source), c.right, c.wrong, 1)), 0o600))
			replace, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{path: changed}})
			must(t, err)
			must(t, os.WriteFile(overlay, replace, 0o600))

			var tests []string
			for test := range c.caught {
				tests = append(tests, "^"+test+"$")
			}
			out, _ := exec.Command("go", "test", "-v", "-vet=off", "-tags=e2e", "-overlay="+overlay, "-run="+strings.Join(tests, "|"), ".", "./internal/cocoa").CombinedOutput()
			if strings.Contains(string(out), "--- SKIP") {
				t.Skipf("%s", out)
			}
			for test, complaint := range c.caught {
				if !strings.Contains(string(out), "\n--- FAIL: "+test) || !strings.Contains(string(out), complaint) {
					t.Errorf("%s did not fail with %q:\n%s", test, complaint, out)
				}
			}
		})
	}
}
