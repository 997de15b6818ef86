package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// output is what a command may print: a Result, or the reply of a hook that
// was written for Claude Code or Codex.
type output struct {
	Result
	Reason         string `json:"reason"`
	Continue       *bool  `json:"continue"`
	StopReason     string `json:"stopReason"`
	SystemMessage  string `json:"systemMessage"`
	SuppressOutput bool   `json:"suppressOutput"`
	Specific       struct {
		Event      string                     `json:"hookEventName"`
		Permission Decision                   `json:"permissionDecision"`
		Reason     string                     `json:"permissionDecisionReason"`
		Input      map[string]json.RawMessage `json:"updatedInput"`
		Context    string                     `json:"additionalContext"`
		Answer     struct {
			Behavior Decision `json:"behavior"`
			Message  string   `json:"message"`
		} `json:"decision"`
	} `json:"hookSpecificOutput"`
}

// parseOutput reads a command's output. It is a result if it begins with "{",
// or if its last line is a decision: a stray echo must not hide a denial.
// An unknown field is an error, so that a misspelt one can't either.
func parseOutput(stdout []byte, p Payload) (Result, error) {
	var before []byte
	text := bytes.TrimSpace(bytes.TrimPrefix(stdout, []byte(byteOrderMark)))
	if !bytes.HasPrefix(text, []byte("{")) {
		start := bytes.LastIndex(text, []byte("\n{")) + 1
		if start == 0 || !bytes.Contains(text[start:], []byte(`ecision"`)) || !json.Valid(text[start:]) {
			return plainOutput(string(stdout), p), nil
		}
		before, text = text[:start], text[start:]
	}
	var out output
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&out); err != nil {
		return Result{}, fmt.Errorf("its output is not a result: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if decoder.InputOffset() < int64(len(text)) {
		return Result{}, errors.New("its output goes on after the result")
	}
	result := out.Result
	result.Decision = cmp.Or(out.Specific.Permission, out.Specific.Answer.Behavior, out.Decision)
	switch result.Decision {
	case "block":
		result.Decision = Deny
	case "approve":
		result.Decision = Allow
	}
	result.Message = cmp.Or(out.Message, out.Specific.Reason, out.Specific.Answer.Message, out.Reason, out.StopReason)
	result.Stop = out.Stop || out.Continue != nil && !*out.Continue
	result.Stdout = string(before) + out.Stdout
	result.Context = joinLines(out.Context, out.Specific.Context)
	result.Warning = joinLines(out.Warning, out.SystemMessage)
	if result.ModifiedInput == nil {
		result.ModifiedInput = out.Specific.Input
	}
	return result, nil
}
