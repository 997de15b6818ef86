//go:build e2e

package random

import (
	"regexp"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

// agent is what the random user knows of one real agent.
type agent struct {
	rig.Agent
	// seeds are those that CI runs.
	seeds []uint64
	// addHooks installs another tool's hooks, which run the script otherHook.
	addHooks func(*rig.World)
	// resume is the arguments that reopen its last session.
	resume []string
	// interrupt is the keys that stop a turn, and closers those that may close a dialog, likeliest first.
	interrupt, closers []string
	closeSideChat      []string
	commands           []command

	// What its screen shows.
	input    *regexp.Regexp // it takes a prompt, unless dialog matches too
	dialog   *regexp.Regexp
	busy     *regexp.Regexp
	retrying *regexp.Regexp
	asking   *regexp.Regexp // a permission prompt, a form or a plan
	// confirming is a second page of a prompt, where Enter confirms the answer.
	confirming *regexp.Regexp
	planning   *regexp.Regexp
	sideChat   *regexp.Regexp
	// loading is shown beside an input that has no session yet.
	loading *regexp.Regexp
	// leaving is its last words, which may come seconds before its process ends.
	leaving *regexp.Regexp
	// moved is the view that opens once the session has gone to a worker.
	moved *regexp.Regexp

	// What marks a request to the model as no step of a turn.
	compaction, errand *regexp.Regexp
	// forkMark is in the task of a subagent that the user starts.
	forkMark string
	// mainTool is offered to no subagent, not even one that a command starts.
	mainTool string

	// The model's replies that use its tools. One that it lacks is nil.
	run, runInBackground func(command string) model.Reply
	delegate             func(task string) model.Reply
	form                 func(question string) model.Reply
	plan                 func(*rig.World, *model.Held) model.Reply

	// jobsWake says that the end of a background command starts a turn.
	jobsWake bool
	// awaitsSubagents says that a turn lasts as long as its subagents.
	awaitsSubagents bool
	// stopHooksRun says that a turn lasts as long as another tool's stop hook.
	stopHooksRun bool
	// formsNeedPlan says that it offers forms only in plan mode.
	formsNeedPlan bool
	// leftDetaches says that Left moves the session to a process that outlives the terminal.
	leftDetaches bool

	// Limits that docs/agents.md lists.
	noRowUntilPrompt bool
	// unhooked is on the screen of a prompt that fires no hook, and unhookedMode marks the mode that has such prompts.
	unhooked, unhookedMode *regexp.Regexp
	// untold is a dialog that the agent opens by itself, and reports as it does one of the user's.
	untold *regexp.Regexp
	// putOff stands in for a prompt while the user has typed something.
	putOff *regexp.Regexp
	// subagentHidesStopHook says that it reports a stop hook that runs as it does a subagent that works.
	subagentHidesStopHook bool
	// keepsSubagentsPrompt says that a subagent's prompt stays on screen after nodbar has answered it.
	keepsSubagentsPrompt bool
}

var agents = []agent{claude, codex, openCode}

// command is a slash command that an agent lists.
type command struct {
	name string
	// argument follows the name, and confirm presses Enter in the dialog that opens.
	argument string
	confirm  bool
	// switches says that the terminal may then show another session, or an earlier turn.
	switches bool
	// detaches says that the session then outlives the terminal, and forks that a copy of it does.
	detaches, forks bool
	// skip is why it is never typed.
	skip string
}

// Reasons to skip a command.
const (
	needsNetwork = "it needs the network or a login"
	opensProgram = "it opens an editor or a browser"
	changesKeys  = "it changes the keys or the layout that the random user relies on"
)

func plain(names ...string) (commands []command) {
	for _, name := range names {
		commands = append(commands, command{name: name})
	}
	return commands
}

func skipped(why string, names ...string) (commands []command) {
	for _, name := range names {
		commands = append(commands, command{name: name, skip: why})
	}
	return commands
}

// otherHook stands for another tool's hook. A step arms it for one event, by writing a script for it to run once.
const otherHook = `#!/bin/sh
mv "$HOME/armed-$1" "$HOME/fired-$1" 2>/dev/null || exit 0
. "$HOME/fired-$1"
`

// otherHooks is the "hooks" object of Claude Code and Codex.
const otherHooks = `{"hooks": {
  "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "~/other-hook prompt"}]}],
  "PreToolUse": [{"hooks": [{"type": "command", "command": "~/other-hook tool"}]}],
  "Stop": [{"hooks": [{"type": "command", "command": "~/other-hook stop"}]}]
}}
`

func formOf(question string) model.Args {
	options := []model.Args{{"label": "Red", "description": "The red one"}, {"label": "Blue", "description": "The blue one"}}
	return model.Args{"header": "Colour", "question": question, "options": options}
}
