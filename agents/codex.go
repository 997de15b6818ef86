package agents

var _ = register(Agent{
	Name:     "codex",
	Label:    "Codex",
	Programs: []string{"codex"},
	Home:     Home{Dir: ".codex", Variable: "CODEX_HOME"},
	Config:   codexConfig,
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart},
		{Name: "UserPromptSubmit", Kind: Prompt},
		{Name: "PreToolUse", Kind: ToolStart},
		{Name: "PermissionRequest", Kind: Ask},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "Stop", Kind: Stop},
		{Name: "Interrupt", Kind: Stop},
		{Name: "SessionEnd", Kind: SessionEnd},
	},
	Dialect: claudeDialect{Hold: Hiding},
	Launch:  Launch{Resume: []string{"resume", sessionID}, Keep: []string{"--model=", "-m="}},
})
