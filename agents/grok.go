package agents

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Grok reads Claude Code's replies, but sends payloads of its own. It loads every
// file in its hooks folder, so nodbar touches none of the user's.
var _ = register(Agent{
	Name:     "grok",
	Label:    "Grok",
	Programs: []string{"grok"},
	Home:     Home{Dir: ".grok", Variable: "GROK_HOME"},
	Config:   Config{Files: nestedHooks("hooks/nodbar.json", time.Second)},
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart},
		{Name: "UserPromptSubmit", Kind: Prompt},
		{Name: "PreToolUse", Kind: ToolStart, Gate: true},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "PostToolUseFailure", Kind: ToolEnd},
		{Name: "PermissionDenied", Kind: Working},
		{Name: "Notification", Kind: Waiting},
		{Name: "Stop", Kind: Stop},
		{Name: "StopFailure", Kind: Stop},
		{Name: "StopCancelled", Kind: Stop},
		{Name: "SessionEnd", Kind: SessionEnd},
	},
	Dialect: grokDialect{},
	Trails:  grokTrails,
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep: []string{"--model=", "-m=", "--agent=", "--permission-mode=", "--always-approve", "--sandbox=", "--allow=", "--deny=",
			"--tools=", "--disallowed-tools=", "--reasoning-effort=", "--disable-web-search", "--no-plan", "--no-subagents",
			"--no-alt-screen", "--minimal", "--fullscreen"},
	},
	Source:  "the hooks guide in @xai-official/grok 1.0.41, and xai-org/grok-build of 2026-08-19",
	RunWith: "1.0.41",
})

type grokDialect struct{}

type grokPayload struct {
	SessionID   string            `json:"sessionId"`
	Cwd         string            `json:"cwd"`
	Transcript  string            `json:"transcriptPath"`
	Subagent    string            `json:"subagentType"`
	Prompt      string            `json:"prompt"`
	ToolName    string            `json:"toolName"`
	ToolUseID   string            `json:"toolUseId"`
	ToolInput   json.RawMessage   `json:"toolInput"`
	Truncated   bool              `json:"toolInputTruncated"`
	ToolResult  json.RawMessage   `json:"toolResult"`
	Running     bool              `json:"isBackgrounded"`
	Notice      string            `json:"notificationType"`
	Message     string            `json:"message"`
	Reason      string            `json:"reason"`
	CancelledBy string            `json:"cancelledBy"`
	LastMessage string            `json:"lastAssistantMessage"`
	StopActive  bool              `json:"stopHookActive"`
	Background  []json.RawMessage `json:"backgroundTasks"`
}

func (grokDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p grokPayload
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	event := Event{
		Kind: hook.Kind, SessionID: p.SessionID, Cwd: p.Cwd, Transcript: p.Transcript, Prompt: p.Prompt,
		Tool: p.tool(hook), Summary: p.LastMessage, Continued: p.StopActive, Background: len(p.Background) > 0,
	}
	switch hook.Name {
	case "PreToolUse":
		if p.Truncated && event.Tool != nil && !event.Tool.ReadOnly() {
			event.Request = permissionFor(event.Tool, Gate)
			event.Request.Cut = true
		}
	case "Notification":
		switch p.Notice {
		case "permission_prompt", "elicitation_dialog":
			event.Summary = p.Message
		case "idle_prompt":
			event.Kind = Idle
		default:
			event.Kind = Ignored
		}
	case "Stop":
		if p.Reason == "shutdown" || p.Reason == "channel_closed" {
			event.Kind = Ignored // a second Stop, sent after SessionEnd
		}
	case "StopFailure":
		event.Outcome = Failed
	case "StopCancelled":
		event.Outcome = Interrupted
		if p.CancelledBy == "runtime" {
			event.Outcome, event.Summary = Failed, "Grok gave up: "+strings.ReplaceAll(p.Reason, "_", " ")
		}
	}
	if p.Subagent != "" {
		event = ofUnnamedParent(event, p.SessionID)
	}
	return event, nil
}

// ofUnnamedParent marks an event as a subagent's where the payload names only the
// subagent's own session. The agent's process then tells whose it is.
func ofUnnamedParent(event Event, subagent string) Event {
	event.SessionID, event.Subagent, event.Transcript = "", subagent, ""
	if event.Kind == SessionStart || event.Kind == Prompt || event.Kind == Stop || event.Kind == SessionEnd || event.Kind == Idle {
		event.Kind = Ignored
	}
	return event
}

func (p grokPayload) tool(hook Hook) *Tool {
	if p.ToolName == "" {
		return nil
	}
	name := commonName(p.ToolName)
	switch p.ToolName {
	case "monitor":
		name = Bash
	case "spawn_subagent", "get_command_or_subagent_output":
		name = Task
	case "search_tool", "scheduler_list":
		name = Search
	case "enter_plan_mode":
		name = Todo
	}
	tool := toolNamed(name, p.ToolName, p.ToolInput, p.Cwd)
	tool.CallID, tool.Output = p.ToolUseID, p.ToolResult
	switch {
	case hook.Name == "PermissionDenied":
		tool.Result = Refused
	case hook.Name == "PostToolUseFailure" || gjson.GetBytes(p.ToolResult, "exit_code").Int() != 0:
		tool.Result = ToolFailed
	case hook.Name == "PostToolUse" && !p.Running:
		tool.Result = Passed
	}
	return tool
}

func (grokDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	var can ability
	switch hook.Name {
	case "UserPromptSubmit":
		can = canDeny
	case "PreToolUse":
		can = canDeny | canRewrite | canAddContext | canWarn
	case "PostToolUse":
		can = canDeny | canAddContext
	case "PostToolUseFailure":
		can = canAddContext
	case "Stop":
		can = canDeny | canHalt
	}
	return claudeReplyWithin(can, hook, event, decision)
}

// claudeReplyWithin answers in Claude Code's shape, for an agent that acts on only part of it.
func claudeReplyWithin(can ability, hook Hook, event Event, decision Decision) Reply {
	decision, unhonoured := can.narrow(decision)
	reply := claudeDialect{}.Encode(hook, event, decision)
	reply.Unhonoured = append(unhonoured, reply.Unhonoured...)
	return reply
}

// grokTrails finds the session's title, and an answer given in the terminal,
// which no hook tells of until the tool has ended.
func grokTrails(session SessionRef) []Trail {
	if session.Transcript == "" {
		return nil
	}
	folder := filepath.Dir(session.Transcript)
	return []Trail{
		{Path: filepath.Join(folder, "summary.json"), Whole: true, Read: func(data []byte) []Event {
			title := Title{Text: gjson.GetBytes(data, "generated_title").Str, Rank: Generated}
			if gjson.GetBytes(data, "title_is_manual").Bool() {
				title.Rank = FromUser
			}
			if title.Text == "" {
				return nil
			}
			return []Event{{Kind: Note, Title: title}}
		}},
		{Path: filepath.Join(folder, "events.jsonl"), Read: func(line []byte) []Event {
			// A call that needed no prompt is logged too, with no wait.
			entry := gjson.ParseBytes(line)
			if entry.Get("type").Str != "permission_resolved" || entry.Get("wait_ms").Int() == 0 {
				return nil
			}
			return []Event{{Kind: Working, At: entry.Get("ts").Time()}}
		}},
	}
}
