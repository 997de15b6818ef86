package mac

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/sdk"
)

func TestEverySymbolIsInMacOS12(t *testing.T) {
	symbols := sdk.Symbols(t)
	for icon, look := range looks {
		if !symbols[look.symbol] {
			t.Errorf("%s: there is no symbol %q", icon, look.symbol)
		}
	}
}

func TestJumpingToTheEndIsNotReading(t *testing.T) {
	var seen coverage
	for _, step := range []struct {
		onScreen span
		want     float64
	}{{span{900, 1000}, 0}, {span{0, 100}, 100}, {span{115, 900}, 100}, {span{100.5, 200}, 1000}} {
		if seen = seen.with(step.onScreen); seen.firstUnseen() != step.want {
			t.Errorf("after %v, it is read to %v; want %v", step.onScreen, seen.firstUnseen(), step.want)
		}
	}
}

func TestOnlyALinkIntoABundleIsFollowed(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	t.Chdir(root)
	const program = "my nodbar.app/Contents/MacOS/nodbar"
	must(os.MkdirAll(filepath.Dir(program), 0o700))
	must(os.WriteFile(program, nil, 0o700))
	must(os.WriteFile("bare", nil, 0o700))
	for link, target := range map[string]string{"anchor": program, "command": "anchor", "other": "bare", "broken": "gone"} {
		must(os.Symlink(target, link))
	}
	for started, want := range map[string]string{"command": filepath.Join(root, program), program: "", "other": "", "broken": ""} {
		if got := linkedProgram(filepath.Join(root, started)); got != want {
			t.Errorf("started as %s: got %q, want %q", started, got, want)
		}
	}
}

func TestOnlyFindersSerialNumberIsDropped(t *testing.T) {
	for line, want := range map[string]int{"nodbar -psn_0_4711": 1, "nodbar status": 2, "nodbar send -psn_0_4711": 3} {
		if got := withoutSerialNumber(strings.Fields(line)); len(got) != want {
			t.Errorf("%s became %q", line, got)
		}
	}
}
