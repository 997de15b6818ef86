//go:build e2e

package rig

import "fmt"

// Pi is Pi, which never asks. It needs Node 22.
var Pi = Agent{
	Name:    "pi",
	Package: "@earendil-works/pi-coding-agent",
	Argv:    []string{"pi"},
	Configure: func(w *World) {
		w.needNode(22)
		w.Setenv("PI_OFFLINE", "1")
		w.Write("~/.pi/agent/settings.json", `{"defaultProvider": "mock", "defaultModel": "mock"}`)
		w.Write("~/.pi/agent/models.json", fmt.Sprintf(`{"providers": {"mock": {
  "baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "mock"}]
}}}
`, w.Model.URL))
	},
	// The list of what it loaded is the last thing that it prints.
	Ready: func(p *Pane) { p.WaitText("[Extensions]") },
}
