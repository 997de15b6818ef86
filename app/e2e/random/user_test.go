//go:build e2e

package random

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

const (
	lookEvery = 100 * time.Millisecond
	// calm is how long all must be right before the next step. It is longer than an alert's delay.
	calm = time.Second
	// lateness is how long past the limit a row may come right, to count as late and not as wrong.
	lateness = 6 * time.Second
	// workerStart is how long a worker may take to go on with a turn.
	workerStart = 15 * time.Second
	// patience is how long an agent may take to react.
	patience = 90 * time.Second
)

// user is one agent in one pane, with nodbar, and all that is known of both.
type user struct {
	agent
	options
	w      *rig.World
	pane   *rig.Pane
	app    *rig.App // nil while nodbar is down
	rows   *rows
	alerts <-chan alert
	// arrived has the alerts that are yet to be counted.
	arrived []alert

	// The truth.
	view       view
	phase      phase
	phaseSince time.Time
	wait       wait
	ending     ending
	jobs       []*job
	// lastWork is when the agent last worked, and lastAlert the alert of the ending before this one.
	lastWork  time.Time
	lastAlert debt
	// prompted says that this process has had a turn, and detached that its session outlives the terminal.
	prompted, detached bool
	// unhookedNow says that the agent was last seen in its unhookedMode, whose mark a dialog hides.
	unhookedNow bool
	// movedAt is when work under way went to a worker, which has yet to call the model.
	movedAt time.Time
	// lastDelegated is when a subagent last worked alone.
	lastDelegated time.Time
	// otherRows counts the sessions that were left to rest in the background.
	otherRows                    int
	lastRequest, prompts, serial int

	// visiting says that the user is looking at the pane.
	visiting bool

	steps  []string
	faults []fault
	// known is a fault that has been reported and is still there.
	known string
	// lost says that the agent is in a state that the user can't read or leave.
	lost  bool
	tally tally
}

// fault is something that nodbar got wrong.
type fault struct {
	what string
	// late is how long it took to come right, or zero if it never did.
	late     time.Duration
	steps    []string
	evidence string
}

type tally struct {
	alerts int
	// slowest is the longest time that a row or an alert lagged behind the truth, of those that came right.
	slowest time.Duration
}

func newUser(t *testing.T, a agent, o options) *user {
	w := rig.New(t)
	u := &user{agent: a, options: o, w: w, wait: wait{over: true}}
	// Some commands review the changes since the remote's branch.
	w.Run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--allow-empty", "--message", "Start")
	w.Run("git", "update-ref", "refs/remotes/origin/HEAD", "HEAD")
	w.Write("~/job", jobScript)
	w.Write("~/other-hook", otherHook)
	w.Configure(a.Agent)
	a.addHooks(w)
	w.Connect(a.Agent)
	w.Model.Hold(func(r model.Request) bool { return a.speakerOf(r) != errand })
	u.alerts = listenForAlerts(w)
	u.forgetEnding()
	u.startNodbar()
	u.pane = w.Start(a.Agent)
	u.settle()
	return u
}

// next returns a number that no prompt, reply or job has had.
func (u *user) next() int {
	u.serial++
	return u.serial
}

func (u *user) trace(format string, args ...any) {
	if u.tracing {
		u.w.T.Logf(time.Now().Format("15:04:05.000 ")+format, args...)
	}
}

// take does a step, and checks what follows.
func (u *user) take(s step) {
	u.steps = append(u.steps, s.name)
	u.trace("step %d: %s", len(u.steps), s.name)
	s.do(u)
	u.settle()
	u.trace("%s\n%s", u.phase, u.screen())
}

// await gives the agent time to react. It reports whether done came true: an agent may ignore a key.
func (u *user) await(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(lookEvery) {
		u.observe()
		if done() {
			return true
		}
	}
	return false
}

func (u *user) observe() {
	// Alerts are taken first, so that the truth is at least as new as they are.
	for len(u.alerts) > 0 {
		u.arrived = append(u.arrived, <-u.alerts)
	}
	u.look()
	if surplus := u.countAlerts(); surplus != "" {
		u.faults = append(u.faults, u.faultOf(surplus))
	}
}

// settle returns once the truth has been stable, and nodbar right about it, for a moment.
func (u *user) settle() { u.watch(calm) }

// watch checks nodbar against the truth until both have been at rest for the given time.
// A difference is timed from when it began, or from the truth's last change if that is later.
func (u *user) watch(rest time.Duration) {
	var found *fault
	rightSince, wrongSince := time.Now(), time.Time{}
	for ; ; time.Sleep(lookEvery) {
		// A difference counts as lasting only until this look began, however long the look takes.
		now := time.Now()
		u.observe()
		wrong := u.difference()
		if found != nil && (wrong == "" || u.phaseSince.After(wrongSince)) {
			found.late = now.Sub(wrongSince)
			u.faults, found = append(u.faults, *found), nil
		}
		if wrong == "" && !wrongSince.IsZero() {
			u.tally.slowest = max(u.tally.slowest, now.Sub(wrongSince))
			wrongSince, rightSince = time.Time{}, now
		}
		switch {
		case u.phase == changing && now.Sub(u.phaseSince) > patience:
			u.giveUp("the agent did not settle")
			return
		case u.phase == changing:
		case wrong == "":
			if now.Sub(rightSince) >= rest && now.Sub(u.phaseSince) >= rest {
				return
			}
		case wrongSince.IsZero() || u.phaseSince.After(wrongSince):
			wrongSince = time.Now()
		case now.Sub(wrongSince) > u.limit+lateness && found != nil:
			u.faults, u.known = append(u.faults, *found), wrong
			u.wait.alert.owed, u.ending.alert.owed = false, false
			return
		case now.Sub(wrongSince) > u.limit && found == nil:
			f := u.faultOf(wrong)
			found = &f
		}
	}
}

// difference says what nodbar has wrong now, unless that has been reported.
func (u *user) difference() string {
	if u.app == nil {
		return ""
	}
	wrong := cmp.Or(u.wrongRow(), u.missingAlert())
	if wrong == u.known {
		return ""
	}
	if u.phase != changing {
		u.known = ""
	}
	return wrong
}

func (u *user) giveUp(why string) {
	u.lost = true
	u.faults = append(u.faults, u.faultOf("the random user is lost: "+why))
}

func (u *user) faultOf(what string) fault {
	evidence := "the screen:\n" + u.screen()
	for _, row := range u.rows.now().Sessions {
		why, _ := u.w.Command("nodbar", "why", row.ID).CombinedOutput() // an error is evidence too
		evidence += fmt.Sprintf("\nnodbar why %s (%s %s):\n%s", row.ID, row.State, row.Outcome, lastLines(string(why), 20))
	}
	return fault{what: what, steps: slices.Clone(u.steps), evidence: evidence}
}

// screen returns the text of the pane's last lines, without its layout.
func (u *user) screen() string {
	var lines []string
	for line := range strings.Lines(u.view.screen) {
		if words := strings.Fields(strings.NewReplacer("─", "", "▀", "", "┃", "", "│", "").Replace(line)); len(words) > 0 {
			lines = append(lines, "  | "+strings.Join(words, " "))
		}
	}
	return lastLines(strings.Join(lines, "\n"), 14)
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
