package menubar

import (
	"context"
	"slices"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/agents/setup"
	"github.com/nodbar/nodbar/app/internal/ownhooks"
	"github.com/nodbar/nodbar/app/internal/present"
	"github.com/nodbar/nodbar/prefs/filewatch"
	"github.com/nodbar/nodbar/prefs/problem"
)

const (
	// settleConfig lets another program finish writing a config before it is read.
	settleConfig = 200 * time.Millisecond
	// recheckConnections is for a broken connection, whose remedy may be in a file that is not watched.
	recheckConnections = 5 * time.Second
)

// watchConnections reports what keeps a connected agent's hooks from running, as when another tool wipes them.
func (a *app) watchConnections(ctx context.Context, keeper *setup.Keeper) {
	watcher, err := filewatch.New()
	if err != nil {
		a.listener.Problems().Report("connections", problem.WithHint(err, "restart nodbar"))
		return
	}
	defer watcher.Close()
	for due := time.After(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-watcher.Events:
			due = time.After(settleConfig)
		case <-watcher.Errors: //nolint:errcheck // Whichever events were lost, everything is checked again.
			due = time.After(settleConfig)
		case <-a.connectionsStale:
			due = time.After(0)
		case <-due:
			due = nil
			if broken := a.checkConnections(keeper, watcher); broken {
				due = time.After(recheckConnections)
			}
		}
	}
}

// checkConnections watches the files themselves, since agents' folders change all the time.
// A file that is replaced needs a new watch.
func (a *app) checkConnections(keeper *setup.Keeper, watcher *filewatch.Watcher) (broken bool) {
	declarations := agents.Reload()
	files, err := keeper.Mend()
	if err == nil {
		_ = setup.FollowUserHooks() // A config that it can't change is among the problems.
	}
	for _, path := range slices.Concat(files, declarations, []string{hooks.Global().Path}) {
		_ = watcher.Add(path) // A missing file that matters is among the problems.
	}
	problems := ConnectionProblems(setup.Statuses())
	if err != nil {
		problems = append(problems, problem.Of(err))
	}
	a.listener.Problems().Set("connections", problems...)
	if a.ui != nil {
		a.ui.systemStale.Send()
	}
	return len(problems) > 0
}

// ConnectionProblems lists what is wrong with the agents that were connected, with declared agents' files,
// and with the user's global hooks.
func ConnectionProblems(statuses []setup.Status) (problems []problem.Problem) {
	for _, status := range statuses {
		if status.Recorded && status.Problem.Text != "" {
			problems = append(problems, problem.Problem{Text: present.About(status.Agent, status.Problem.Text), Remedy: status.Problem.Remedy})
		}
	}
	for _, fault := range agents.Faults() {
		problems = append(problems, problem.Of(fault))
	}
	return append(problems, ownhooks.GlobalProblems()...)
}
