//go:build linux

package menubar

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/agents/setup"
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

func connectClaude(t *testing.T) {
	t.Helper()
	claude, err := agents.Find("claude")
	must(t, err)
	_, err = setup.Connect(t.Context(), claude, setup.Options{})
	must(t, err)
}

func TestABrokenConnectionIsAProblemUntilItIsMended(t *testing.T) {
	settings := filepath.Join(emptyHome(t), ".claude", "settings.json")
	connectClaude(t)
	connected, err := os.ReadFile(settings)
	must(t, err)
	write(t, settings, "{ broken")
	s, _ := start(t)
	s.wait("the problem", func() bool { return s.menu.Items[0].Icon == desktop.Failed })
	snapshot, err := wire.Fetch()
	must(t, err)
	if want := ConnectionProblems(setup.Statuses()); len(want) != 1 || !slices.Contains(snapshot.Problems, want[0]) {
		t.Errorf("the problems are %v, want %v among them", snapshot.Problems, want)
	}

	write(t, settings, string(connected))
	must(t, wire.Reread())
	s.wait("the problem to go", func() bool {
		snapshot, err := wire.Fetch()
		return err == nil && !slices.ContainsFunc(snapshot.Problems, func(p problem.Problem) bool { return strings.HasPrefix(p.Text, "Claude Code") })
	})
}

func TestAFaultInTheUsersOwnHooksIsAProblemUntilItIsMended(t *testing.T) {
	const sound = `{"version": 1, "hooks": []}`
	for want, damage := range map[string]func(t *testing.T, target string){
		"is a broken link": func(t *testing.T, target string) { must(t, os.Remove(target)) },
		"guards": func(t *testing.T, target string) {
			write(t, target, `{"hooks": [{"id": "a"}, {"id": "g", "agent": "*", "hookType": "PreToolUse", "handler": "builtin", "target": "guards"}]}`)
		},
		"has been emptied": func(t *testing.T, target string) { write(t, target, "") },
		"hooks.json:2:":    func(t *testing.T, target string) { write(t, target, "{\"hooks\":\n[}") },
	} {
		t.Run(want, func(t *testing.T) {
			target := filepath.Join(emptyHome(t), "dotfiles", "hooks.json")
			write(t, target, sound)
			must(t, home.Prepare())
			must(t, os.Symlink(target, hooks.Global().Path))
			s, _ := start(t)
			reported := func() bool {
				snapshot, err := wire.Fetch()
				must(t, err)
				return slices.ContainsFunc(snapshot.Problems, func(p problem.Problem) bool {
					return strings.Contains(p.Text, "hooks.json") && strings.Contains(p.Text, want)
				})
			}
			damage(t, target)
			s.wait("the problem", reported)
			write(t, target, sound)
			must(t, wire.Reread())
			s.wait("the problem to go", func() bool { return !reported() })
		})
	}
}
