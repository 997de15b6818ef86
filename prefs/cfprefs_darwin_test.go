package prefs

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestTheDefaultsCommandAgrees(t *testing.T) {
	domain := fmt.Sprintf("%s.test%d", Domain, os.Getpid())
	defaults := func(args ...string) string {
		t.Helper()
		out, err := exec.Command("defaults", args...).CombinedOutput()
		if err != nil {
			t.Fatalf("defaults %v: %v: %s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	p, err := openCFPreferences(domain)
	if err != nil {
		t.Fatal(err)
	}
	if values, err := p.read(); err != nil || len(values) != 0 {
		t.Fatalf("a new domain reads as %v, %v", values, err)
	}
	defaults("write", domain, "theirs", "-string", "kept")
	t.Cleanup(func() { defaults("delete", domain) })
	if err := p.write(map[string]any{"ours": int64(42)}); err != nil {
		t.Fatal(err)
	}
	if got := defaults("read", domain, "ours"); got != "42" {
		t.Errorf("defaults read %q, want 42", got)
	}
	defaults("write", domain, "ours", "-bool", "true")
	if values, err := p.read(); err != nil || values["ours"] != true || values["theirs"] != "kept" {
		t.Errorf("after defaults write, read gives %v, %v", values, err)
	}
}
