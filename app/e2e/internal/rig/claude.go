//go:build e2e

package rig

import "fmt"

// Claude is Claude Code, asking before it runs a command or edits a file.
var Claude = Agent{
	Name:    "claude",
	Package: "@anthropic-ai/claude-code",
	Argv:    []string{"claude"},
	Configure: func(w *World) {
		const key = "dummy"
		w.Setenv("ANTHROPIC_BASE_URL", w.Model.URL)
		w.Setenv("ANTHROPIC_API_KEY", key)
		w.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
		w.Write("~/.claude.json", fmt.Sprintf(`{
  "hasCompletedOnboarding": true,
  "hasSeenAutoDefaultNudge": true,
  "customApiKeyResponses": {"approved": [%q]},
  "projects": {%q: {"hasTrustDialogAccepted": true}}
}
`, key, w.Project))
		w.Write("~/.claude/settings.json", `{
  "permissions": {"defaultMode": "default"},
  "skipDangerousModePermissionPrompt": true
}
`)
	},
	// The footer names the permission mode, after one of two marks.
	Ready: func(p *Pane) {
		p.w.Wait("Claude Code to take a prompt", func() bool { return p.Shows("⏸") || p.Shows("⏵⏵") })
	},
}
