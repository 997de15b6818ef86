package agents

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Gemini CLI only announces its permission prompt, and no hook can answer it.
// It runs no hook on Esc, and an ordinary AfterAgent on an API error, so those
// come from its transcript.
var _ = register(Agent{
	Name:     "gemini",
	Label:    "Gemini CLI",
	Programs: []string{"gemini"},
	Home:     Home{Dir: ".gemini", Variable: "GEMINI_CLI_HOME", Below: ".gemini"},
	Config:   Config{Files: geminiFiles},
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart},
		{Name: "BeforeAgent", Kind: Prompt},
		{Name: "BeforeTool", Kind: ToolStart, Gate: true},
		{Name: "Notification", Kind: Waiting},
		{Name: "AfterTool", Kind: ToolEnd},
		{Name: "AfterAgent", Kind: Stop},
		{Name: "SessionEnd", Kind: SessionEnd},
	},
	Dialect: geminiDialect{},
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep: []string{
			"--model=", "-m=", "--approval-mode=", "--yolo", "-y", "--sandbox", "-s", "--policy=", "--admin-policy=",
			"--include-directories=", "--allowed-mcp-server-names=", "--extensions=", "-e=", "--screen-reader",
		},
	},
	Trails:  func(s SessionRef) []Trail { return lineTrail(s.Transcript, geminiLine) },
	Source:  "docs/hooks/reference.md and the code of @google/gemini-cli 0.72.0",
	RunWith: "0.72.0",
})

// geminiFiles names each hook, or Gemini would show its whole command while it runs.
func geminiFiles(w Wiring) []File {
	type command struct {
		Type    string `json:"type"`
		Name    string `json:"name"`
		Command string `json:"command"`
		Timeout int64  `json:"timeout"`
	}
	type group struct {
		Hooks []command `json:"hooks"`
	}
	file := File{Path: "settings.json", Syntax: JSON}
	for _, hook := range w.Hooks {
		value := group{[]command{{"command", "nodbar", w.Command(hook), hook.Timeout().Milliseconds()}}}
		file.Entries = append(file.Entries, Entry{Path: []string{"hooks", hook.Name}, Value: value})
	}
	return []File{file}
}

type geminiDialect struct{}

type geminiPayload struct {
	SessionID  string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Cwd        string          `json:"cwd"`
	Prompt     string          `json:"prompt"`
	Response   string          `json:"prompt_response"`
	StopActive bool            `json:"stop_hook_active"`
	ToolName   string          `json:"tool_name"`
	ToolInput  json.RawMessage `json:"tool_input"`
	ToolOutput json.RawMessage `json:"tool_response"`
	Notice     string          `json:"notification_type"`
	Details    json.RawMessage `json:"details"`
	Reason     string          `json:"reason"`
}

func (geminiDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p geminiPayload
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	event := Event{SessionID: p.SessionID, Cwd: p.Cwd, Transcript: p.Transcript}
	if p.ToolName != "" {
		event.Tool = renamedTool(geminiToolName, p.ToolName, p.ToolInput, p.Cwd)
	}
	switch {
	case hook.Kind == Prompt:
		event.Prompt = p.Prompt
	case hook.Kind == ToolStart && event.Tool != nil && event.Tool.Name == AskUser:
		event.Request = formRequest(formQuestions([]byte(gjson.GetBytes(p.ToolInput, "questions").Raw)), Hiding)
	case hook.Kind == ToolStart && event.Tool != nil && event.Tool.Name == LeavePlan:
		event.Request = &Request{Kind: Plan, Format: Plain, Text: firstText(gjson.ParseBytes(p.ToolInput), "plan_filename", "plan_path")}
	case hook.Kind == ToolEnd && event.Tool != nil:
		event.Tool.Output, event.Tool.Result = p.ToolOutput, geminiResult(event.Tool, p.ToolOutput)
	case hook.Kind == Waiting && p.Notice == "ToolPermission":
		event.Kind, event.Tool, event.Request, event.Summary = geminiPrompt(gjson.ParseBytes(p.Details), p.Cwd)
	case hook.Kind == Waiting:
		event.Kind = Ignored
	case hook.Kind == Stop:
		event.Summary, event.Continued = strings.TrimPrefix(p.Response, "[no response text]"), p.StopActive
	case hook.Kind == SessionEnd:
		event.UserExit = p.Reason == "clear" || p.Reason == "logout" // a hang-up is an "exit" too
	}
	return event, nil
}

func geminiToolName(vendor string) string {
	switch {
	case vendor == "get_internal_docs", vendor == "read_mcp_resource":
		return Read
	case vendor == "list_mcp_resources":
		return Search
	case vendor == "invoke_agent", vendor == "complete_task":
		return Task
	case vendor == "update_topic", vendor == "enter_plan_mode", strings.HasPrefix(vendor, "tracker_"):
		return Todo
	}
	return ""
}

// geminiPrompt describes the prompt that is up. Its details name no tool, so
// only a command or an edit can be matched to the call that it is about.
func geminiPrompt(details gjson.Result, cwd string) (_ Kind, _ *Tool, _ *Request, summary string) {
	input := json.RawMessage(details.Raw)
	switch details.Get("type").Str {
	case "exec":
		tool := toolNamed(Bash, "run_shell_command", input, cwd)
		return Ask, tool, &Request{Kind: Permission, Text: tool.Command, Format: Command}, ""
	case "edit":
		return Ask, toolNamed(Edit, "replace", input, cwd), &Request{Kind: Permission, Text: details.Get("fileDiff").Str, Format: Diff}, ""
	}
	return Waiting, nil, nil, details.Get("title").Str
}

// geminiResult reads a shell's status from the lines that Gemini CLI and Qwen
// Code put after its output. Gemini leaves out a status of 0.
func geminiResult(tool *Tool, response json.RawMessage) Result {
	if failure := gjson.GetBytes(response, "error"); failure.IsObject() || failure.Str != "" {
		return ToolFailed
	}
	if tool.Name != Bash {
		return Passed
	}
	output, _, ended := cutAtLast(gjson.GetBytes(response, "llmContent").Str, "\nProcess Group PGID: ")
	if !ended || gjson.GetBytes(tool.Input, "is_background").Bool() {
		return Unknown
	}
	for {
		var line string
		output, line, _ = cutAtLast(output, "\n")
		switch label, value, _ := strings.Cut(line, ": "); {
		case label == "Background PIDs", label == "Signal" && value == "(none)":
		case label == "Signal", label == "Exit Code" && value != "0":
			return ToolFailed
		default:
			return Passed
		}
	}
}

func cutAtLast(text, separator string) (before, after string, found bool) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return text, "", false
	}
	return text[:at], text[at+len(separator):], true
}

type geminiReply struct {
	Continue      *bool  `json:"continue,omitempty"`
	StopReason    string `json:"stopReason,omitempty"`
	SystemMessage string `json:"systemMessage,omitempty"`
	Decision      Choice `json:"decision,omitempty"`
	Reason        string `json:"reason,omitempty"`
	Specific      struct {
		Input   json.RawMessage `json:"tool_input,omitempty"`
		Context string          `json:"additionalContext,omitempty"`
	} `json:"hookSpecificOutput,omitzero"`
}

func (geminiDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	can := canWarn
	switch hook.Kind {
	case SessionStart:
		can |= canAddContext
	case Prompt, ToolEnd:
		can |= canDeny | canHalt | canAddContext
	case ToolStart:
		can |= canDeny | canHalt | canRewrite
	case Stop:
		can |= canDeny | canHalt
	}
	decision, unhonoured := can.narrow(answersAsRefusal(event, decision))
	out := geminiReply{SystemMessage: decision.Warning}
	out.Specific.Input, out.Specific.Context = decision.Input, decision.Context
	if decision.Choice == Deny {
		out.Decision, out.Reason = Deny, decision.reason()
	}
	if decision.Halt {
		out.Continue, out.StopReason = new(false), decision.reason()
	}
	return replyOf(out, unhonoured)
}

// lineTrail follows one JSON-lines file, if its path is known.
func lineTrail(path string, read func(line []byte) []Event) []Trail {
	if path == "" {
		return nil
	}
	return []Trail{{Path: path, Read: read}}
}

// lineTime is a transcript line's time, or zero.
func lineTime(line []byte) time.Time {
	at, _ := time.Parse(time.RFC3339, gjson.GetBytes(line, "timestamp").Str)
	return at
}

func geminiLine(line []byte) []Event {
	content := gjson.GetBytes(line, "content").Str
	switch kind := gjson.GetBytes(line, "type").Str; {
	case kind == "info" && content == "Request cancelled.":
		return []Event{{Kind: Stop, Outcome: Interrupted, At: lineTime(line)}}
	case kind == "error" && strings.HasPrefix(content, "[API Error: "):
		reason := strings.TrimPrefix(content, "[API Error: ")
		if message := gjson.Get(reason, "error.message").Str; strings.HasPrefix(reason, "{") && message != "" {
			reason = message
		}
		return []Event{{Kind: Stop, Outcome: Failed, Summary: strings.TrimSuffix(reason, "]"), At: lineTime(line)}}
	}
	if title := gjson.GetBytes(line, "$set.summary").Str; title != "" {
		return []Event{{Kind: Note, Title: Title{Text: title, Rank: Generated}}}
	}
	return nil
}
