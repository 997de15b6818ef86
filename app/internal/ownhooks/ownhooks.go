// Package ownhooks says which of the user's own hooks run, and what is wrong with the rest.
package ownhooks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

// The states of a listed hook. Only the first runs.
const (
	On         = "on"
	Off        = "off"
	Untrusted  = "untrusted"
	Overridden = "overridden"
	Broken     = "broken"
)

// Listed is a registration with its defaults spelled out.
type Listed struct {
	hooks.Registration
	Scope   string `json:"scope"`
	File    string `json:"file"`
	State   string `json:"state"`
	Problem string `json:"problem,omitempty"`
}

// List gives the hooks in the order in which they run.
func List(registry hooks.Registry, keep func(hooks.File, hooks.Registration) bool) []Listed {
	listed, active := []Listed{}, registry.Active()
	for _, file := range registry {
		for _, r := range file.Registrations {
			if !keep(file.File, r) {
				continue
			}
			r.Priority, r.Enabled = new(r.Order()), new(r.IsEnabled())
			row := Listed{Registration: r, Scope: "global", File: file.Path, State: On}
			if file.Project != "" {
				row.Scope = "project"
			}
			switch err := new(hooks.Dispatcher).Check(r); {
			case !file.Trusted:
				row.State = Untrusted
			case !slices.ContainsFunc(active, func(a hooks.Registration) bool { return a.ID == r.ID && a.Project == r.Project }):
				row.State = Overridden
			case !r.IsEnabled():
				row.State = Off
			case err != nil:
				row.State, row.Problem = Broken, err.Error()
			}
			listed = append(listed, row)
		}
	}
	slices.SortStableFunc(listed, func(a, b Listed) int { return cmp.Compare(a.Order(), b.Order()) })
	return listed
}

// All has List keep every hook.
func All(hooks.File, hooks.Registration) bool { return true }

// Faults says what is wrong with the files, and with each listed hook that can't run.
func Faults(registry hooks.Registry, listed []Listed) (faults []error) {
	for _, file := range registry {
		if file.Err != nil {
			faults = append(faults, problem.Each(file.Err)...)
		}
	}
	for _, row := range listed {
		if row.Problem != "" {
			faults = append(faults, fmt.Errorf("%s: hook %q: %s", home.Tilde(row.File), row.ID, row.Problem))
		}
	}
	return faults
}

// Remedy says what to do about one of the Faults.
func Remedy(fault error) string {
	if errors.Is(fault, hooks.ErrEmptied) {
		return "restore that file from a backup, or delete it"
	}
	return "correct that, then check with: nodbar hooks '*' list"
}

// GlobalProblems gives the faults in the hooks that hold for every folder.
func GlobalProblems() (problems []problem.Problem) {
	registry := hooks.Registry{hooks.Global().Read()}
	for _, fault := range Faults(registry, List(registry, All)) {
		problems = append(problems, problem.Problem{Text: "some of your hooks are off: " + fault.Error(), Remedy: Remedy(fault)})
	}
	return problems
}
