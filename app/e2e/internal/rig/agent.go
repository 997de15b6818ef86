//go:build e2e

package rig

import "slices"

// Agent is how to run one real agent with no login. Each has its own file.
type Agent struct {
	// Name is nodbar's name for the agent.
	Name string
	// Package is its npm package.
	Package string
	Argv    []string
	// Configure points the agent at the world's model and skips its first-run questions.
	Configure func(*World)
	// Ready waits until the agent in the pane takes a prompt.
	Ready func(*Pane)
}

// Configure prepares the world for an agent, once.
func (w *World) Configure(a Agent) {
	w.T.Helper()
	if !w.configured[a.Name] {
		w.configured[a.Name] = true
		a.Configure(w)
	}
}

// Connect configures agents and runs "nodbar setup" for them.
func (w *World) Connect(agents ...Agent) {
	w.T.Helper()
	for _, a := range agents {
		w.Configure(a)
		w.Nodbar("setup", a.Name)
	}
}

// Start runs an agent in a new pane, and returns when it takes a prompt.
func (w *World) Start(a Agent, args ...string) *Pane {
	w.T.Helper()
	w.Configure(a)
	p := w.NewPane()
	p.Exec(slices.Concat(a.Argv, args)...)
	a.Ready(p)
	return p
}
