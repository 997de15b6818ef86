// Package claude declares Claude Code.
package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/agents/dialect"
	"github.com/nodbar/nodbar/agents/model"
)

// Agent is Claude Code.
var Agent = model.Agent{
	Name:     "claude",
	Label:    "Claude Code",
	Programs: []string{"claude"},
	Home:     model.Home{Dir: ".claude", Variable: "CLAUDE_CONFIG_DIR"},
	Config:   model.Config{Files: dialect.NestedHooks("settings.json", time.Second), Live: true, Check: checkConfig},
	Hooks: []model.Hook{
		{Name: "SessionStart", Kind: model.SessionStart, Since: "1.0.62"},
		{Name: "UserPromptSubmit", Kind: model.Prompt, Since: "1.0.54"},
		{Name: "PreToolUse", Kind: model.ToolStart},
		{Name: "PermissionRequest", Kind: model.Ask, Since: "2.0.45"},
		{Name: formHook, Kind: model.Ask, Since: "2.1.76"},
		{Name: "PostToolUse", Kind: model.ToolEnd, Tools: hookedTools, ToolsSince: "2.1.358"}, // the first version that it was checked with
		{Name: "PostToolUseFailure", Kind: model.ToolEnd, Since: "2.0.56"},
		{Name: "Notification", Kind: model.Waiting},
		{Name: "Stop", Kind: model.Stop},
		{Name: "StopFailure", Kind: model.Stop, Since: "2.1.78"},
		{Name: "Interrupt", Kind: model.Stop, Since: "2.1.358"}, // the first version that it was seen in
		{Name: "SubagentStop", Kind: model.Idle, Since: "1.0.41"},
		{Name: "SessionEnd", Kind: model.SessionEnd, Since: "1.0.85"},
		{Name: "SubagentStart", Kind: model.Note, Since: "2.0.43"},
		{Name: "PreCompact", Kind: model.Note, Since: "1.0.48"},
		{Name: "PostCompact", Kind: model.Note, Since: "2.1.76"},
		{Name: "TaskCompleted", Kind: model.Note, Since: "2.1.33", Optional: true},
	},
	Dialect:    codeDialect{dialect.Claude{Can: dialect.ClaudeAbilities, Refine: refine}},
	NoAnswer:   model.AgentAsks,
	AllowSkips: model.SkipsPrompt,
	Unattended: unattended,
	Trails:     trails,
	AddChoices: offerAutoMode,
	Roster:     roster,
	Lead:       func(run model.Invocation) string { return run.Flag("--parent-session-id") },
	// Cursor and Grok run these hooks too. Their variables are no sign of that, because
	// Claude Code inherits them when it runs in their terminal, so check the payload.
	Impostor: func(_ func(string) string, payload []byte) bool {
		return slices.ContainsFunc(gjson.GetManyBytes(payload, "cursor_version", "conversation_id", "hookEventName"), gjson.Result.Exists)
	},
	Launch: model.Launch{
		Resume: []string{"--resume", model.IDPlaceholder},
		// --settings, --mcp-config and --agents are left out: their JSON may hold secrets.
		Keep: []string{
			"--model=", "--fallback-model=", "--effort=", "--agent=", "--permission-mode=", "--add-dir=...", "--plugin-dir=",
			"--tools=...", "--allowedTools=...", "--allowed-tools=...", "--disallowedTools=...", "--disallowed-tools=...",
			"--dangerously-skip-permissions", "--allow-dangerously-skip-permissions", "--restricted", "--setting-sources=",
			"--autocompact=", "--disable-slash-commands", "--chrome", "--no-chrome", "--ide", "--verbose", "--ax-screen-reader",
		},
		Inline: func(config []byte) []string { return []string{"--settings", string(config)} },
		Links: map[string]string{
			"claude-app": "claude://code/continue?session=${CLAUDE_CODE_HOST_SESSION_ID}",
			"vscode":     "vscode://anthropic.claude-code/open?session=${id}",
			"cursor":     "cursor://anthropic.claude-code/open?session=${id}",
		},
		Subcommands: []string{
			"accept-program", "agents", "attach", "auth", "auto-mode", "config", "doctor", "gateway", "import", "install", "kill", "logs",
			"mcp", "plugin", "plugins", "purge", "respawn", "rm", "setup-token", "stop", "ultrareview", "update", "upgrade",
		},
	},
	StatusLine:       statusLine,
	ContinuesAtReset: true,

	Screen:  screen,
	Source:  "payloads recorded from @anthropic-ai/claude-code 2.1.358; its changelog and older packages for each event's first version",
	RunWith: "2.1.358",
}

// unattended recognises print mode, unless a host program shows its prompts. The variables
// are not enough: a background session has ATTENDED=0, and a nested run inherits its entry point.
func unattended(run model.Invocation) bool {
	if run.Flag("--permission-prompts") == "none" {
		return true
	}
	if run.Flag("--permission-prompt-tool") == "stdio" || run.HasFlag("--sdk-url", "--bg-spare") {
		return false
	}
	if run.HasFlag("-p", "--print") || pipedByAnotherClaude(run) {
		return true
	}
	entryPoint := run.Getenv("CLAUDE_CODE_ENTRYPOINT")
	if attended := run.Getenv("CLAUDE_CODE_SESSION_ATTENDED"); attended != "" {
		return attended == "0" && entryPoint != "cli"
	}
	return strings.HasPrefix(entryPoint, "sdk-") // older versions
}

// pipedByAnotherClaude recognises print mode without its flag, in a run that another session's
// tool started. Under an editor or the desktop app, such a run inherits the marks of an attended one.
func pipedByAnotherClaude(run model.Invocation) bool {
	args := run.Args()
	if len(args) == 0 || filepath.Base(args[0]) != "claude" || run.Redirected == nil || run.Inherited == nil {
		return false
	}
	return run.Redirected(1) && run.Inherited("CLAUDECODE") != ""
}

// refine adds what only Claude Code itself reports.
func refine(hook model.Hook, p dialect.ClaudePayload, event *model.Event) {
	if p.Title != "" {
		event.Title = model.Title{Text: p.Title, Rank: model.Generated}
	}
	switch tool := event.Tool; {
	case hook.Kind == model.Waiting && p.Notice == "idle_prompt":
		event.Kind = model.Idle
	case hook.Kind == model.Waiting && event.Kind != model.Waiting:
		event.Kind = model.Ignored
	case hook.Name == "StopFailure":
		event.Summary = cmp.Or(event.Summary, p.Error)
	case hook.Name == "Interrupt":
		event.Refused = p.Reason == "permission_denied"
	case hook.Name == "PreCompact":
		event.Activity = model.Compacting
	case hook.Name == "PostCompact", hook.Kind == model.SessionStart && p.Source == "compact":
		event.Activity = model.Ordinary
	case hook.Kind == model.Prompt:
		event.Woken = strings.HasPrefix(p.Prompt, "<task-notification>")
	case tool == nil:
	case hook.Kind == model.Ask:
		event.Request = requestFor(tool, p)
		event.Request.MayBeBeside = beganInForeground(p.Transcript, p.AgentID)
	case hook.Name == "PostToolUseFailure" && p.Interrupt:
		tool.Result = model.Unknown
	case hook.Name == "PostToolUse" && tool.Result == model.Unknown:
		readResult(tool)
	}
	if tool := event.Tool; tool != nil && tool.CallID != "" {
		tool.EndInFile = endsInTranscript(tool.Vendor)
	}
}
