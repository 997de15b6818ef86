package wire

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/proc"
)

// In a new process, encoding/json takes time to prepare for every field that it could meet, and an
// agent waits for that at each tool call. These types have only what such a call's report usually has.
type (
	shortReport struct {
		Agent     string        `json:"agent"`
		Session   string        `json:"key"`
		Tick      time.Duration `json:"tick"`
		Event     shortEvent    `json:"event"`
		Place     shortPlace    `json:"place"`
		Namespace string        `json:"namespace,omitempty"`
		Home      string        `json:"home,omitempty"`
		Installed bool          `json:"installed,omitempty"`
		Hook      string        `json:"hook,omitempty"`
		Confirms  bool          `json:"confirms,omitempty"`
	}
	shortEvent struct {
		Kind       model.Kind  `json:"kind"`
		SessionID  string      `json:"sessionId,omitempty"`
		Subagent   string      `json:"subagent,omitempty"`
		Cwd        string      `json:"cwd,omitempty"`
		Transcript string      `json:"transcript,omitempty"`
		Unattended bool        `json:"unattended,omitempty"`
		Facts      *shortFacts `json:"facts,omitempty"`
		Tool       *model.Tool `json:"tool,omitempty"`
		// Request is behind an interface, which needs no preparing while it is nil.
		Request any `json:"request,omitempty"`
	}
	shortFacts struct {
		Model   string        `json:"model,omitempty"`
		Context model.Context `json:"context,omitzero"`
		Doing   string        `json:"doing,omitempty"`
	}
	shortPlace struct {
		Process proc.ID           `json:"process,omitzero"`
		TTY     string            `json:"tty,omitempty"`
		Vars    map[string]string `json:"vars,omitempty"`
	}
)

// Line is the report as a hook sends it: the JSON of its Message.
func (r Report) Line() ([]byte, error) {
	r.dropLongCommand()
	message := struct {
		V      int    `json:"v"`
		Method Method `json:"method"`
		Report any    `json:"report"`
	}{Version, MethodReport, &r}
	if short, whole := r.short(); whole {
		message.Report = &short
	}
	line, err := json.Marshal(message)
	return append(line, '\n'), err
}

// short moves a copy's fields into the short form, and reports whether that left nothing behind.
func (r Report) short() (short shortReport, whole bool) {
	event, place := &r.Event, &r.Place
	short = shortReport{
		Agent: take(&r.Agent), Session: take(&r.Session), Tick: take(&r.Tick), Namespace: take(&r.Namespace), Home: take(&r.Home),
		Installed: take(&r.Installed), Hook: take(&r.Hook), Confirms: take(&r.Confirms),
		Place: shortPlace{Process: take(&place.Process), TTY: take(&place.TTY), Vars: take(&place.Vars)},
		Event: shortEvent{
			Kind: take(&event.Kind), SessionID: take(&event.SessionID), Subagent: take(&event.Subagent), Cwd: take(&event.Cwd),
			Transcript: take(&event.Transcript), Unattended: take(&event.Unattended), Tool: take(&event.Tool),
		},
	}
	if event.Request != nil {
		short.Event.Request = take(&event.Request)
	}
	var facts model.Facts
	if event.Facts != nil {
		facts = *take(&event.Facts)
		short.Event.Facts = &shortFacts{Model: take(&facts.Model), Context: take(&facts.Context), Doing: take(&facts.Doing)}
	}
	return short, reflect.ValueOf(r).IsZero() && reflect.ValueOf(facts).IsZero()
}

// take gives a field's value, and clears it.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

// MaxToolCommand is the longest command that the app looks into for test runs. A request has its own, whole text.
const MaxToolCommand = 4 << 10

func (r *Report) dropLongCommand() {
	if tool := r.Event.Tool; tool != nil && len(tool.Command) > MaxToolCommand {
		r.Event.Tool = new(*tool)
		r.Event.Tool.Command = ""
	}
}
