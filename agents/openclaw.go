package agents

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"github.com/nodbar/nodbar/assets/plugins"
)

// openclawLimit is within the longest that OpenClaw lets a handler run.
const openclawLimit = 9 * time.Minute

// OpenClaw runs a turn in the terminal's own process ("openclaw chat") or in
// its gateway, which serves every session. Both rename their process alike,
// so the plugin says which it is in.
var _ = register(Agent{
	Name:     "openclaw",
	Label:    "OpenClaw",
	Programs: []string{"openclaw"},
	Home:     Home{Dir: ".openclaw", Variable: "OPENCLAW_STATE_DIR"},
	Config: Config{
		Files:  openclawFiles,
		Check:  checkOpenclaw,
		Notice: "The plugin may read conversations, for titles and summaries. If the gateway runs, restart it: openclaw gateway restart",
	},
	Hooks:   limited(openclawLimit, pluginHooks(Prompt, ToolStart, ToolEnd, Stop, SessionEnd)),
	Dialect: pluginDialect{ToolName: openclawToolName, Can: openclawAbility},
	Launch:  Launch{Resume: []string{"chat", "--session", sessionID}},
	Source:  "docs/plugins/hooks.md and the type declarations of openclaw 2026.6.35",
	RunWith: "2026.6.35",
})

func openclawAbility(kind Kind) ability {
	switch kind {
	case Prompt:
		return canDeny | canHalt
	case ToolStart:
		return canDeny | canRewrite
	}
	return 0
}

func openclawToolName(vendor string) string {
	switch vendor {
	case "memory_get", "sessions_history", "session_status":
		return Read
	case "memory_search", "sessions_list", "agents_list":
		return Search
	case "sessions_spawn", "sessions_yield":
		return Task
	}
	return ""
}

func openclawFiles(w Wiring) []File {
	type schema struct {
		Type string `json:"type"`
	}
	type activation struct {
		OnStartup bool `json:"onStartup"`
	}
	manifest, _ := json.MarshalIndent(struct { // strings and flags always encode
		ID          string     `json:"id"`
		Description string     `json:"description"`
		Activation  activation `json:"activation"`
		Schema      schema     `json:"configSchema"`
	}{"nodbar", "Reports to " + w.Binary, activation{true}, schema{"object"}}, "", "  ")
	entry := func(path ...string) Entry {
		return Entry{Path: append([]string{"plugins", "entries", "nodbar"}, path...), Value: true, Place: Own}
	}
	return append(pluginFile("openclaw", "extensions/nodbar/index.mjs", plugins.OpenClaw)(w),
		File{Path: "extensions/nodbar/openclaw.plugin.json", Whole: append(manifest, '\n')},
		File{Path: "openclaw.json", Syntax: JSON, Entries: []Entry{entry("enabled"), entry("hooks", "allowConversationAccess")}})
}

func checkOpenclaw(w Wiring) []Finding {
	var settings struct {
		Plugins struct {
			Enabled     *bool
			Allow, Deny []string
		}
	}
	w.Read("openclaw.json", JSON, &settings)
	var remedy string
	switch p := settings.Plugins; {
	case p.Enabled != nil && !*p.Enabled:
		remedy = "set plugins.enabled to true"
	case slices.Contains(p.Deny, "nodbar"):
		remedy = `take "nodbar" out of plugins.deny`
	case len(p.Allow) > 0 && !slices.Contains(p.Allow, "nodbar"):
		remedy = `add "nodbar" to plugins.allow`
	default:
		return nil
	}
	return []Finding{{Check: "enabled", Detail: "OpenClaw does not load nodbar's plugin", Remedy: remedy + " in " + filepath.Join(w.Home, "openclaw.json")}}
}
