//go:build e2e

package rig

// Gemini is Gemini CLI, asking before it runs a command or edits a file.
var Gemini = Agent{
	Name:    "gemini",
	Package: "@google/gemini-cli",
	// With no model named, it first asks one model to choose another.
	Argv: []string{"gemini", "--model", "gemini-2.5-pro"},
	Configure: func(w *World) {
		w.Setenv("GOOGLE_GEMINI_BASE_URL", w.Model.URL)
		w.Setenv("GEMINI_API_KEY", "dummy")
		w.Write("~/.gemini/settings.json", `{
  "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false}
}
`)
	},
	Ready: func(p *Pane) { p.WaitText("Type your message") },
}
