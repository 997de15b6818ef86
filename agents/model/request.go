package model

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/agents/toolinput"
)

// DenialReason is a denial's message, for an agent that ignores a denial without one.
func (d Decision) DenialReason() string {
	if d.Message == "" {
		return "Denied in nodbar."
	}
	return d.Message
}

// MaxRequestText is the most of a request that nodbar carries. A longer one
// can be denied here, but allowed only in the terminal.
const MaxRequestText = toolinput.MaxText

// RequestKind is what the agent wants from the user.
type RequestKind string

// The kinds of request.
const (
	Permission RequestKind = "permission"
	Questions  RequestKind = "question"
	Plan       RequestKind = "plan"
)

// Hold says what keeping the hook waiting for an answer costs the user.
type Hold string

// The ways to hold a hook.
const (
	// NoHold is for a request that can be answered only in the terminal.
	NoHold Hold = ""
	// Beside is for an agent that shows its own prompt while the hook waits.
	Beside Hold = "beside"
	// Hiding is for an agent that shows its own prompt only once the hook returns.
	Hiding Hold = "hiding"
	// Gate is an ordinary tool call. It becomes a request only if the user opted in.
	Gate Hold = "gate"
)

// Format is how a request's text is shown.
type Format string

// The formats of a request's text. Rules match only a Command.
const (
	Plain   = Format(toolinput.Plain)
	Command = Format(toolinput.Command)
	Diff    = Format(toolinput.Diff)
)

// Choice is one answer that a request accepts.
type Choice string

// The choices. Each but Deny approves.
const (
	Allow       Choice = "allow" // once; a plan goes ahead, asking before edits; questions are answered
	Deny        Choice = "deny"  // for a plan, the message is feedback
	Always      Choice = "always"
	AcceptEdits Choice = "acceptEdits" // a plan goes ahead, and edits need no approval
	Auto        Choice = "auto"        // a plan goes ahead in the agent's auto mode
	Bypass      Choice = "bypass"
)

// Approves reports whether the agent goes ahead on this choice.
func (c Choice) Approves() bool {
	return c == Allow || c == Always || c == AcceptEdits || c == Auto || c == Bypass
}

// Request is something that the agent needs from the user.
type Request struct {
	Kind RequestKind `json:"kind"`
	Hold Hold        `json:"hold,omitempty"`
	// Text is all that would be approved: the command, the diff, the plan.
	Text   string `json:"text,omitempty"`
	Format Format `json:"format,omitempty"`
	// Cut says that Text is not the whole of it.
	Cut bool `json:"cut,omitempty"`
	// Reason is the agent's own.
	Reason    string     `json:"reason,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	Choices   []Choice   `json:"choices,omitempty"`
	// Grants says in words what the choice Always would permit from now on.
	Grants string `json:"grants,omitempty"`
	// Escalated says that the agent asks to leave its sandbox. No rule answers that.
	Escalated bool `json:"escalated,omitempty"`
	// DeniesAll says that a denial also refuses the session's other waiting requests.
	DeniesAll bool `json:"deniesAll,omitempty"`
	// MayBeRefused says that with no answer, the agent may refuse the call and show no prompt. It tells of a prompt with a Waiting event.
	MayBeRefused bool `json:"mayBeRefused,omitempty"`
	// MayBeBeside says that a Hiding hold is really Beside, if the agent's status file tells of a prompt meanwhile.
	MayBeBeside bool `json:"mayBeBeside,omitempty"`
	// SubagentName is what the agent calls the subagent that asks, or UnnamedSubagent.
	SubagentName string `json:"subagentName,omitempty"`

	// RawGrants is what Grants describes, in the vendor's own shape. Only its dialect reads it.
	RawGrants json.RawMessage `json:"-"`
}

// Question is one question of a form. Free text is accepted, unless its Field says otherwise.
type Question struct {
	Text     string   `json:"question"`
	Header   string   `json:"header,omitempty"`
	Options  []Option `json:"options"`
	Multiple bool     `json:"multiSelect"`
	// Field is set for an MCP server's form.
	Field *Field `json:"field,omitempty"`
}

// Option is one offered answer to a question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// UnnamedSubagent stands for the name of a subagent whose agent does not give one.
const UnnamedSubagent = "subagent"

// nameSubagent says in a subagent's request which subagent it is.
func (e *Event) nameSubagent(payload []byte) {
	if e.Request != nil && e.Subagent != "" {
		name := FirstText(gjson.ParseBytes(payload), "agent_type", "subagentType", "agentName", "subagentName")
		if name == "default" { // Codex's word for one with no role
			name = ""
		}
		e.Request.SubagentName = cmp.Or(plaintext.Excerpt(name, 64), UnnamedSubagent)
	}
}

// PermissionFor is the request to run a tool, with Allow and Deny.
func PermissionFor(tool *Tool, hold Hold) *Request {
	call := tool.call()
	shown := call.Describe(tool.Vendor)
	return &Request{
		Kind: Permission, Hold: hold, Text: shown.Text, Format: Format(shown.Format), Escalated: shown.Escalated,
		Reason: call.Reason, Choices: []Choice{Allow, Deny},
	}
}

// rewritten is the request for the same call, with the new input that tool has.
func (r Request) rewritten(tool *Tool) *Request {
	fresh := PermissionFor(tool, r.Hold)
	r.Text, r.Format, r.Escalated = fresh.Text, fresh.Format, r.Escalated || fresh.Escalated
	// What "always" would grant was worked out for the old input.
	r.Choices = slices.DeleteFunc(slices.Clone(r.Choices), func(c Choice) bool { return c == Always })
	r.Grants, r.RawGrants = "", nil
	return &r
}

// ShowFiles adds to the event's request where its tool's paths lead through links, and
// what an edit replaces. It reads the disk, so call it only for a request that can
// be shown: once, and after any Rewrite. It leaves other events as they are.
func ShowFiles(event *Event) {
	asksPermission := event.Request != nil && event.Request.Kind == Permission
	if !asksPermission || event.Tool == nil || !slices.Contains([]string{Edit, Read, Search}, event.Tool.Name) {
		return
	}
	request := *event.Request
	request.Text = event.Tool.call().ShowFiles(event.Tool.Vendor, request.Text)
	request.Bound()
	event.Request = &request
}

// Bound keeps a request within MaxRequestText. What is cut can't be approved.
func (r *Request) Bound() {
	if len(r.Text) > MaxRequestText {
		r.Text, r.Cut = plaintext.CutBytes(r.Text, MaxRequestText), true
	}
	if r.Cut {
		r.Choices = slices.DeleteFunc(slices.Clone(r.Choices), Choice.Approves)
	}
	r.Reason = plaintext.CutBytes(r.Reason, 4096)
}

// Decision is what the user, a rule or the user's hooks want the agent to do.
// The zero Decision is "no opinion".
type Decision struct {
	// Choice answers a request. Deny also blocks a tool call or a prompt, and on
	// Stop it means "keep working". On ToolStart, Allow comes only from the Gate.
	Choice  Choice `json:"choice,omitempty"`
	Message string `json:"message,omitempty"`
	// Answers has, for each question in order, the chosen labels or the typed text.
	Answers [][]string `json:"answers,omitempty"`

	// Input replaces the tool's whole input, in the vendor's own field names.
	Input json.RawMessage `json:"-"`
	// Context is text for the model.
	Context string `json:"-"`
	// Warning is text for the user.
	Warning string `json:"-"`
	// Objector is the id of a user's hook that is not satisfied with a turn, which ends all the same.
	Objector string `json:"-"`
	// Echo says that a prompt is the message of a hook that denied the last Stop, as some agents deliver it.
	Echo bool `json:"-"`
	// Halt stops the agent, with Message as the reason.
	Halt bool `json:"-"`
	// Unanswered says that the user wants this call held (a Gate), and nobody answered.
	// If the agent would now run it unasked, the dialect must make it ask, or block it.
	Unanswered bool `json:"-"`
}

// The parts of a decision that Reply.Unhonoured may name.
const (
	PartHalt    = "stopping the agent"
	PartDenial  = "denial"
	PartInput   = "modified input"
	PartContext = "added context"
	PartWarning = "warning"
)

// Reply is a decision in the vendor's own shape.
type Reply struct {
	Stdout []byte
	// Unhonoured names each part of the decision that this agent can't act on at this event.
	Unhonoured []string
}
