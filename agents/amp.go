package agents

import "github.com/nodbar/nodbar/assets/plugins"

var _ = register(Agent{
	Name:     "amp",
	Label:    "Amp",
	Programs: []string{"amp", "amp.exe"}, // npm's binary has the second name on every system
	Home:     Home{Dir: ".config/amp", Variable: "XDG_CONFIG_HOME", Below: "amp"},
	Config:   Config{Files: pluginFile("amp", "plugins/nodbar.ts", plugins.Amp)},
	Hooks:    pluginHooks(SessionStart, Prompt, ToolStart, ToolEnd, Waiting, Working, Stop, Note),
	Dialect:  pluginDialect{ToolName: ampToolName, Can: ampAbility},
	Launch: Launch{
		Resume: []string{"threads", "continue", sessionID},
		Keep:   []string{"--settings-file=", "--ide", "--no-ide", "--notifications", "--no-notifications", "--no-remote-control-terminal"},
	},
	Source: "`amp plugins show-docs` of @ampcode/cli 0.0.1790142911",
})

// ampAbility allows for Amp's plugins having no way to add text to a tool's result.
func ampAbility(kind Kind) ability {
	switch kind {
	case ToolStart:
		return pluginAbility(kind) &^ canAddContext
	case ToolEnd:
		return pluginAbility(kind) &^ (canAddContext | canDeny)
	}
	return pluginAbility(kind)
}

func ampToolName(vendor string) string {
	switch vendor {
	case "finder":
		return Search
	case "oracle", "librarian":
		return Task
	case "read_web_page":
		return Fetch
	case "undo_edit", "format_file":
		return Edit
	}
	return ""
}
