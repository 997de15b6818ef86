package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/app/desktop/mac"
)

// examineDesktop leaves the notification settings to the app, if that runs.
func examineDesktop(ctx context.Context, running bool) []agents.Finding {
	checked, err := mac.SelfCheck()
	if err != nil {
		return []agents.Finding{{Check: "desktop", Detail: err.Error(),
			Remedy: "upgrade nodbar, or report these lines; meanwhile this works: nodbar serve --headless"}}
	}
	findings := []agents.Finding{{Check: "desktop", OK: true, Detail: fmt.Sprintf("macOS has all %d calls that nodbar makes", checked)}}
	if running {
		return findings
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	problems, err := mac.NotificationProblems(ctx)
	if err != nil {
		return append(findings, agents.Finding{Check: "alerts", Detail: err.Error(), Remedy: "open nodbar.app, then run doctor again"})
	}
	for _, problem := range problems {
		findings = append(findings, problemFinding("alerts", problem.Text, problem.Remedy, problem.URL))
	}
	return findings
}
