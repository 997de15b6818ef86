//go:build e2e

package rig

// Qwen is Qwen Code, asking before it runs a command or edits a file. It needs Node 22.
var Qwen = Agent{
	Name:    "qwen",
	Package: "@qwen-code/qwen-code",
	Argv:    []string{"qwen"},
	Configure: func(w *World) {
		w.needNode(22)
		w.Setenv("OPENAI_BASE_URL", w.Model.URL+"/v1")
		w.Setenv("OPENAI_API_KEY", "dummy")
		w.Setenv("OPENAI_MODEL", "mock")
		// Memory and suggestions would replay the conversation to the model, and so its script.
		w.Write("~/.qwen/settings.json", `{
  "security": {"auth": {"selectedType": "openai"}},
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false},
  "tools": {"approvalMode": "default", "useRipgrep": false},
  "memory": {"enableManagedAutoMemory": false},
  "ui": {"enableFollowupSuggestions": false}
}
`)
	},
	Ready: func(p *Pane) {
		p.w.Wait("Qwen Code to take a prompt", func() bool { return p.Shows("Type your message") && !p.Shows("Initializing") })
	},
}
