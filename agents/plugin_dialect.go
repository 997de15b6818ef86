package agents

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nodbar/nodbar/assets/plugins"
)

// pluginFile installs nodbar's plugin for an agent that runs no hook commands.
func pluginFile(agent, path string, host plugins.Host) func(Wiring) []File {
	return func(w Wiring) []File {
		settings := plugins.Settings{Agent: agent, Binary: w.Binary, Timeouts: map[string]int64{}}
		for _, hook := range w.Hooks {
			settings.Timeouts[hook.Name] = hook.Timeout().Milliseconds()
		}
		return []File{{Path: path, Whole: host.Source(settings)}}
	}
}

// pluginHooks lists a plugin's events, which are named after their kinds.
// Without Ask among them, the pre-tool event is the gate.
func pluginHooks(kinds ...Kind) (hooks []Hook) {
	gated := true
	for _, kind := range kinds {
		gated = gated && kind != Ask
	}
	for _, kind := range kinds {
		hooks = append(hooks, Hook{Name: string(kind), Kind: kind, Gate: gated && kind == ToolStart})
	}
	return hooks
}

// limited gives every hook the vendor's cap on its timeout.
func limited(limit time.Duration, hooks []Hook) []Hook {
	for i := range hooks {
		hooks[i].Limit = limit
	}
	return hooks
}

// pluginDialect is the format that all of nodbar's plugins speak.
type pluginDialect struct {
	// ToolName gives the common name of a tool that commonName does not know, or "". May be nil.
	ToolName func(vendor string) string
	// Can says what the host can act on at each event. Nil means pluginAbility.
	Can func(Kind) ability
}

type pluginPayload struct {
	PID       int            `json:"pid"`
	Served    bool           `json:"served"`
	Session   string         `json:"session"`
	Subagent  string         `json:"subagent"`
	Cwd       string         `json:"cwd"`
	Title     string         `json:"title"`
	Named     bool           `json:"named"` // the title is the user's own
	Prompt    string         `json:"prompt"`
	Tool      *pluginTool    `json:"tool"`
	Request   *pluginRequest `json:"request"`
	Outcome   Outcome        `json:"outcome"`
	Message   string         `json:"message"`
	Continued bool           `json:"continued"`
	UserExit  bool           `json:"userExit"`
}

type pluginTool struct {
	Name   string          `json:"name"`
	ID     string          `json:"id"`
	Input  json.RawMessage `json:"input"`
	Output json.RawMessage `json:"output"`
	Result Result          `json:"result"`
}

type pluginRequest struct {
	Permission string          `json:"permission"`
	Patterns   []string        `json:"patterns"`
	Always     []string        `json:"always"`
	Questions  json.RawMessage `json:"questions"`
}

func (d pluginDialect) Decode(hook Hook, payload []byte) (Event, error) {
	var p pluginPayload
	if err := readPayload(payload, &p); err != nil {
		return Event{}, err
	}
	event := Event{
		PID: p.PID, Served: p.Served, SessionID: p.Session, Subagent: p.Subagent, Cwd: p.Cwd, Prompt: p.Prompt,
		Outcome: p.Outcome, Summary: p.Message, Continued: p.Continued, UserExit: p.UserExit,
	}
	switch {
	case p.Title == "":
	case p.Named:
		event.Title = Title{Text: p.Title, Rank: FromUser}
	default:
		event.Title = Title{Text: p.Title, Rank: Generated}
	}
	if p.Tool != nil {
		event.Tool = renamedTool(d.ToolName, p.Tool.Name, p.Tool.Input, p.Cwd)
		event.Tool.CallID, event.Tool.Output, event.Tool.Result = p.Tool.ID, p.Tool.Output, p.Tool.Result
	}
	if hook.Kind == Ask {
		if p.Request == nil || event.Tool == nil {
			return Event{}, errors.New("it has no request, or no tool")
		}
		event.Request = p.Request.about(event.Tool)
	}
	return event, nil
}

func (r pluginRequest) about(tool *Tool) *Request {
	if r.Questions != nil {
		return formRequest(formQuestions(r.Questions), Beside)
	}
	request := permissionFor(tool, Beside)
	// One call may need several permissions. A rule for the command must not
	// answer the one for reaching outside the project.
	if r.Permission != tool.Vendor && commonName(r.Permission) != tool.Name {
		request.Reason, request.Escalated = r.Permission+": "+strings.Join(r.Patterns, ", "), true
	}
	if len(r.Always) > 0 {
		request.Choices = append(request.Choices, Always)
		request.Grants = r.Permission + " for " + strings.Join(r.Always, ", ") + ", until the agent restarts"
	}
	return request
}

type pluginReply struct {
	Choice  Choice          `json:"choice,omitempty"`
	Message string          `json:"message,omitempty"`
	Answers [][]string      `json:"answers,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	Context string          `json:"context,omitempty"`
	Warning string          `json:"warning,omitempty"`
	Halt    bool            `json:"halt,omitempty"`
}

// pluginAbility is all that the plugins can do.
func pluginAbility(kind Kind) ability {
	switch kind {
	case SessionStart:
		return canWarn | canAddContext
	case Prompt, ToolEnd:
		return canWarn | canDeny | canAddContext | canHalt
	case ToolStart:
		return canWarn | canDeny | canAddContext | canHalt | canRewrite
	case Ask, Stop:
		return canWarn | canDeny | canHalt
	}
	return canWarn
}

func (d pluginDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	can := pluginAbility(hook.Kind)
	if d.Can != nil {
		can = d.Can(hook.Kind)
	}
	decision, unhonoured := can.narrow(decision)
	out := pluginReply{Input: decision.Input, Context: decision.Context, Warning: decision.Warning, Halt: decision.Halt}
	switch {
	case decision.Choice == Deny || decision.Halt:
		out.Choice, out.Message = Deny, decision.reason()
	case hook.Kind == Ask:
		out.Choice, out.Answers = decision.Choice, decision.Answers
		if event.Request != nil && event.Request.Kind == Questions && decision.Answers == nil {
			out.Choice = "" // a form is not settled by a bare approval
		}
	}
	return replyOf(out, unhonoured)
}

// renamedTool is NewTool for a vendor with tool names of its own.
func renamedTool(rename func(vendor string) string, vendor string, input json.RawMessage, cwd string) *Tool {
	if rename != nil {
		if name := rename(vendor); name != "" {
			return toolNamed(name, vendor, input, cwd)
		}
	}
	return NewTool(vendor, input, cwd)
}
