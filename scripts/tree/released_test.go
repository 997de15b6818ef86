//go:build e2e

package tree

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/app/e2e/released"
)

const apidiff = "golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f"

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func releasedSource(t *testing.T, repo string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := released.Unpack(repo, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

var (
	changedType = regexp.MustCompile(`^- \S+: changed from (.*) to (.*)$`)
	ourPackage  = strings.NewReplacer(module+"agents/model.", "", module+"agents.", "")
)

func TestTheReleasedAPIStillWorks(t *testing.T) {
	const now = "../.."
	old := releasedSource(t, now)
	breaks := func(oldPackage, newPackage string) (lines []string) {
		api := filepath.Join(old, "api")
		run(t, old, "go", "run", apidiff, "-w", api, oldPackage)
		for line := range strings.Lines(run(t, now, "go", "run", apidiff, "-incompatible", api, newPackage)) {
			lines = append(lines, strings.TrimSpace(line))
		}
		return lines
	}

	// apidiff takes an alias of a moved type for a change, and then looks no further.
	for _, pkg := range []string{"./agents", "./agents/hooks"} {
		for _, line := range breaks(pkg, pkg) {
			if types := changedType.FindStringSubmatch(ourPackage.Replace(line)); types == nil || types[1] != types[2] {
				t.Errorf("%s: %s", pkg, line)
			}
		}
	}
	// So the types' fields, methods and values are compared where they are now. A name that
	// is not there need only be in package agents, as was just shown.
	elsewhere := regexp.MustCompile(`^- \w+: removed$`)
	for _, line := range breaks("./agents", "./agents/model") {
		if !elsewhere.MatchString(line) {
			t.Errorf("./agents/model: %s", line)
		}
	}

	const examples = "agents/hooks/example_test.go"
	then, err := os.ReadFile(filepath.Join(old, examples))
	today, _ := os.ReadFile(filepath.Join(now, examples))
	if err != nil || string(then) != string(today) {
		t.Errorf("%s has changed (%v); put new examples in a file of their own", examples, err)
	}
}

// This covers the fields that are left out when empty, which a run of the programs may never show.
func TestTheReleasedJSONFieldsAreKept(t *testing.T) {
	const now = "../.."
	lister, err := filepath.Abs("testdata/fields.go")
	if err != nil {
		t.Fatal(err)
	}
	fields := func(tree string) []string {
		return slices.Sorted(strings.Lines(run(t, tree, "go", "run", "-trimpath", lister)))
	}
	then, today := fields(releasedSource(t, now)), fields(now)
	if !slices.Contains(then, "status.sessions[].evidence.tests is string\n") {
		t.Fatalf("the list is incomplete:\n%s", then)
	}
	for _, field := range then {
		if !slices.Contains(today, field) {
			t.Errorf("no longer true: %s", field)
		}
	}
}
