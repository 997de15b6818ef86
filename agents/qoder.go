package agents

import "time"

// Qoder uses Claude Code's hook format. Whether its prompt shows while the hook
// waits has not been seen, so nodbar takes the cautious side.
var _ = register(Agent{
	Name:     "qoder",
	Label:    "Qoder",
	Programs: []string{"qodercli"},
	Home:     Home{Dir: ".qoder", Variable: "QODER_CONFIG_DIR"},
	Config:   Config{Files: nestedHooks("settings.json", time.Second)},
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart},
		{Name: "UserPromptSubmit", Kind: Prompt},
		{Name: "PreToolUse", Kind: ToolStart},
		{Name: "PermissionRequest", Kind: Ask},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "PostToolUseFailure", Kind: ToolEnd},
		{Name: "Notification", Kind: Waiting},
		{Name: "Stop", Kind: Stop},
		{Name: "StopFailure", Kind: Stop},
		{Name: "SessionEnd", Kind: SessionEnd},
	},
	Dialect: claudeDialect{Hold: Hiding},
	Trails:  titleTrail,
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep: []string{"--model=", "-m=", "--reasoning-effort=", "--thinking=", "--agent=", "--permission-mode=", "--config-dir=",
			"--add-dir=", "--tools=...", "--allowed-tools=", "--disallowed-tools=", "--dangerously-skip-permissions"},
		Inline: func(config []byte) []string { return []string{"--settings", string(config)} },
		Subcommands: []string{"mcp", "plugins", "plugin", "skills", "skill", "hooks", "hook", "agents", "agent", "login", "commit",
			"rollback", "update", "remote-control", "status", "security", "feedback"},
	},
	Source: "the npm package @qoder-ai/qodercli 1.1.52",
})
