package agents

import (
	"time"

	"github.com/tidwall/gjson"
)

// CodeBuddy uses Claude Code's hook format. It shows its own prompt only once the
// permission hook has returned, and takes no lasting permission from it.
var _ = register(Agent{
	Name:     "codebuddy",
	Label:    "CodeBuddy Code",
	Programs: []string{"codebuddy", "cbc"},
	Home:     Home{Dir: ".codebuddy", Variable: "CODEBUDDY_CONFIG_DIR"},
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
	Dialect: codebuddyDialect{claudeDialect{Hold: Hiding}},
	Trails:  titleTrail,
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep: []string{"--model=", "--fallback-model=", "--effort=", "--agent=", "--permission-mode=", "--add-dir=...",
			"--allowedTools=...", "--disallowedTools=...", "--tools=", "--dangerously-skip-permissions", "-y"},
		Inline: func(config []byte) []string { return []string{"--settings", string(config)} },
		Subcommands: []string{"config", "mcp", "sandbox", "plugin", "doctor", "update", "install", "daemon", "ps", "logs",
			"attach", "kill", "auto-mode"},
	},
	Source:  "the headless CodeBuddy Code 2.117.0 in the npm package @tencent-ai/agent-sdk",
	RunWith: "headless, in its SDK 0.3.201",
})

type codebuddyDialect struct{ claudeDialect }

func (d codebuddyDialect) Decode(hook Hook, payload []byte) (Event, error) {
	event, err := d.claudeDialect.Decode(hook, payload)
	switch {
	case err != nil:
	case hook.Name == "Stop" && event.Summary == "Interrupted by user":
		event.Outcome, event.Summary = Interrupted, "" // its transcript has this as an error
	case hook.Name == "Stop" && codebuddyFailed(event.Transcript):
		event.Outcome = Failed
	case hook.Name == "PostToolUse" && event.Tool != nil && event.Tool.Result == Unknown:
		if gjson.GetBytes(event.Tool.Output, "exitCode").Raw == "0" && !gjson.GetBytes(event.Tool.Input, "run_in_background").Bool() {
			event.Tool.Result = Passed
		}
	case hook.Name == "Notification" && event.Kind != Waiting:
		event.Kind = Ignored // the notice of a login has no session
	}
	return event, err
}

// codebuddyFailed tells an API error, which ends the turn with an ordinary Stop.
func codebuddyFailed(transcript string) bool {
	for _, line := range newestLines(transcript) {
		if gjson.GetBytes(line, "type").Str == "message" {
			return gjson.GetBytes(line, "providerData.error").IsObject()
		}
	}
	return false
}

// titleTrail reads the titles in a transcript that has them as Claude Code's does.
func titleTrail(session SessionRef) []Trail {
	if session.Transcript == "" {
		return nil
	}
	return []Trail{{Path: session.Transcript, Read: func(line []byte) []Event {
		switch gjson.GetBytes(line, "type").Str {
		case "ai-title":
			return []Event{{Kind: Note, Title: Title{Text: gjson.GetBytes(line, "aiTitle").Str, Rank: Generated}}}
		case "custom-title":
			return []Event{{Kind: Note, Title: Title{Text: gjson.GetBytes(line, "customTitle").Str, Rank: FromUser}}}
		}
		return nil
	}}}
}
