//go:build e2e

package rig

import "fmt"

// Factory is "droid exec" with a model of the user's own, which unlike the interactive Droid
// needs no login. It asks nothing itself, and reads lines of JSON.
var Factory = Agent{
	Name:    "factory",
	Package: "@factory/cli-linux-x64",
	Argv:    []string{"sh", "-c", "cat | droid exec --model custom:mock-0 --auto high --input-format stream-json --output-format stream-json"},
	Configure: func(w *World) {
		w.useApart("factory", "@factory/cli-linux-x64/bin")
		w.Write("~/.factory/settings.json", fmt.Sprintf(`{"customModels": [
  {"model": "mock", "displayName": "mock", "baseUrl": "%s/v1", "apiKey": "dummy", "provider": "generic-chat-completion-api"}
]}
`, w.Model.URL))
	},
	Ready: func(*Pane) {},
}
