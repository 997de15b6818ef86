package agents

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// Rovo Dev's hooks observe. The only way to block is exit status 2, which
// nodbar's hook never uses, on an event that need not show the call's arguments.
var _ = register(Agent{
	Name:     "rovodev",
	Label:    "Rovo Dev",
	Programs: []string{"acli", "rovodev", "atlassian_cli_rovodev"},
	Home:     Home{Dir: ".rovodev"},
	Config:   Config{Files: rovodevFiles, NoShell: true, Notice: "Restart Rovo Dev: it reads its hooks only at start."},
	Hooks: []Hook{
		{Name: "on_session_start", Kind: SessionStart},
		{Name: "on_user_prompt", Kind: Prompt},
		{Name: "on_tool_start", Kind: ToolStart},
		{Name: "on_tool_permission", Kind: Ask},
		{Name: "on_tool_end", Kind: ToolEnd},
		{Name: "on_complete", Kind: Stop},
		{Name: "on_error", Kind: Stop},
		{Name: "on_session_end", Kind: SessionEnd},
	},
	Dialect: rovodevDialect{},
	Launch: Launch{
		Resume: []string{"rovodev", "run", "--restore", sessionID},
		Keep:   []string{"--config-file=", "--yolo"},
	},
	Source: "Atlassian's adapter in PeonPing/peon-ping, and public integrations that measured release 202608.25.1",
})

// rovodevFiles joins the user's item for an event, because Rovo Dev runs only
// the first item of each name.
func rovodevFiles(w Wiring) []File {
	type handler struct {
		Command string `json:"command"`
	}
	file := File{Path: "config.yml", Syntax: YAML}
	for _, hook := range w.Hooks {
		path := []string{"eventHooks", "events", "name=" + hook.Name, "commands"}
		file.Entries = append(file.Entries, Entry{Path: path, Value: handler{w.Command(hook)}})
	}
	return []File{file}
}

type rovodevDialect struct{}

func (rovodevDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p struct {
		SessionID  string          `json:"session_id"`
		Cwd        string          `json:"cwd"`
		Transcript string          `json:"transcript_path"` // deleted when the hook returns
		Attributes json.RawMessage `json:"attributes"`
	}
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	// The names inside attributes differ between events and releases.
	attributes := gjson.ParseBytes(p.Attributes)
	event := Event{SessionID: p.SessionID, Cwd: p.Cwd, Tool: rovodevTool(attributes, p.Cwd)}
	switch hook.Name {
	case "on_user_prompt":
		event.Prompt = firstText(attributes, "user_prompt", "prompt", "prompt_text")
	case "on_tool_permission":
		if event.Tool == nil {
			event.Kind = Waiting
			break
		}
		event.Request = permissionFor(event.Tool, NoHold)
		event.Request.Choices = nil
	case "on_complete":
		event.Summary = rovodevReply(p.Transcript)
	case "on_error":
		event.Outcome, event.Summary = Failed, firstText(attributes, "error_message", "error", "message")
	}
	return event, nil
}

func rovodevTool(attributes gjson.Result, cwd string) *Tool {
	for _, place := range []string{"tool_input", "tool_calls.0", "tool_results.0", "@this"} {
		call := attributes.Get(place)
		vendor := call.Get("tool_name").Str
		if vendor == "" {
			continue
		}
		name := commonName(vendor)
		switch vendor {
		case "find_and_replace_code", "move_file":
			name = Edit
		case "open_files", "expand_code_chunks", "expand_folder":
			name = Read
		}
		var input json.RawMessage
		if args := call.Get("[args,tool_args].0"); args.Exists() {
			input = unquotedJSON(json.RawMessage(args.Raw))
		}
		tool := toolNamed(name, vendor, input, cwd)
		tool.CallID = call.Get("tool_call_id").Str
		return tool
	}
	return nil
}

// rovodevReply finds the last reply in a transcript that is one JSON document.
// One too large to read in a hook gives no summary.
func rovodevReply(transcript string) string {
	data := endOf(transcript, 4<<20)
	if !gjson.ValidBytes(data) {
		return ""
	}
	return gjson.GetBytes(data, `message_history.#(kind=="response")#|@reverse|0.parts.#(part_kind=="text")#|@reverse|0.content`).Str
}

func (rovodevDialect) Encode(_ Hook, _ Event, decision Decision) Reply {
	_, unhonoured := ability(0).narrow(decision)
	if decision.Choice.Approves() {
		unhonoured = append(unhonoured, "approval")
	}
	return Reply{Unhonoured: unhonoured}
}
