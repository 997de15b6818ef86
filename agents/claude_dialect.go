package agents

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// claudeDialect is the hook format that Claude Code began and others follow.
type claudeDialect struct {
	// Hold is what holding this agent's PermissionRequest does.
	Hold Hold
}

type claudePayload struct {
	SessionID   string          `json:"session_id"`
	Transcript  string          `json:"transcript_path"`
	Cwd         string          `json:"cwd"`
	AgentID     string          `json:"agent_id"`
	Prompt      string          `json:"prompt"`
	ToolName    string          `json:"tool_name"`
	ToolInput   json.RawMessage `json:"tool_input"`
	ToolOutput  json.RawMessage `json:"tool_response"`
	ToolUseID   string          `json:"tool_use_id"`
	LastMessage string          `json:"last_assistant_message"`
	StopActive  bool            `json:"stop_hook_active"`
	Background  json.RawMessage `json:"background_tasks"`
	Notice      string          `json:"notification_type"`
	Message     string          `json:"message"`
	Reason      string          `json:"reason"`
	Mode        string          `json:"permission_mode"`
	Title       string          `json:"session_title"`
	Suggestions json.RawMessage `json:"permission_suggestions"`
}

func (d claudeDialect) Decode(hook Hook, payload []byte) (Event, error) {
	_, event, err := d.decode(hook, payload)
	return event, err
}

func (d claudeDialect) decode(hook Hook, payload []byte) (claudePayload, Event, error) {
	var p claudePayload
	if err := readPayload(payload, &p); err != nil {
		return p, Event{}, err
	}
	event := Event{
		Kind: hook.Kind, SessionID: p.SessionID, Subagent: p.AgentID, Cwd: p.Cwd, Transcript: p.Transcript,
		Prompt: p.Prompt, Summary: p.LastMessage, Continued: p.StopActive,
		Background: gjson.GetBytes(p.Background, "#").Int() > 0,
	}
	if p.ToolName != "" {
		event.Tool = NewTool(p.ToolName, p.ToolInput, p.Cwd)
		event.Tool.CallID, event.Tool.Output = p.ToolUseID, p.ToolOutput
	}
	switch tool := event.Tool; {
	case hook.Kind == Ask && tool != nil:
		event.Request = requestFor(tool, d.Hold)
	case hook.Kind == ToolStart && tool != nil && tool.Name == AskUser && (p.Mode == "bypassPermissions" || p.Mode == ""):
		// No PermissionRequest may follow in that mode, or in a version too old to name its mode.
		event.Request = formRequest(questionsOf(tool), NoHold)
	case hook.Kind == ToolEnd && tool != nil && (hook.Name == "PostToolUseFailure" || reportsFailure(tool)):
		tool.Result = ToolFailed
	case hook.Name == "Stop" && !gjson.GetBytes(payload, "last_assistant_message").Exists():
		event.Summary = lastReply(p.Transcript)
	case hook.Name == "StopFailure":
		event.Outcome = Failed
	case hook.Name == "Interrupt":
		event.Outcome = Interrupted
	case hook.Name == "Notification":
		event.Kind = Note
		// Older versions give a notice no type.
		untyped := p.Notice == "" && (strings.Contains(p.Message, "needs your") || strings.Contains(p.Message, "permission"))
		if untyped || p.Notice == "permission_prompt" || p.Notice == "elicitation_dialog" || p.Notice == "elicitation_url_dialog" {
			event.Kind, event.Summary = Waiting, p.Message
		}
	case hook.Kind == SessionEnd:
		event.UserExit = p.Reason != "other"
	}
	return p, event, nil
}

// requestFor is what an agent asks about a call: a form, a plan, or leave to run it.
func requestFor(tool *Tool, hold Hold) *Request {
	switch plan := gjson.GetBytes(tool.Input, "plan").Str; {
	case tool.Name == AskUser:
		return formRequest(questionsOf(tool), hold)
	case tool.Name == LeavePlan && plan != "":
		return &Request{Kind: Plan, Hold: hold, Text: plan, Format: Plain, Choices: []Choice{Allow, Deny}}
	}
	return permissionFor(tool, hold)
}

// reportsFailure is for versions that tell of a failed call in an ordinary PostToolUse.
func reportsFailure(tool *Tool) bool {
	output := gjson.ParseBytes(tool.Output)
	return output.IsObject() && (output.Get("is_error").Bool() || output.Get("isError").Bool() || tool.Name == Bash && output.Get("exit_code").Int() != 0)
}

// lastReply is the newest turn's last text, for versions whose Stop leaves it out.
func lastReply(transcript string) string {
	for _, line := range newestLines(transcript) {
		entry := gjson.ParseBytes(line)
		message := entry.Get("[message,payload,@this].0")
		text := firstText(message, "content", `content.#(type%"*text")#.text|@reverse|0`)
		switch role := firstText(entry, "message.role", "payload.role", "role", "type"); {
		case text == "" || entry.Get("isSidechain").Bool() || entry.Get("isMeta").Bool():
		case role == "assistant":
			return text
		case role == "user":
			return ""
		}
	}
	return ""
}

type claudeReply struct {
	Continue      *bool        `json:"continue,omitempty"`
	StopReason    string       `json:"stopReason,omitempty"`
	SystemMessage string       `json:"systemMessage,omitempty"`
	Decision      string       `json:"decision,omitempty"`
	Reason        string       `json:"reason,omitempty"`
	Specific      *claudeEvent `json:"hookSpecificOutput,omitempty"`
}

type claudeEvent struct {
	Name       string          `json:"hookEventName"`
	Permission Choice          `json:"permissionDecision,omitempty"`
	Reason     string          `json:"permissionDecisionReason,omitempty"`
	Input      json.RawMessage `json:"updatedInput,omitempty"`
	Context    string          `json:"additionalContext,omitempty"`
	Decision   *claudeAnswer   `json:"decision,omitempty"`
}

type claudeAnswer struct {
	Behavior    Choice          `json:"behavior"`
	Message     string          `json:"message,omitempty"`
	Interrupt   bool            `json:"interrupt,omitempty"`
	Input       json.RawMessage `json:"updatedInput,omitempty"`
	Permissions []claudeUpdate  `json:"updatedPermissions,omitempty"`
}

func (claudeDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	return replyOf(claudeReplyTo(hook, answersAsRefusal(event, decision)), nil)
}

func claudeReplyTo(hook Hook, decision Decision) claudeReply {
	out := claudeReply{SystemMessage: decision.Warning}
	specific := claudeEvent{Name: hook.Name, Context: decision.Context, Input: decision.Input}
	switch denied := decision.Choice == Deny; {
	case decision.Choice == "":
	case hook.Kind == Ask && denied:
		specific.Decision = &claudeAnswer{Behavior: Deny, Message: decision.reason()}
	case hook.Kind == Ask:
		specific.Decision = &claudeAnswer{Behavior: Allow}
	case hook.Kind == ToolStart && denied:
		specific.Permission, specific.Reason, specific.Input = Deny, decision.reason(), nil
	case hook.Kind == ToolStart:
		specific.Permission, specific.Reason = Allow, decision.Message
	case denied:
		out.Decision, out.Reason = "block", decision.reason()
	}
	if decision.Halt {
		out.Continue, out.StopReason = new(false), decision.Message
	}
	if specific.Decision != nil || specific.Permission != "" || specific.Context != "" || specific.Input != nil {
		out.Specific = &specific
	}
	return out
}
