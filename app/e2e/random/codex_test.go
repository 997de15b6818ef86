//go:build e2e

package random

import (
	"regexp"
	"slices"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

var codex = agent{
	Agent:         rig.Codex,
	seeds:         []uint64{1, 2},
	addHooks:      func(w *rig.World) { w.Write("~/.codex/hooks.json", otherHooks) },
	resume:        []string{"resume", "--last"},
	interrupt:     []string{"Escape"},
	closers:       []string{"Escape", "Escape", "C-c"},
	closeSideChat: []string{"C-c", "Right", "Enter"}, // it asks before it archives the chat
	commands: slices.Concat(
		plain("agents", "approve", "compact", "config", "copy", "daemon", "diff", "exit", "experimental", "export", "hooks", "ide",
			"import", "init", "keymap", "mcp", "memories", "mention", "model", "permissions", "pets", "plan", "plugins", "presets", "ps", "pwd",
			"recap", "side", "skills", "status", "statusline", "stop", "subagents", "theme", "title", "tui", "warnings", "worktree"),
		[]command{
			{name: "archive", switches: true},
			{name: "cd", switches: true}, // it forks the session
			{name: "clear", switches: true},
			{name: "delete", switches: true},
			{name: "fork", confirm: true, switches: true},
			{name: "goal", argument: "Finish the work"},
			{name: "new", confirm: true, switches: true},
			{name: "rename", argument: "A better name"},
			{name: "resume", confirm: true, switches: true},
			{name: "review", argument: "the last change"},
		},
		skipped(needsNetwork, "feedback", "logout", "rc", "voice"),
		skipped(changesKeys, "raw", "vim"),
	),

	input:    regexp.MustCompile(`(?m)^─.*\n›.*(\n  .*)*\n─`),
	dialog:   regexp.MustCompile(`│›|│ esc close|esc back|Command Center`),
	busy:     regexp.MustCompile(`esc to interrupt|\A[⠀-⣿]`),
	retrying: regexp.MustCompile(`Reconnecting\.\.\.`),
	asking:   regexp.MustCompile(`Yes, proceed \(y\)|enter to submit answer|Implement this plan\?`),
	planning: regexp.MustCompile(`  Plan mode`),
	sideChat: regexp.MustCompile(`Ask a follow-up question`),
	loading:  regexp.MustCompile(`(?m)^─+\s+\? for shortcuts *$`), // the line with the model is missing
	leaving:  regexp.MustCompile(`To reconnect, run:`),

	compaction: regexp.MustCompile(`^You are performing a CONTEXT CHECKPOINT COMPACTION`),
	errand:     regexp.MustCompile(aside),

	run:             func(command string) model.Reply { return codexRuns(command, 30000) },
	runInBackground: func(command string) model.Reply { return codexRuns(command, 250) },
	delegate: func(task string) model.Reply {
		return model.Use("multi_agent_v1.spawn_agent", model.Args{"message": task})
	},
	form: func(question string) model.Reply {
		form := formOf(question)
		form["id"] = "colour"
		return model.Use("message_user.request_user_input", model.Args{"questions": []model.Args{form}})
	},
	plan: func(*rig.World, *model.Held) model.Reply {
		return model.Say("<proposed_plan>\n1. Make the file.\n</proposed_plan>")
	},

	stopHooksRun: true, formsNeedPlan: true, keepsSubagentsPrompt: true,
}

// codexRuns is a command that Codex waits for, at most for so many milliseconds.
func codexRuns(command string, wait int) model.Reply {
	return model.Use("exec_command", model.Args{
		"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?", "yield_time_ms": wait, "login": false,
	})
}
