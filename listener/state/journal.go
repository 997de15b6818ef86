package state

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents/plaintext"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
)

// A journal keeps a session's recent inputs for `nodbar why`. It is only in memory, and goes with its session.
type journal struct {
	// Each part starts with a checkpoint, or with the input that made the session, so
	// that it can be replayed. When the newer is full, it replaces the older.
	older    packedSteps
	newer    []wire.Step
	state    string
	settings sessionSettings
}

const (
	// A part of a journal is full at partSteps, and is ended at the next quiet moment, or else at twice that.
	// Past manySessions, parts are a quarter as long.
	partSteps    = 40
	manySessions = 100
	// maxInput is the most JSON that a step keeps of its input.
	maxInput = 8 << 10
)

// sessionSettings is all in the preferences that bears on one session.
type sessionSettings struct {
	Agent     string        `json:"agent"`
	Toggles   Toggles       `json:"toggles"`
	HoldLimit time.Duration `json:"holdLimit"`
	BriefHold time.Duration `json:"briefHold"`
	// NotNotified says that alerts are paused or muted, or that nobody is there to get them.
	NotNotified bool `json:"notNotified,omitempty"`
}

// checkpoint is a session as it was when a part of its journal began.
type checkpoint struct {
	Session *Session   `json:"session"`
	Focus   wire.Focus `json:"focus,omitempty"`
	Traced  model.Kind `json:"traced,omitempty"`
}

// record adds an input that has been applied to the journal of each session that it changed.
func (s *State) record(input Input) {
	var changed []*Session
	for _, effect := range slices.Backward(s.effects) {
		if effect, ok := effect.(Changed); ok && s.sessions[effect.Session] != nil {
			changed = append(changed, s.sessions[effect.Session])
		}
	}
	if len(changed) == 0 {
		return
	}
	source, text, kept := describe(input)
	switch input.(type) {
	case Reported, Traced, Found, Scripted, Pushed:
		changed = changed[:1] // An event is kept only by its own session, which is the last to change.
	}
	for _, session := range slices.Compact(changed) {
		if _, restart := input.(Restored); restart {
			s.checkpoint(session, source, text)
		} else if kept != nil || session.inWords() != session.journal.state {
			s.addStep(session, source, text, kept)
		}
		limit := partSteps
		if len(s.sessions) > manySessions {
			limit /= 4
		}
		steps, quiet := len(session.journal.newer), len(session.Requests) == 0 && source == "hook"
		if steps >= 2*limit || steps >= limit && quiet {
			s.checkpoint(session, "earlier", "what earlier inputs had left")
		}
	}
}

func (s *State) checkpoint(session *Session, source, text string) {
	copied := session.Copy()
	for _, request := range copied.Requests {
		request.Request = withoutText(request.Request)
	}
	copied.Turn.Files, copied.Turn.Ending, copied.Place.Vars = nil, "", nil
	copied.Facts = copied.Facts.withoutText()
	j := &session.journal
	j.older, j.newer, j.settings = pack(j.newer), nil, sessionSettings{}
	s.addStep(session, source, text, checkpoint{copied, session.focus, session.Turn.traced})
}

func (s *State) addStep(session *Session, source, text string, input any) {
	if session.Script && source == "hook" {
		source = "script"
	}
	j := &session.journal
	step := wire.Step{At: s.now.Wall, Tick: s.now.Tick, Session: session.ID, Source: source, Text: text, Before: j.state, After: session.inWords()}
	settings := sessionSettings{
		session.Agent, s.settings.Agents[session.Agent], s.settings.HoldLimit, s.settings.BriefHold,
		s.paused() || s.muted(session) || s.settings.UserUnreachable,
	}
	if quiet := settings.NotNotified || settings.Toggles.AlertsOff; quiet && len(session.Requests) > 0 {
		step.Text += " (its alerts are paused, muted or off, or nobody is there to get them)"
	}
	if settings != j.settings {
		step.Settings, _ = json.Marshal(settings) // They always encode.
	}
	if data, err := json.Marshal(input); input != nil && err == nil && len(data) <= maxInput {
		step.Type, step.Input = reflect.TypeOf(input).Name(), data
	}
	j.newer, j.state, j.settings = append(j.newer, step), step.After, settings
}

// inWords is a session's state as its row has it, with the stage of each open request.
func (v *Session) inWords() string {
	words := []string{string(v.Turn.Phase)}
	shown := slices.ContainsFunc(v.Requests, func(r *Request) bool { return r.shown })
	switch {
	case shown, v.Turn.Prompt != nil && len(v.Requests) == 0:
		words[0] = "needs input"
	case v.Turn.Phase == wire.Finished && v.Turn.Unread:
		words = append(words, string(v.Turn.Outcome), "unread")
	case v.Turn.Phase == wire.Finished:
		words = append(words, string(v.Turn.Outcome))
	}
	for _, request := range v.Requests {
		words = append(words, "request "+string(cmp.Or(request.Stage, "in terminal")))
	}
	return strings.Join(words, ", ")
}

// describe says where an input came from and what it was. It also gives the input without
// the long texts that the state does not depend on, or nil for one that a replay does not need.
func describe(input Input) (source, text string, kept any) {
	switch in := input.(type) {
	case Reported:
		source, text = "hook", eventInWords(in.Report.Hook, in.Report.Event)
		if !in.Listening {
			source = "spool"
		}
		if in.Report.Decided != "" {
			text += " (your own hook said " + string(in.Report.Decided) + ")"
		}
		if in.Report.Unreadable != "" {
			text = in.Report.Hook + " could not be read: " + in.Report.Unreadable
		}
		in.Report.Event, in.Report.Place, in.Origin.Place.Vars = eventWithoutText(in.Report.Event), wire.Place{}, nil
		return source, text, in
	case Traced:
		if tellsOnlyFacts(in.Event) {
			return "file", "gives figures", nil
		}
		in.Event = eventWithoutText(in.Event)
		return "file", eventInWords("", in.Event), in
	case Found:
		in.Event, in.Origin.Place.Vars = eventWithoutText(in.Event), nil
		return "file", "lists it as live: " + eventInWords("", in.Event), in
	case ServerAsked:
		in.Event = eventWithoutText(in.Event)
		return "server", eventInWords("", in.Event), in
	case ServerResolved:
		return "server", "says that a request is over", in
	case Listed:
		return "file", "the agent's list of its sessions changed", nil
	case Scripted:
		return "script", string(in.Status.Event), in
	case Pushed:
		in.Request, in.Tool = withoutText(in.Request), &model.Tool{Name: in.Tool.Name, Detail: in.Tool.Detail}
		return "script", "asks: " + in.Tool.Detail, in
	case Answered:
		answers := slices.Repeat([][]string{{"…"}}, len(in.Decision.Answers))
		in.Decision = model.Decision{Choice: in.Decision.Choice, Answers: answers}
		return "user", fmt.Sprintf("%s from %s", in.Decision.Choice, in.By), in
	case RulesChecked:
		return "rules", cmp.Or(in.Rule, "none") + " matched", in
	case Delivered:
		return "hook", "delivered the answer: " + in.Entry.Result, in
	case AskerLeft:
		return "hook", "stopped waiting: " + string(in.How), in
	case Focused:
		return "focus", string(in.Focus), in
	case Located:
		in.Clients = slices.Clone(in.Clients)
		for i := range in.Clients {
			in.Clients[i].Place.Vars, in.Clients[i].Flags = nil, nil
		}
		return "process", fmt.Sprintf("%d terminals might show it", len(in.Clients)), in
	case Exited:
		return "process", fmt.Sprintf("%d exited", in.Process.PID), in
	case CommandStarted:
		return "process", "runs the command that was asked about", in
	case MarkedRead:
		return "user", "marked it as read", in
	case Renamed:
		in.Title = plaintext.CutBytes(in.Title, 1024)
		return "user", "named it " + strconv.Quote(in.Title), in
	case Muted:
		if in.Session == "" {
			return "user", "muted its project", nil // A step's settings have that.
		} else if in.On {
			return "user", "muted it", in
		}
		return "user", "unmuted it", in
	case Restored:
		return "restart", "as nodbar's last run saved it", nil
	case timeout:
		return "timer", in.inWords(), nil
	}
	return "settings", "changed", nil
}

// statusWords has what an event of each kind says when it names no tool.
var statusWords = map[model.Kind]string{
	model.Idle: "says that no turn runs", model.Working: "says that the agent works", model.Waiting: "says that a prompt is up:",
}

func eventInWords(hook string, event model.Event) string {
	words := []string{cmp.Or(hook, string(event.Kind))}
	switch tool := event.Tool; {
	case tool != nil && tool.Detail == "":
		words = []string{"tells of a tool's result:", cmp.Or(string(tool.Result), "unknown")}
	case tool != nil:
		words = append(words, tool.Detail, string(tool.Result))
	case statusWords[event.Kind] != "":
		words = []string{hook, statusWords[event.Kind], event.Summary}
	case event.Kind == model.Note && event.Activity == model.Calling:
		words, event.Activity = []string{hook, "shows a call to the model"}, ""
	case event.Kind == model.Note && event.Title.Rank == model.FromPrompt:
		words = []string{hook, "has the prompt", event.Title.Text}
	case event.Kind == model.Note && event.Title.Text != "":
		words = []string{hook, "gives the title", event.Title.Text}
	default:
		words = append(words, string(event.Outcome), event.Summary)
	}
	if event.Activity != "" && event.Activity != model.Ordinary {
		words = append(words, "("+string(event.Activity)+")")
	}
	if event.Subagent != "" {
		words = append(words, "(a subagent)")
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func (t timeout) inWords() string {
	switch {
	case strings.HasSuffix(t.name, "/status"):
		return "no hook followed what the agent's file said"
	case strings.HasSuffix(t.name, "/level"):
		return "what the agent says of itself outranks its hooks"
	case strings.HasSuffix(t.name, "/jobs"):
		return "its background tasks no longer delay its end"
	case t.name == "pause":
		return "the pause ended"
	}
	return "nodbar stopped waiting for an answer, or for the hook"
}

func eventWithoutText(event model.Event) model.Event {
	if tool := event.Tool; tool != nil {
		event.Tool = &model.Tool{
			Name: tool.Name, CallID: tool.CallID, Key: tool.Key, Detail: tool.Detail, Result: tool.Result, Printed: tool.Printed,
			EndInFile: tool.EndInFile, Paths: tool.Paths[:min(len(tool.Paths), 8)],
		}
	}
	if event.Request != nil {
		event.Request = new(withoutText(*event.Request))
	}
	event.Facts = nil
	event.Ending = "" // It is cut from a reply, so a secret in it might not be recognised.
	return event
}

func withoutText(request model.Request) model.Request {
	request.Text, request.Reason, request.Grants = "", "", ""
	request.Questions = make([]model.Question, len(request.Questions))
	return request
}

// Story gives the inputs behind a row: those of its own session, and of any that show on it.
// Their secrets are not masked yet.
func (s *State) Story(id string) wire.Story {
	story, rowOf := wire.Story{Version: 1, Session: id}, s.rows()
	for _, session := range sorted(s.sessions) {
		if j := session.journal; rowOf(session).ID == id || session.ID == id {
			// A checkpoint adds nothing after the steps that led to it.
			older := j.older.unpack()
			story.Steps = slices.Concat(story.Steps, older, j.newer[min(len(older), 1):])
		}
	}
	slices.SortStableFunc(story.Steps, func(a, b wire.Step) int { return cmp.Compare(a.Tick, b.Tick) })
	return story
}
