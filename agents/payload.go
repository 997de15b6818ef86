package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
)

// readPayload decodes a hook's payload. A field whose type a vendor has changed
// is left out: to lose the whole event would leave the row false, and skip the user's hooks.
func readPayload(payload []byte, into any) error {
	if !bytes.HasPrefix(bytes.TrimSpace(payload), []byte("{")) {
		return errors.New("it is not a JSON object")
	}
	err := json.Unmarshal(payload, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}

// fillFromCommonFields reads a payload in which the agent's own dialect found no
// session. Vendors keep moving to Claude Code's field names, and a tool call that
// went unread would pass the user's guard.
func (e *Event) fillFromCommonFields(payload []byte) {
	var p claudePayload
	if readPayload(payload, &p) != nil {
		return
	}
	e.SessionID, e.Cwd, e.Transcript = p.SessionID, cmp.Or(e.Cwd, p.Cwd), cmp.Or(e.Transcript, p.Transcript)
	switch {
	case e.Kind == Prompt:
		e.Prompt = cmp.Or(e.Prompt, p.Prompt)
	case e.Kind == Stop:
		e.Summary = cmp.Or(e.Summary, p.LastMessage)
	case (e.Kind == ToolStart || e.Kind == ToolEnd) && e.Tool == nil && p.ToolName != "":
		e.Tool = NewTool(p.ToolName, p.ToolInput, e.Cwd)
		e.Tool.CallID, e.Tool.Output = p.ToolUseID, p.ToolOutput
	}
}
