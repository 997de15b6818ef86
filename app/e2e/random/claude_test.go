//go:build e2e

package random

import (
	"regexp"
	"slices"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

var claude = agent{
	Agent:     rig.Claude,
	seeds:     []uint64{1, 2},
	addHooks:  func(w *rig.World) { w.Write(".claude/settings.json", otherHooks) },
	resume:    []string{"--continue"},
	interrupt: []string{"Escape"},
	closers:   []string{"Escape", "Escape", "Enter"},
	commands: slices.Concat(
		plain("add-dir", "autocompact", "cd", "changelog", "color", "compact", "config", "context", "copy", "diff", "effort", "exit", "export",
			"help", "hooks", "list-agents", "mcp", "memory", "mobile", "model", "output-style", "permissions", "plan", "plugin",
			"powerup", "recap", "reload-plugins", "reload-skills", "sandbox", "scroll-speed", "skills", "status", "tasks", "terminal-setup",
			"theme", "tui", "usage", "workflows", "auto-mode-setup", "focus",
			"batch", "claude-api", "code-review", "dataviz", "debug", "deep-research", "doctor", "fewer-permission-prompts", "init", "insights", "loop",
			"plugin-authoring", "run", "run-skill-generator", "security-review", "simplify", "statusline", "team-onboarding", "update-config", "verify",
			"workflow-authoring"),
		[]command{
			{name: "background", detaches: true},
			{name: "branch", switches: true},
			{name: "btw", argument: aside},
			{name: "clear", switches: true},
			{name: "fork", forks: true},
			{name: "goal", argument: "Finish the work"},
			{name: "rename", argument: "A better name"},
			{name: "resume", confirm: true, switches: true},
			{name: "rewind", switches: true},
			{name: "subtask", argument: "Look around"},
		},
		skipped(needsNetwork, "bug", "fast", "feedback", "login", "logout"),
		skipped(opensProgram, "ide", "keybindings", "radio", "stickers"),
	),

	input:    regexp.MustCompile(`(?m)^─.*\n❯.*(\n  .*)*\n─`),
	dialog:   regexp.MustCompile(`❯.describe a task for a new session|(?i:enter to view|esc to (close|return))`),
	busy:     regexp.MustCompile(`(?m)esc to interrupt|^[·✢✳✶✻✽*] [A-Z][^\n]*(…|retrying in)`),
	retrying: regexp.MustCompile(`(?i)retrying in`),
	asking:   regexp.MustCompile(`Do you want to proceed\?|Type something else|Would you like to proceed\?|Exit plan mode\?`),
	untold:   regexp.MustCompile(`enter to stay in auto mode`),
	putOff:   regexp.MustCompile(`It shows once you send or clear`),
	planning: regexp.MustCompile(`plan mode on`),
	moved:    regexp.MustCompile(`Your session moved to the background`),

	unhooked:     regexp.MustCompile(`Auto mode (can|couldn).t check`),
	unhookedMode: regexp.MustCompile(`auto mode on`),

	compaction: regexp.MustCompile(`^CRITICAL: Respond with TEXT ONLY`),
	errand:     regexp.MustCompile(aside + `|SUGGESTION MODE|stepped away`),
	forkMark:   "<fork-boilerplate>",
	mainTool:   "AskUserQuestion",

	run: func(command string) model.Reply { return model.Use("Bash", model.Args{"command": command}) },
	runInBackground: func(command string) model.Reply {
		return model.Use("Bash", model.Args{"command": command, "run_in_background": true})
	},
	delegate: func(task string) model.Reply {
		return model.Use("Agent", model.Args{"description": "Help", "prompt": task, "subagent_type": "general-purpose"})
	},
	form: func(question string) model.Reply {
		form := formOf(question)
		form["multiSelect"] = false
		return model.Use("AskUserQuestion", model.Args{"questions": []model.Args{form}})
	},
	// The plan is a file, whose name Claude Code makes up and tells the model.
	plan: func(w *rig.World, request *model.Held) model.Reply {
		for _, name := range regexp.MustCompile(`/\.claude/plans/[\w-]+\.md`).FindAll(request.Body, -1) {
			w.Write("~"+string(name), "1. Make the file.\n")
		}
		return model.Use("ExitPlanMode", model.Args{})
	},

	jobsWake: true, stopHooksRun: true, leftDetaches: true, subagentHidesStopHook: true,
}
