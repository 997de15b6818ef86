//go:build e2e

package random

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// terminalSteps are what a person does at the agent's terminal.
var terminalSteps = []step{
	{"prompt", 22, func(u *user) bool { return u.takesText() && u.phase == resting }, (*user).prompt},
	{"queue-prompt", 3, func(u *user) bool { return u.takesText() && u.phase != resting }, (*user).prompt},
	{"hook-refuses-prompt", 1.5, func(u *user) bool { return u.takesText() && u.phase == resting }, func(u *user) {
		u.arm("prompt", refuse)
		u.end(ending{})
		u.submit(fmt.Sprint("Task ", u.next()))
		u.await(patience, func() bool { return !u.w.Exists("~/armed-prompt") })
		u.disarm("prompt")
	}},
	{"type", 1, (*user).takesText, func(u *user) { u.paste("Half a thought") }},
	{"side-chat", 20, func(u *user) bool { return u.view.shows(u.sideChat) }, func(u *user) {
		if u.phase == resting {
			u.end(ending{})
		}
		u.lastAlert = debt{allowed: true}
		u.submit(aside)
	}},
	{"shell", 1, func(u *user) bool { return u.takesText() && u.phase == resting }, func(u *user) {
		u.end(ending{})
		u.press("C-e", "C-u", "!")
		u.pane.Paste("echo Hello")
		if u.await(u.limit, func() bool { return strings.Contains(u.view.screen, "echo Hello") }) {
			u.press("Enter")
		}
	}},
	{"yes", 14, func(u *user) bool { return u.view.asking }, func(u *user) { u.answerInTerminal("Enter") }},
	{"no", 5, func(u *user) bool { return u.view.asking }, func(u *user) { u.answerInTerminal("Escape") }},
	{"close", 40, func(u *user) bool { return u.view.covered() }, (*user).closeDialog},
	{"interrupt", 4, func(u *user) bool { return u.takesKeys() && u.phase == working }, func(u *user) { u.press(u.interrupt...) }},
	key("esc", 1.5, "Escape"),
	key("ctrl-c", 1, "C-c"),
	key("ctrl-b", 0.7, "C-b"),
	key("shift-tab", 1.5, "BTab"),
	key("ctrl-o", 0.5, "C-o"),
	key("tab", 0.5, "Tab"),
	key("up", 0.7, "Up"),
	key("down", 0.7, "Down"),
	key("right", 0.5, "Right"),
	{"left", 2.5, (*user).takesKeys, func(u *user) {
		u.detached = u.detached || u.leftDetaches
		u.press("Left")
	}},
	{"ctrl-z", 1, func(u *user) bool { return !u.view.exited }, (*user).suspend},
	{"visit", 1, func(u *user) bool { return !u.view.exited }, (*user).visit},
	{"reveal", 8, func(u *user) bool { return u.phase == waiting && u.view.input }, (*user).visit},
	{"start", 10, func(u *user) bool { return u.view.exited }, func(u *user) { u.start() }},
	{"continue", 20, func(u *user) bool { return u.view.exited && u.prompted && !u.detached }, func(u *user) { u.start(u.resume...) }},
}

// commandSteps has a step for each slash command. Those that change the session are likelier.
func (a agent) commandSteps() (steps []step) {
	for _, c := range a.commands {
		changesSession := c.switches || c.detaches || c.forks || c.name == "exit"
		weight := 8 / float64(len(a.commands))
		if changesSession || slices.Contains([]string{"compact", "plan", "side"}, c.name) {
			weight = 0.7
		}
		// Two sessions at work in one terminal would need two truths.
		possible := func(u *user) bool {
			return u.takesText() && u.wait.over && (!changesSession || u.phase == resting && u.runningJob(anyJob) == nil)
		}
		if c.skip == "" {
			steps = append(steps, step{"/" + c.name, weight, possible, func(u *user) { u.typeCommand(c) }})
		}
	}
	return steps
}

func key(name string, weight float64, key string) step {
	return step{name, weight, (*user).takesKeys, func(u *user) { u.press(key) }}
}

func (u *user) takesText() bool { return u.view.input }

// takesKeys is false while a subagent's prompt is hidden, since nothing would show whether a key ended that wait.
func (u *user) takesKeys() bool {
	return !u.view.exited && (u.wait.over || u.view.asking || u.wait.owner == mainThread)
}

// press sends each key once the screen has changed for the one before, if it does.
func (u *user) press(keys ...string) {
	u.movedAt = time.Time{}
	// A key during a stop hook may or may not count as an interruption.
	if u.runningJob(func(j *job) bool { return j.owner == stopHook }) != nil {
		u.end(ending{alert: debt{paid: u.ending.alert.paid}})
	}
	for _, key := range keys {
		before := u.view.screen
		u.pane.Press(key)
		time.Sleep(lookEvery) // or Esc and the next key would be read as one
		u.await(calm/2, func() bool { return u.view.screen != before })
	}
}

// answerInTerminal repeats its key, since agents ignore keys just after a prompt comes up.
func (u *user) answerInTerminal(key string) {
	for tries := 0; tries < 3 && u.view.asking; tries++ {
		confirming := u.view.shows(u.confirming)
		if confirming {
			key = "Enter"
		}
		u.pane.Press(key)
		u.await(u.limit, func() bool { return !u.view.asking || u.view.shows(u.confirming) != confirming })
	}
}

func (u *user) closeDialog() {
	keys := slices.Repeat(u.closers, 2)
	if u.view.shows(u.sideChat) {
		keys = slices.Concat(u.closeSideChat, keys)
	}
	for _, key := range keys {
		u.pane.Press(key)
		if u.await(u.limit, func() bool { return !u.view.covered() }) {
			return
		}
	}
	u.giveUp("a dialog does not close")
}

// paste replaces what is in the agent's input, and reports whether the text appeared.
func (u *user) paste(text string) bool {
	u.pane.Press("C-e", "C-u", "C-u", "C-u", "C-u", "C-u", "C-u")
	before := u.view.screen
	u.pane.Paste(text)
	return u.await(2*u.limit, func() bool { return u.view.screen != before && strings.Contains(u.view.screen, text) })
}

func (u *user) submit(text string) bool {
	if !u.paste(text) {
		return false
	}
	time.Sleep(2 * lookEvery) // for the list of commands to follow the text
	u.observe()
	u.press("Enter")
	return true
}

func (u *user) prompt() {
	// A queued prompt may join the turn that runs, whose commands then still delay the alert.
	if queued := u.phase != resting; u.submit(fmt.Sprint("Task ", u.next())) && !queued {
		u.prompts++
		u.await(patience, u.turnBegan)
	}
}

// turnBegan allows for an agent that first takes up a compaction that was interrupted.
func (u *user) turnBegan() bool { return u.thinks() || u.view.compaction != nil }

func (u *user) typeCommand(c command) {
	u.detached = u.detached || c.detaches
	if c.forks {
		u.otherRows++
	}
	if c.switches {
		u.forgetEnding()
	}
	if u.submit(strings.TrimSpace("/"+c.name+" "+c.argument)) && c.confirm && u.await(u.limit, func() bool { return u.view.covered() }) {
		u.settle()
		u.press("Enter")
	}
}

// forgetEnding accepts any row at rest, and no further alert.
func (u *user) forgetEnding() { u.end(ending{alert: debt{paid: true}}) }

// suspend stops the agent, and brings it back. Rows are not checked meanwhile; alerts are.
func (u *user) suspend() {
	before := strings.Count(u.view.screen, "Stopped")
	u.pane.Press("C-z")
	stopped := false
	for deadline := time.Now().Add(u.limit); !stopped && time.Now().Before(deadline); time.Sleep(lookEvery) {
		stopped = strings.Count(u.pane.Screen(), "Stopped") > before
	}
	if stopped {
		time.Sleep(calm)
		u.pane.Exec("eval", "clear; fg")
		u.w.Wait("the agent to come back", func() bool { return !u.pane.Shows("Stopped") && len(u.pane.Screen()) > 200 })
	}
}

// visit attaches a tmux client to the pane for a moment, which ends a hold that hides the agent's prompt.
func (u *user) visit() {
	defer u.pane.Visit()()
	u.visiting = true
	defer func() { u.visiting = false }()
	if u.phase == waiting {
		u.await(3*u.limit, func() bool { return u.view.asking })
	}
	u.settle()
}

func (u *user) start(args ...string) {
	if u.detached {
		u.otherRows++
	}
	u.prompted, u.detached = false, false
	u.forgetEnding()
	u.press("C-c") // drops the keys that came too late for the agent
	u.pane.Exec("clear")
	u.pane.Exec(slices.Concat(u.Argv, args)...)
	if !u.await(patience, func() bool { return u.view.input }) {
		u.giveUp("the agent does not start")
	}
}
