//go:build e2e

package rig

import "fmt"

// Grok is Grok with a model of the user's own, which needs no login.
var Grok = Agent{
	Name:    "grok",
	Package: "@xai-official/grok",
	Argv:    []string{"grok"},
	Configure: func(w *World) {
		w.useApart("grok", ".bin")
		w.Setenv("GROK_DISABLE_AUTOUPDATER", "1")
		w.Write("~/.grok/config.toml", fmt.Sprintf(`[models]
default = "mock"

[ui]
default_selected_permission = "allow_once"
prompt_suggestions = false

[model.mock]
model = "mock"
base_url = "%s/v1"
api_key = "dummy"
`, w.Model.URL))
	},
	Ready: func(p *Pane) { p.WaitText("❯") },
}
