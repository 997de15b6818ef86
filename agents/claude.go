package agents

var _ = register(Agent{
	Name:     "claude",
	Label:    "Claude Code",
	Programs: []string{"claude"},
	Home:     Home{Dir: ".claude", Variable: "CLAUDE_CONFIG_DIR"},
	Config:   claudeConfig,
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart},
		{Name: "UserPromptSubmit", Kind: Prompt},
		{Name: "PreToolUse", Kind: ToolStart},
		{Name: "PermissionRequest", Kind: Ask, Since: "2.0.45"},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "PostToolUseFailure", Kind: ToolEnd, Since: "2.1.0"},
		{Name: "Notification", Kind: Waiting},
		{Name: "Stop", Kind: Stop},
		{Name: "StopFailure", Kind: Stop, Since: "2.1.78"},
		{Name: "SessionEnd", Kind: SessionEnd},
	},
	Dialect: claudeDialect{Hold: Beside},
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep:   []string{"--model=", "--permission-mode=", "--add-dir=..."},
		Inline: func(config []byte) []string { return []string{"--settings", string(config)} },
	},
})
