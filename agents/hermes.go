package agents

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// hermesLimit is the longest timeout that Hermes accepts for a hook.
const hermesLimit = 300 * time.Second

// Hermes runs a hook only once its event and exact command are in an allow-list.
// Its approval hooks only observe.
var _ = register(Agent{
	Name:     "hermes",
	Label:    "Hermes",
	Programs: []string{"hermes"},
	Home:     Home{Dir: ".hermes", Variable: "HERMES_HOME"},
	Config:   Config{Files: hermesFiles, NoShell: true},
	Hooks: []Hook{
		{Name: "on_session_start", Kind: SessionStart, Limit: hermesLimit},
		{Name: "pre_llm_call", Kind: Prompt, Limit: hermesLimit},
		// Hermes blocks the tool when a pre-tool callback takes 30 seconds.
		{Name: "pre_tool_call", Kind: ToolStart, Gate: true, Limit: 28 * time.Second},
		{Name: "pre_approval_request", Kind: Waiting, Limit: hermesLimit},
		{Name: "post_approval_response", Kind: Working, Limit: hermesLimit},
		{Name: "post_tool_call", Kind: ToolEnd, Limit: hermesLimit},
		{Name: "post_llm_call", Kind: Note, Limit: hermesLimit},
		{Name: "on_session_end", Kind: Stop, Limit: hermesLimit}, // despite its name, it ends each turn
		{Name: "on_session_finalize", Kind: SessionEnd, Limit: hermesLimit},
	},
	Dialect: hermesDialect{},
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep: []string{"--profile=", "-p=", "--model=", "-m=", "--provider=", "--reasoning=", "--toolsets=", "-t=",
			"--skills=", "-s=", "--yolo", "--tui", "--cli", "--ignore-rules"},
	},
	Source: "agent/shell_hooks.py and the hooks guide in NousResearch/hermes-agent (hook schema hermes.observer.v1)",
})

func hermesFiles(w Wiring) []File {
	type handler struct {
		Command string `json:"command"`
		Timeout int64  `json:"timeout"`
	}
	type approval struct {
		Event   string `json:"event"`
		Command string `json:"command"`
	}
	config := File{Path: "config.yaml", Syntax: YAML}
	allowed := File{Path: "shell-hooks-allowlist.json", Syntax: JSON}
	for _, hook := range w.Hooks {
		command := w.Command(hook)
		config.Entries = append(config.Entries, Entry{Path: []string{"hooks", hook.Name}, Value: handler{command, int64(hook.Timeout() / time.Second)}})
		allowed.Entries = append(allowed.Entries, Entry{Path: []string{"approvals"}, Value: approval{hook.Name, command}})
	}
	return []File{config, allowed}
}

type hermesDialect struct{}

type hermesPayload struct {
	SessionID string          `json:"session_id"`
	Cwd       string          `json:"cwd"`
	ToolName  string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	Extra     struct {
		TaskID      string          `json:"task_id"`
		Platform    string          `json:"platform"`
		UserMessage json.RawMessage `json:"user_message"` // text, or a list of parts
		Response    string          `json:"assistant_response"`
		CallID      string          `json:"tool_call_id"`
		Result      json.RawMessage `json:"result"`
		Status      string          `json:"status"`
		Command     string          `json:"command"`
		Surface     string          `json:"surface"`
		Failed      bool            `json:"failed"`
		Interrupted bool            `json:"interrupted"`
		Completed   *bool           `json:"completed"`
		ExitReason  string          `json:"turn_exit_reason"`
	} `json:"extra"`
}

func (hermesDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p hermesPayload
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	x := p.Extra
	event := Event{
		Kind: hook.Kind, SessionID: p.SessionID, Cwd: p.Cwd, Tool: p.tool(), Summary: x.Response,
		Prompt: firstText(gjson.ParseBytes(x.UserMessage), "@this", `#(type=="text").text`),
	}
	switch {
	case hook.Kind == ToolStart:
		event.Request = terminalQuestion(event.Tool)
	case x.Surface == "smart":
		event.Kind = Ignored // a model decides, not the user
	case hook.Kind == Waiting:
		event.Summary = "Approve: " + x.Command
	case hook.Kind == Stop && x.Interrupted:
		event.Outcome = Interrupted
	case hook.Kind == Stop && (x.Failed || x.Completed != nil && !*x.Completed):
		event.Outcome, event.Summary = Failed, strings.ReplaceAll(x.ExitReason, "_", " ")
	}
	// Tool events have no platform; there the task's id tells a subagent.
	if x.Platform == "subagent" || strings.HasPrefix(x.TaskID, "sa-") || strings.HasPrefix(x.TaskID, "subagent-") {
		if event = ofUnnamedParent(event, p.SessionID); event.Kind == Note {
			event.Kind = Ignored
		}
	}
	return event, nil
}

func (p hermesPayload) tool() *Tool {
	if p.ToolName == "" {
		return nil
	}
	name := commonName(p.ToolName)
	switch p.ToolName {
	case "clarify":
		name = AskUser
	case "delegate_task":
		name = Task
	case "web_extract":
		name = Fetch
	case "session_search", "skills_list", "skill_view":
		name = Search
	}
	tool := toolNamed(name, p.ToolName, p.ToolInput, p.Cwd)
	tool.CallID, tool.Output = p.Extra.CallID, unquotedJSON(p.Extra.Result)
	exit := gjson.GetBytes(tool.Output, "exit_code")
	switch {
	case p.Extra.Status == "blocked":
		tool.Result = Refused
	case p.Extra.Status == "error" || exit.Int() != 0:
		tool.Result = ToolFailed
	case p.Extra.Status == "ok" && !gjson.GetBytes(p.ToolInput, "background").Bool():
		tool.Result = Passed
	}
	return tool
}

func (hermesDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	var out struct {
		Action  string          `json:"action,omitempty"`
		Message string          `json:"message,omitempty"`
		Args    json.RawMessage `json:"args,omitempty"`
		Context string          `json:"context,omitempty"`
	}
	var can ability
	switch hook.Kind {
	case Prompt:
		can = canAddContext
	case ToolStart:
		can = canDeny | canRewrite
	}
	d, unhonoured := can.narrow(decision)
	// An approval prints nothing: to Hermes, "approve" means "ask the user".
	switch out.Context = d.Context; {
	case d.Choice == Deny:
		out.Action, out.Message = "block", d.reason()
	case d.Input != nil:
		out.Action, out.Args = "modify", d.Input
		if event.Tool != nil && dropsField(event.Tool.Input, d.Input) {
			unhonoured = append(unhonoured, "removing a field of the input")
		}
	}
	return replyOf(out, unhonoured)
}

// dropsField is for agents that merge a modified input over the original.
func dropsField(original, modified json.RawMessage) bool {
	kept := gjson.ParseBytes(modified).Map()
	for key := range gjson.ParseBytes(original).Map() {
		if _, ok := kept[key]; !ok {
			return true
		}
	}
	return false
}
