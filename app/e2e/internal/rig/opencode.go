//go:build e2e

package rig

import "fmt"

// OpenCode is OpenCode, asking before it runs a command or edits a file.
var OpenCode = Agent{
	Name:    "opencode",
	Package: "opencode-ai",
	Argv:    []string{"opencode"},
	Configure: func(w *World) {
		w.Setenv("OPENCODE_DISABLE_MODELS_FETCH", "1")
		// Before it loads a plugin it installs from npm, and would retry for a minute.
		w.Setenv("npm_config_offline", "true")
		w.Setenv("npm_config_fetch_retries", "0")
		w.Write("~/.config/opencode/opencode.json", fmt.Sprintf(`{
  "autoupdate": false,
  "model": "mock/mock",
  "permission": {"bash": "ask", "edit": "ask"},
  "provider": {"mock": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "%s/v1", "apiKey": "dummy"},
    "models": {"mock": {}}
  }}
}
`, w.Model.URL))
	},
	Ready: func(p *Pane) { p.WaitText("ctrl+p commands") },
}
