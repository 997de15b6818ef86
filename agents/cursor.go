package agents

import (
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"
)

// Cursor's editor and its command line share one hooks file. An event name that
// it does not know makes it drop the whole file, and a reply that does not fit
// the event blocks the tool; no output is the documented way to let it pass.
var _ = register(Agent{
	Name:     "cursor",
	Label:    "Cursor",
	Programs: []string{"cursor-agent"},
	Home:     Home{Dir: ".cursor"},
	Config:   Config{Files: cursorFiles},
	Hooks: []Hook{
		{Name: "sessionStart", Kind: SessionStart},
		{Name: "beforeSubmitPrompt", Kind: Prompt},
		{Name: "preToolUse", Kind: ToolStart, Gate: true},
		{Name: "postToolUse", Kind: ToolEnd},
		{Name: "postToolUseFailure", Kind: ToolEnd},
		{Name: "afterAgentResponse", Kind: Note},
		{Name: "stop", Kind: Stop},
		{Name: "sessionEnd", Kind: SessionEnd},
	},
	Dialect: cursorDialect{},
	// Grok runs the hooks in Cursor's file too.
	Impostor: func(_ func(string) string, payload []byte) bool {
		return gjson.GetBytes(payload, "hookEventName").Exists()
	},
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep:   []string{"--model=", "--mode=", "--sandbox=", "--workspace=", "--force", "-f", "--yolo"},
	},
	Source: "cursor.com/docs/hooks (hooks.json version 1), and public reports on cursor-agent 2026.09.10",
})

func cursorFiles(w Wiring) []File {
	type handler struct {
		Command string `json:"command"`
		Timeout int64  `json:"timeout"`
	}
	file := File{Path: "hooks.json", Syntax: JSON, Entries: []Entry{{Path: []string{"version"}, Value: 1, Place: IfMissing}}}
	for _, hook := range w.Hooks {
		value := handler{w.Command(hook), int64(hook.Timeout() / time.Second)}
		file.Entries = append(file.Entries, Entry{Path: []string{"hooks", hook.Name}, Value: value})
	}
	return []File{file}
}

type cursorDialect struct{}

type cursorPayload struct {
	Conversation string          `json:"conversation_id"`
	Roots        []string        `json:"workspace_roots"`
	Cwd          string          `json:"cwd"`
	Transcript   string          `json:"transcript_path"`
	Prompt       string          `json:"prompt"`
	ToolName     string          `json:"tool_name"`
	ToolUseID    string          `json:"tool_use_id"`
	ToolInput    json.RawMessage `json:"tool_input"`
	ToolOutput   json.RawMessage `json:"tool_output"`
	Failure      string          `json:"failure_type"`
	Interrupt    bool            `json:"is_interrupt"`
	Text         string          `json:"text"`
	Status       string          `json:"status"`
	Loops        int             `json:"loop_count"`
	Reason       string          `json:"reason"`
}

func (cursorDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p cursorPayload
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	event := Event{
		SessionID: p.Conversation, Cwd: p.Cwd, Transcript: p.Transcript, Prompt: p.Prompt,
		Summary: p.Text, Continued: p.Loops > 0, UserExit: p.Reason == "user_close",
	}
	if event.Cwd == "" && len(p.Roots) > 0 {
		event.Cwd = p.Roots[0]
	}
	if p.ToolName != "" {
		event.Tool = NewTool(p.ToolName, unquotedJSON(p.ToolInput), event.Cwd)
		event.Tool.CallID, event.Tool.Output = p.ToolUseID, unquotedJSON(p.ToolOutput)
		switch {
		case p.Failure == "permission_denied" || p.Interrupt:
			event.Tool.Result = Refused
		case hook.Name == "postToolUseFailure" || gjson.GetBytes(event.Tool.Output, "exitCode").Int() != 0:
			event.Tool.Result = ToolFailed
		case hook.Kind == ToolEnd:
			event.Tool.Result = Passed
		}
	}
	switch {
	case hook.Kind == Stop && p.Status == "aborted":
		event.Outcome = Interrupted
	case hook.Kind == Stop && p.Status == "error":
		event.Outcome = Failed
	}
	return event, nil
}

// unquotedJSON opens a JSON value that a vendor sent inside a string.
func unquotedJSON(raw json.RawMessage) json.RawMessage {
	if text := gjson.ParseBytes(raw).Str; json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return raw
}

type cursorReply struct {
	Continue     *bool           `json:"continue,omitempty"`
	Permission   Choice          `json:"permission,omitempty"`
	UserMessage  string          `json:"user_message,omitempty"`
	AgentMessage string          `json:"agent_message,omitempty"`
	Input        json.RawMessage `json:"updated_input,omitempty"`
	Context      string          `json:"additional_context,omitempty"`
	FollowUp     string          `json:"followup_message,omitempty"`
}

func (cursorDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	var can ability
	switch hook.Kind {
	case SessionStart, ToolEnd:
		can = canAddContext
	case Prompt:
		can = canDeny | canHalt
	case ToolStart:
		can = canDeny | canRewrite
	case Stop:
		if can = canHalt; event.Outcome == "" {
			can |= canDeny
		}
	}
	d, unhonoured := can.narrow(decision)
	out := cursorReply{Input: d.Input, Context: d.Context}
	switch {
	case hook.Kind == Prompt && (d.Choice == Deny || d.Halt):
		out.Continue, out.UserMessage = new(false), d.Message
	case hook.Kind == ToolStart && d.Choice == Deny:
		out = cursorReply{Permission: Deny, UserMessage: d.Message, AgentMessage: d.Message}
	case hook.Kind == ToolStart && d.Choice.Approves():
		out.Permission = Allow
	case hook.Kind == Stop && d.Choice == Deny && !d.Halt:
		out.FollowUp = d.reason()
	}
	return replyOf(out, unhonoured)
}
