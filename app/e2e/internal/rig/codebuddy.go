//go:build e2e

package rig

import "fmt"

// CodeBuddy is the headless CodeBuddy Code, with a model of the user's own. It reads lines of JSON.
var CodeBuddy = Agent{
	Name:    "codebuddy",
	Package: "@tencent-ai/agent-sdk",
	Argv:    []string{"sh", "-c", "cat | codebuddy --model mock --input-format stream-json --output-format stream-json"},
	Configure: func(w *World) {
		w.useApart("codebuddy", "@tencent-ai/agent-sdk/cli/bin")
		w.Write("~/.codebuddy/models.json", fmt.Sprintf(`{"models": [
  {"id": "mock", "name": "mock", "url": "%s/v1/chat/completions", "apiKey": "dummy", "supportsToolCall": true}
]}
`, w.Model.URL))
	},
	Ready: func(*Pane) {},
}
