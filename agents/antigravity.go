package agents

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Antigravity denies a tool when its hook gives no decision. The nearest thing to
// no opinion is "ask", which leaves the call to the user's own policy.
var _ = register(Agent{
	Name:     "antigravity",
	Label:    "Antigravity",
	Programs: []string{"agy"},
	Home:     Home{Dir: ".gemini/config"},
	Config:   Config{Files: antigravityFiles},
	Hooks: []Hook{
		{Name: "PreInvocation", Kind: Prompt},
		{Name: "PreToolUse", Kind: ToolStart, Gate: true},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "Stop", Kind: Stop},
	},
	Dialect: antigravityDialect{},
	Launch: Launch{
		Resume: []string{"--conversation", sessionID},
		Keep:   []string{"--model=", "--add-dir=", "--dangerously-skip-permissions"},
	},
	Source: "public integrations that measured agy 1.1.25 and 1.2.3, and the vendor's issue tracker for 1.2.7",
})

func antigravityFiles(w Wiring) []File {
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int64  `json:"timeout"`
	}
	type group struct {
		Matcher string    `json:"matcher"`
		Hooks   []handler `json:"hooks"`
	}
	file := File{Path: "hooks.json", Syntax: JSON}
	for _, hook := range w.Hooks {
		run := handler{"command", w.Command(hook), int64(hook.Timeout() / time.Second)}
		entry := Entry{Path: []string{"nodbar", hook.Name}, Value: run}
		if hook.Kind == ToolStart || hook.Kind == ToolEnd {
			entry.Value = group{"*", []handler{run}} // an empty matcher matches nothing
		}
		file.Entries = append(file.Entries, entry)
	}
	return []File{file}
}

type antigravityDialect struct{}

type antigravityPayload struct {
	Conversation string   `json:"conversationId"`
	Workspaces   []string `json:"workspacePaths"`
	Transcript   string   `json:"transcriptPath"`
	Invocation   int      `json:"invocationNum"`
	Call         struct {
		Name string          `json:"name"`
		Args json.RawMessage `json:"args"`
	} `json:"toolCall"`
	Error       string `json:"error"`
	Termination string `json:"terminationReason"`
	FullyIdle   *bool  `json:"fullyIdle"`
}

func (antigravityDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p antigravityPayload
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	event := Event{SessionID: p.Conversation, Transcript: p.Transcript}
	if len(p.Workspaces) > 0 {
		event.Cwd = p.Workspaces[0]
	}
	event.Tool = p.tool(hook, event.Cwd)
	switch {
	case hook.Kind == Prompt && p.Invocation > 0:
		event.Kind = Ignored // it fires before every call to the model
	case hook.Kind == Prompt:
		event.Prompt, _, _ = antigravityTurn(p.Transcript)
	case hook.Kind == ToolStart:
		event.Request = terminalQuestion(event.Tool)
	case hook.Kind == Stop:
		_, event.Summary, event.Continued = antigravityTurn(p.Transcript)
		event.Background = p.FullyIdle != nil && !*p.FullyIdle
		switch reason := strings.ToUpper(p.Termination); {
		case reason == "USER_CANCELED":
			event.Outcome = Interrupted
		case reason == "ERROR" || p.Error != "":
			event.Outcome, event.Summary = Failed, p.Error
		case strings.HasPrefix(reason, "MAX_"):
			event.Outcome, event.Summary = Failed, "Antigravity reached a limit: "+p.Termination
		}
	}
	return event, nil
}

func (p antigravityPayload) tool(hook Hook, cwd string) *Tool {
	if p.Call.Name == "" {
		return nil
	}
	name := commonName(p.Call.Name)
	switch p.Call.Name {
	case "ask_question":
		name = AskUser
	case "search_web", "read_url_content":
		name = Fetch
	case "view_file_outline", "view_code_item", "view_content_chunk", "command_status":
		name = Read
	case "notify_user", "task_boundary":
		name = Todo
	}
	tool := toolNamed(name, p.Call.Name, p.Call.Args, cwd)
	// A command may still be running when its call ends, so only a failure is certain.
	if hook.Kind == ToolEnd && p.Error != "" {
		tool.Result = ToolFailed
	}
	return tool
}

// terminalQuestion is the request of a tool that is about to ask the user
// something in the terminal, where no hook can answer. Other tools have none.
func terminalQuestion(tool *Tool) *Request {
	if tool == nil || tool.Name != AskUser {
		return nil
	}
	return &Request{Kind: Questions, Format: Plain, Text: firstText(gjson.ParseBytes(tool.Input), "questions.0.question", "question")}
}

// antigravityTurn reads what no payload has: the newest turn's prompt and last
// reply, and whether a Stop hook has sent the agent back in it.
func antigravityTurn(transcript string) (prompt, reply string, continued bool) {
	for _, line := range newestLines(transcript) {
		content := gjson.GetBytes(line, "content").Str
		switch gjson.GetBytes(line, "type").Str {
		case "PLANNER_RESPONSE":
			if reply == "" {
				reply = content
			}
		case "SYSTEM_MESSAGE":
			continued = continued || strings.Contains(content, "Stop hook blocked termination")
		case "USER_INPUT":
			prompt, _, _ = strings.Cut(strings.TrimPrefix(content, "<USER_REQUEST>"), "</USER_REQUEST>")
			return strings.TrimSpace(prompt), reply, continued
		}
	}
	return "", reply, continued
}

func (dialect antigravityDialect) Encode(hook Hook, _ Event, decision Decision) Reply {
	type step struct {
		Message string `json:"ephemeralMessage"`
	}
	var out struct {
		Decision string `json:"decision,omitempty"`
		Reason   string `json:"reason,omitempty"`
		Steps    []step `json:"injectSteps,omitempty"`
	}
	var can ability
	switch hook.Kind {
	case Prompt:
		can = canAddContext
	case ToolStart:
		can = canDeny
	case Stop:
		can = canDeny | canHalt
	}
	d, unhonoured := can.narrow(decision)
	switch {
	case d.Context != "":
		out.Steps = []step{{d.Context}}
	case hook.Kind == ToolStart && d.Choice == Deny:
		out.Decision, out.Reason = "deny", d.reason()
	case hook.Kind == ToolStart && d.Choice.Approves():
		out.Decision = "allow"
	case hook.Kind == Stop && d.Choice == Deny && !d.Halt:
		out.Decision, out.Reason = "continue", d.reason()
	}
	reply := replyOf(out, unhonoured)
	if reply.Stdout == nil {
		reply.Stdout = []byte(dialect.silence(hook))
	}
	return reply
}

func (antigravityDialect) silence(hook Hook) string {
	if hook.Kind == ToolStart {
		return `{"decision":"ask"}`
	}
	return "{}"
}
