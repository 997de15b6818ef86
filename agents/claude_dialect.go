package agents

import (
	"encoding/json"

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
}

func (d claudeDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p claudePayload
	if err := json.Unmarshal(payload, &p); err != nil {
		return Event{}, err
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
	switch {
	case hook.Kind == Ask && event.Tool != nil:
		event.Request = permissionFor(event.Tool, d.Hold)
	case hook.Name == "PostToolUseFailure" && event.Tool != nil:
		event.Tool.Result = ToolFailed
	case hook.Name == "StopFailure":
		event.Outcome = Failed
	case hook.Name == "Interrupt":
		event.Outcome = Interrupted
	case hook.Name == "Notification":
		event.Kind, event.Summary = Waiting, p.Message
		if p.Notice != "permission_prompt" && p.Notice != "elicitation_dialog" {
			event.Kind = Note
		}
	case hook.Kind == SessionEnd:
		event.UserExit = p.Reason != "other"
	}
	return event, nil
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
	Permission string          `json:"permissionDecision,omitempty"`
	Reason     string          `json:"permissionDecisionReason,omitempty"`
	Input      json.RawMessage `json:"updatedInput,omitempty"`
	Context    string          `json:"additionalContext,omitempty"`
	Decision   *claudeAnswer   `json:"decision,omitempty"`
}

type claudeAnswer struct {
	Behavior string `json:"behavior"`
	Message  string `json:"message,omitempty"`
}

func (d claudeDialect) Encode(hook Hook, _ Event, decision Decision) Reply {
	out := claudeReply{SystemMessage: decision.Warning}
	specific := claudeEvent{Name: hook.Name, Context: decision.Context, Input: decision.Input}
	switch {
	case decision.Choice == "":
	case hook.Kind == Ask && decision.Choice == Deny:
		specific.Decision = &claudeAnswer{Behavior: "deny", Message: decision.Message}
	case hook.Kind == Ask:
		specific.Decision = &claudeAnswer{Behavior: "allow"}
	case hook.Kind == ToolStart:
		specific.Permission, specific.Reason = string(decision.Choice), decision.Message
	case decision.Choice == Deny:
		out.Decision, out.Reason = "block", decision.Message
	}
	if decision.Halt {
		out.Continue, out.StopReason = new(false), decision.Message
	}
	if specific.Decision != nil || specific.Permission != "" || specific.Context != "" || specific.Input != nil {
		out.Specific = &specific
	}
	if out == (claudeReply{}) {
		return Reply{}
	}
	stdout, _ := json.Marshal(out)
	return Reply{Stdout: stdout}
}
