//go:build e2e

package rig

import "fmt"

// OhMyPi is Oh My Pi, asking nothing itself.
var OhMyPi = Agent{
	Name:    "omp",
	Package: "@oh-my-pi/pi-coding-agent",
	Argv:    []string{"omp", "--model", "mock/mock", "--approval-mode", "yolo"},
	Configure: func(w *World) {
		w.useApart("omp", ".bin", "@oven/bun-linux-x64/bin")
		w.Setenv("PI_OFFLINE", "1")
		w.Setenv("OMP_SKIP_SETUP", "1")
		w.Write("~/.omp/agent/config.yml", "startup: {setupWizard: false, checkUpdate: false}\n")
		w.Write("~/.omp/agent/models.yml", fmt.Sprintf(`providers:
  mock: {baseUrl: "%s/v1", api: openai-completions, apiKey: dummy, models: [{id: mock}]}
`, w.Model.URL))
	},
	// The status line, with the folder, is the last thing that it draws.
	Ready: func(p *Pane) {
		p.WaitText("╰")
		p.WaitText("project")
	},
}
