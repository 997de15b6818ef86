package agents

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Copilot CLI's permissionRequest runs before its own rules, so also for the
// commands that it would never ask about. It is therefore left unconnected: the
// gate is preToolUse, and a real prompt is known from the notification.
var _ = register(Agent{
	Name:     "copilot",
	Label:    "Copilot CLI",
	Programs: []string{"copilot"},
	Home:     Home{Dir: ".copilot", Variable: "COPILOT_HOME"},
	Config:   Config{Files: copilotFiles},
	Hooks: []Hook{
		{Name: "sessionStart", Kind: SessionStart},
		{Name: "userPromptSubmitted", Kind: Prompt},
		{Name: "preToolUse", Kind: ToolStart, Gate: true},
		{Name: "notification", Kind: Waiting},
		{Name: "postToolUse", Kind: ToolEnd},
		{Name: "postToolUseFailure", Kind: ToolEnd},
		{Name: "agentStop", Kind: Stop},
		{Name: "sessionEnd", Kind: SessionEnd},
	},
	Dialect: copilotDialect{},
	Launch: Launch{
		Resume: []string{"--resume=" + sessionID},
		Keep: []string{
			"--model=", "--reasoning-effort=", "--context=", "--agent=", "--add-dir=", "--plugin-dir=",
			"--allow-tool=...", "--deny-tool=...", "--available-tools=...", "--excluded-tools=...", "--deny-url=...",
			"--allow-all-tools", "--allow-all-paths", "--allow-all-urls", "--allow-all", "--yolo", "--disallow-temp-dir",
			"--secret-env-vars=...", "--disable-mcp-server=", "--disable-builtin-mcps", "--experimental", "--screen-reader",
			"--no-auto-update", "--no-ask-user", "--no-custom-instructions", "--no-remote",
		},
	},
	Trails:  copilotTrails,
	Source:  "GitHub's Copilot hooks reference, checked against @github/copilot 1.0.102",
	RunWith: "1.0.102",
})

func copilotFiles(w Wiring) []File {
	type command struct {
		Type    string `json:"type"`
		Bash    string `json:"bash"`
		Timeout int64  `json:"timeoutSec"`
	}
	file := File{Path: "hooks/nodbar.json", Syntax: JSON, Entries: []Entry{{Path: []string{"version"}, Value: 1, Place: IfMissing}}}
	for _, hook := range w.Hooks {
		value := command{"command", w.Command(hook), int64(hook.Timeout().Seconds())}
		file.Entries = append(file.Entries, Entry{Path: []string{"hooks", hook.Name}, Value: value})
	}
	return []File{file}
}

type copilotDialect struct{}

type copilotPayload struct {
	SessionID  string          `json:"sessionId"`
	AgentID    string          `json:"agentId"`
	ParentID   string          `json:"parentAgentId"`
	Cwd        string          `json:"cwd"`
	Prompt     string          `json:"prompt"`
	ToolName   string          `json:"toolName"`
	ToolArgs   json.RawMessage `json:"toolArgs"` // inside a string in older versions
	ToolResult json.RawMessage `json:"toolResult"`
	StopActive bool            `json:"stop_hook_active"`
	Notice     string          `json:"notification_type"`
	Message    string          `json:"message"`
}

func (copilotDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p copilotPayload
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	// A subagent's sessionId is its own. A sessionEnd's reason is "user_exit" even on a hang-up.
	event := Event{SessionID: cmp.Or(p.ParentID, p.SessionID), Cwd: p.Cwd, Prompt: p.Prompt, Continued: p.StopActive}
	if p.ParentID != "" {
		event.Subagent = p.AgentID
	}
	if p.ToolName != "" {
		event.Tool = renamedTool(copilotToolName, p.ToolName, unquotedJSON(p.ToolArgs), p.Cwd)
	}
	switch {
	case event.Subagent != "" && (hook.Kind == Prompt || hook.Kind == Stop):
		event.Kind = Ignored
	case hook.Kind == ToolStart && event.Tool != nil && event.Tool.Name == AskUser:
		event.Request = formRequest(copilotQuestions(gjson.ParseBytes(event.Tool.Input)), Hiding)
	case hook.Kind == ToolStart && event.Tool != nil && event.Tool.Name == LeavePlan:
		event.Request = &Request{Kind: Plan, Format: Plain, Text: gjson.GetBytes(event.Tool.Input, "summary").Str}
	case hook.Kind == ToolEnd && event.Tool != nil:
		event.Tool.Output, event.Tool.Result = p.ToolResult, copilotResult(event.Tool, gjson.ParseBytes(p.ToolResult))
	case hook.Kind == Waiting && (p.Notice == "permission_prompt" || p.Notice == "elicitation_dialog"):
		event.Summary = p.Message
	case hook.Kind == Waiting:
		event.Kind = Ignored
	}
	return event, nil
}

func copilotToolName(vendor string) string {
	switch vendor {
	case "rg", "list_bash", "list_agents", "session_store_sql":
		return Search
	case "read_bash", "read_agent", "skill", "fetch_copilot_cli_documentation":
		return Read
	case "update_todo", "report_intent", "task_complete", "sql": // sql is the session's scratch database
		return Todo
	}
	return ""
}

// copilotQuestions reads a form, which is a JSON schema, or the single question of older versions.
func copilotQuestions(in gjson.Result) (questions []Question) {
	options := func(lists ...gjson.Result) []Option {
		found := []Option{}
		for _, list := range lists {
			for _, item := range list.Array() {
				found = append(found, Option{Label: cmp.Or(firstText(item, "title", "const"), item.String())})
			}
		}
		return found
	}
	if text := in.Get("question").Str; text != "" {
		return []Question{{Text: text, Options: options(in.Get("choices"))}}
	}
	lead := in.Get("message").Str
	in.Get("requestedSchema.properties").ForEach(func(name, field gjson.Result) bool {
		question := Question{
			Text:     strings.TrimSpace(lead + "\n" + cmp.Or(firstText(field, "description", "title"), name.Str)),
			Header:   field.Get("title").Str,
			Options:  options(field.Get("enum"), field.Get("oneOf"), field.Get("items.enum"), field.Get("items.anyOf")),
			Multiple: field.Get("type").Str == "array",
		}
		if field.Get("type").Str == "boolean" {
			question.Options = []Option{{Label: "Yes"}, {Label: "No"}}
		}
		questions, lead = append(questions, question), ""
		return true
	})
	return questions
}

// copilotResult reads a shell's status from the mark that ends its output,
// since a command that exits with an error is still a "success".
func copilotResult(tool *Tool, result gjson.Result) Result {
	switch kind := result.Get("resultType").Str; {
	case kind == "denied" || kind == "rejected":
		return Refused
	case kind != "success":
		return ToolFailed
	case tool.Name != Bash:
		return Passed
	}
	_, mark, _ := cutAtLast(result.Get("textResultForLlm").Str, "<")
	_, status, _ := strings.Cut(mark, " with exit code ")
	code, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(status), ">"))
	switch {
	case err != nil: // still running
		return Unknown
	case code != 0:
		return ToolFailed
	}
	return Passed
}

// copilotFinalText is the text of a line that is a reply with no tool call in it.
// No payload has the reply, and when the stop hook runs the file may still end with the turn before.
func copilotFinalText(line []byte) string {
	if gjson.GetBytes(line, "type").Str != "assistant.message" || gjson.GetBytes(line, "data.toolRequests.#").Int() > 0 {
		return ""
	}
	return gjson.GetBytes(line, "data.content").Str
}

type copilotReplyFields struct {
	Permission Choice          `json:"permissionDecision,omitempty"`
	Why        string          `json:"permissionDecisionReason,omitempty"`
	Input      json.RawMessage `json:"modifiedArgs,omitempty"`
	Context    string          `json:"additionalContext,omitempty"`
	Decision   string          `json:"decision,omitempty"`
	Reason     string          `json:"reason,omitempty"`
}

func (copilotDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	var can ability
	switch hook.Kind {
	case SessionStart, Prompt, ToolEnd:
		can = canAddContext
	case ToolStart:
		can = canDeny | canRewrite | canAddContext
	case Stop:
		can = canDeny
	}
	decision, unhonoured := can.narrow(answersAsRefusal(event, decision))
	out := copilotReplyFields{Input: decision.Input, Context: decision.Context}
	switch {
	case hook.Kind == ToolStart && decision.Choice == Deny:
		out.Permission, out.Why = Deny, decision.reason()
	case hook.Kind == ToolStart && decision.Choice.Approves():
		out.Permission = Allow
	case decision.Choice == Deny:
		out.Decision, out.Reason = "block", decision.reason()
	}
	return replyOf(out, unhonoured)
}

// copilotTrails finds what no hook tells of: an answer in the terminal, Esc, an API error, the title.
func copilotTrails(session SessionRef) []Trail {
	if session.Home == "" || !ValidSessionID(session.ID) {
		return nil
	}
	folder := filepath.Join(session.Home, "session-state", session.ID)
	return []Trail{
		{Path: filepath.Join(folder, "events.jsonl"), Read: copilotLine},
		{Path: filepath.Join(folder, "workspace.yaml"), Whole: true, Read: copilotTitle},
	}
}

func copilotLine(line []byte) []Event {
	switch kind := gjson.GetBytes(line, "type").Str; {
	case kind == "permission.completed":
		return []Event{{Kind: Working, At: lineTime(line)}}
	case gjson.GetBytes(line, "agentId").Exists(): // a subagent's end is not the turn's
	case copilotFinalText(line) != "":
		// With its own time, which is before the stop hook's, it would count as stale.
		return []Event{{Kind: Note, Summary: copilotFinalText(line)}}
	case kind == "abort":
		return []Event{{Kind: Stop, Outcome: Interrupted, At: lineTime(line)}}
	case kind == "session.error":
		return []Event{{Kind: Stop, Outcome: Failed, Summary: gjson.GetBytes(line, "data.message").Str, At: lineTime(line)}}
	}
	return nil
}

// copilotTitle reads two keys of a flat YAML file, since hooks link no YAML
// parser. A name that spans lines is only the prompt again, and is left out.
func copilotTitle(data []byte) []Event {
	title := Title{Rank: Generated}
	for line := range strings.Lines(string(data)) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": "); {
		case key == "user_named" && value == "true":
			title.Rank = FromUser
		case key != "name" || value == "" || value[0] == '|' || value[0] == '>':
		case value[0] == '"':
			title.Text, _ = strconv.Unquote(value)
		case value[0] == '\'':
			title.Text = strings.ReplaceAll(strings.TrimSuffix(value[1:], "'"), "''", "'")
		default:
			title.Text = value
		}
	}
	if title.Text == "" {
		return nil
	}
	return []Event{{Kind: Note, Title: title}}
}
