package agents

import "github.com/nodbar/nodbar/assets/plugins"

// piHooks are the events of the Pi plugin, which Pi's forks load too.
func piHooks() []Hook {
	return pluginHooks(SessionStart, Prompt, ToolStart, ToolEnd, Waiting, Working, Idle, Stop, Note, SessionEnd)
}

var _ = register(Agent{
	Name:     "pi",
	Label:    "Pi",
	Programs: []string{"pi"},
	Home:     Home{Dir: ".pi/agent", Variable: "PI_CODING_AGENT_DIR"},
	Config:   Config{Files: pluginFile("pi", "extensions/nodbar.js", plugins.Pi)},
	Hooks:    piHooks(),
	Dialect:  pluginDialect{},
	Launch: Launch{
		Resume: []string{"--session", sessionID},
		Keep: []string{
			"--provider=", "--model=", "--models=", "--thinking=", "--session-dir=", "--agent-dir=", "--tui-mode=",
			"--tools=", "-t=", "--exclude-tools=", "-xt=", "--no-tools", "-nt", "--no-builtin-tools", "-nbt", "--no-mcp",
			"--extension=", "-e=", "--skill=", "--no-skills", "-ns", "--no-context-files", "-nc", "--no-approve", "-na", "--offline",
		},
	},
	Source:  "docs/extensions.md and the type declarations of @earendil-works/pi-coding-agent 1.10.0",
	RunWith: "1.10.0",
})
