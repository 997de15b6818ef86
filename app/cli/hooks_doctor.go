package cli

import (
	"fmt"
	"slices"

	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/app/internal/ownhooks"
	"github.com/nodbar/nodbar/prefs/home"
)

// examineOwnHooks gives doctor's findings on the user's own hooks for this
// folder. There are none for a user who has no hooks.
func examineOwnHooks() (findings []model.Finding) {
	registry, _ := hooksHere() // the global hooks count even in a deleted folder
	listed := ownhooks.List(registry, ownhooks.All)
	faults := ownhooks.Faults(registry, listed)
	if _, err := hooks.TrustedProjects(); err != nil && !slices.ContainsFunc(faults, func(fault error) bool { return fault.Error() == err.Error() }) {
		faults = append(faults, err)
	}
	for _, fault := range faults {
		findings = append(findings, model.Finding{Check: "your hooks", Detail: fault.Error(), Remedy: ownhooks.Remedy(fault)})
	}
	for _, file := range registry {
		finding := model.Finding{Check: "your hooks", OK: true, Detail: fmt.Sprintf("%d in %s", len(file.Registrations), home.Tilde(file.Path))}
		if !file.Trusted {
			finding.Remedy = "they are not trusted, and do not run; review them with: nodbar hooks trust"
		}
		if file.Err == nil {
			findings = append(findings, finding)
		}
	}
	return findings
}
