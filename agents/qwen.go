package agents

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// qwenPatience ends a request before Qwen Code stops listening, which it does
// after 60 seconds whatever the hook's timeout, leaving the hook to run.
const qwenPatience = 55 * time.Second

// Qwen Code has Claude Code's events and Gemini CLI's tools. Its PreToolUse
// comes after the permission prompt, so it also tells of a Yes in the terminal.
var _ = register(Agent{
	Name:     "qwen",
	Label:    "Qwen Code",
	Programs: []string{"qwen"},
	Home:     Home{Dir: ".qwen", Variable: "QWEN_HOME"},
	// Timeouts were once in milliseconds. Any of 1000 or more is still read that way.
	Config: Config{Files: nestedHooks("settings.json", time.Millisecond)},
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart},
		{Name: "UserPromptSubmit", Kind: Prompt},
		{Name: "PreToolUse", Kind: ToolStart},
		{Name: "PermissionRequest", Kind: Ask, Limit: qwenPatience},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "PostToolUseFailure", Kind: ToolEnd},
		{Name: "Notification", Kind: Waiting},
		{Name: "Stop", Kind: Stop},
		{Name: "StopFailure", Kind: Stop, Supervised: true},
		{Name: "SessionEnd", Kind: SessionEnd},
	},
	Dialect: qwenDialect{},
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep: []string{
			"--model=", "-m=", "--fallback-model=", "--auth-type=", "--approval-mode=", "--yolo", "-y", "--sandbox", "-s",
			"--include-directories=", "--add-dir=", "--allowed-mcp-server-names=", "--core-tools=...", "--exclude-tools=...",
			"--extensions=", "-e=", "--output-style=", "--screen-reader",
		},
	},
	Trails:  func(s SessionRef) []Trail { return lineTrail(s.Transcript, qwenLine) },
	Source:  "docs/features/hooks.md and the code of @qwen-code/qwen-code 0.24.4",
	RunWith: "0.24.4",
})

type qwenDialect struct{}

type qwenPayload struct {
	claudePayload
	Submitted string `json:"submitted_prompt"`
	Interrupt bool   `json:"is_interrupt"`
	Error     string `json:"error"`
	Details   string `json:"error_details"`
}

func (qwenDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p qwenPayload
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	event := Event{SessionID: p.SessionID, Subagent: p.AgentID, Cwd: p.Cwd, Transcript: p.Transcript}
	if p.ToolName != "" {
		event.Tool = renamedTool(qwenToolName, p.ToolName, p.ToolInput, p.Cwd)
		event.Tool.CallID, event.Tool.Output = p.ToolUseID, p.ToolOutput
	}
	switch {
	case hook.Kind == Prompt && p.Prompt == "" && p.Submitted == "":
		event.Kind = Ignored // each batch of tool results is submitted as an empty prompt
	case hook.Kind == Prompt:
		event.Prompt, event.Title = p.Prompt, PromptTitle(p.Submitted)
	case hook.Kind == Ask && event.Tool != nil:
		event.Request = qwenRequest(event.Tool)
	case hook.Name == "PostToolUse" && event.Tool != nil:
		event.Tool.Result = geminiResult(event.Tool, p.ToolOutput)
	case hook.Kind == ToolEnd && event.Tool != nil && !p.Interrupt:
		event.Tool.Result = ToolFailed
	case hook.Kind == Waiting && p.Notice == "permission_prompt":
		event.Summary = p.Message
	case hook.Kind == Waiting && p.Notice == "idle_prompt":
		event.Kind = Idle // sent at once, and the only word of an Esc
	case hook.Kind == Waiting:
		event.Kind = Ignored
	case hook.Name == "StopFailure":
		event.Outcome, event.Summary = Failed, strings.TrimSuffix(p.Error+": "+p.Details, ": ")
	case hook.Kind == Stop:
		event.Summary, event.Continued = strings.TrimPrefix(p.LastMessage, "[no response text]"), p.StopActive
		event.Background = gjson.GetBytes(p.Background, `#(status=="running")`).Exists()
	case hook.Kind == SessionEnd:
		event.UserExit = p.Reason == "clear" || p.Reason == "logout" // a hang-up is a "prompt_input_exit" too
	}
	return event, nil
}

func qwenToolName(vendor string) string {
	switch vendor {
	case "exec": // runs JavaScript, not a shell
		return vendor
	case "monitor":
		return Bash
	}
	return ""
}

// qwenRequest offers no approval of a plan, since Qwen Code ignores a hook's.
func qwenRequest(tool *Tool) *Request {
	switch tool.Name {
	case AskUser:
		return formRequest(formQuestions([]byte(gjson.GetBytes(tool.Input, "questions").Raw)), Hiding)
	case LeavePlan:
		return &Request{Kind: Plan, Hold: Hiding, Text: gjson.GetBytes(tool.Input, "plan").Str, Format: Plain, Choices: []Choice{Deny}}
	}
	return permissionFor(tool, Hiding)
}

type qwenReply struct {
	Continue      *bool     `json:"continue,omitempty"`
	StopReason    string    `json:"stopReason,omitempty"`
	SystemMessage string    `json:"systemMessage,omitempty"`
	Decision      string    `json:"decision,omitempty"`
	Reason        string    `json:"reason,omitempty"`
	Specific      qwenEvent `json:"hookSpecificOutput,omitzero"`
}

type qwenEvent struct {
	Name       string      `json:"hookEventName"`
	Permission Choice      `json:"permissionDecision,omitempty"`
	Reason     string      `json:"permissionDecisionReason,omitempty"`
	Context    string      `json:"additionalContext,omitempty"`
	Answer     *qwenAnswer `json:"decision,omitempty"`
}

type qwenAnswer struct {
	Behavior Choice          `json:"behavior"`
	Message  string          `json:"message,omitempty"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
}

// qwenAbility follows Qwen Code's behaviour, which is less than its docs list.
func qwenAbility(hook Hook, decision Decision) ability {
	switch hook.Name {
	case "SessionStart", "PostToolUseFailure":
		return canAddContext
	case "UserPromptSubmit":
		return canDeny | canHalt | canAddContext
	case "PreToolUse":
		return canDeny
	case "PermissionRequest":
		if decision.Choice.Approves() {
			return canRewrite
		}
		return canDeny
	case "PostToolUse":
		return canAddContext
	case "Stop":
		return canDeny | canWarn
	}
	return 0
}

func (qwenDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	decision = answersAsRefusal(event, decision)
	decision, unhonoured := qwenAbility(hook, decision).narrow(decision)
	out := qwenReply{SystemMessage: decision.Warning, Specific: qwenEvent{Context: decision.Context}}
	switch denied := decision.Choice == Deny; {
	case hook.Kind == Ask && denied:
		out.Specific.Answer = &qwenAnswer{Behavior: Deny, Message: decision.reason()}
	case hook.Kind == Ask && decision.Choice.Approves():
		out.Specific.Answer = &qwenAnswer{Behavior: Allow, Input: decision.Input}
	case hook.Kind == ToolStart && denied:
		out.Specific.Permission, out.Specific.Reason = Deny, decision.reason()
	case denied:
		out.Decision, out.Reason = "block", decision.reason()
	}
	if decision.Halt {
		out.Continue, out.StopReason = new(false), decision.reason()
	}
	if out.Specific != (qwenEvent{}) {
		out.Specific.Name = hook.Name
	}
	return replyOf(out, unhonoured)
}

func qwenLine(line []byte) []Event {
	title := Title{Text: gjson.GetBytes(line, "systemPayload.customTitle").Str, Rank: FromUser}
	if title.Text == "" || gjson.GetBytes(line, "subtype").Str != "custom_title" {
		return nil
	}
	if gjson.GetBytes(line, "systemPayload.titleSource").Str == "auto" {
		title.Rank = Generated
	}
	return []Event{{Kind: Note, Title: title}}
}
