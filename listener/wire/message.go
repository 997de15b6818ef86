// Package wire is the socket's language: one JSON object a line in each
// direction. It has the messages, the client, and the spool that takes a
// hook's report while the app is down.
package wire

import (
	"encoding/json"
	"errors"
	"hash/fnv"
	"strconv"
	"time"

	"github.com/nodbar/nodbar/agents"
)

// Version is the newest message version that this build reads.
const Version = 1

// MaxLine is the longest line that the listener reads.
const MaxLine = 16 << 20

// The promises that keep an agent from waiting on a stuck app.
const (
	// AckWithin is how long a hook waits for the first reply.
	AckWithin = 150 * time.Millisecond
	// Heartbeat is how often the listener writes to a held hook.
	Heartbeat = time.Second
	// Silence is how long a held hook waits for the next heartbeat.
	Silence = 3 * Heartbeat
)

// Method is what a message asks for. A line with none is a script's Status.
type Method string

// The methods.
const (
	MethodReport  Method = "report"  // from a hook
	MethodLetGo   Method = "letGo"   // from a hook that stops waiting, so that the agent's own prompt shows
	MethodStatus  Method = "status"  // one snapshot
	MethodWatch   Method = "watch"   // a snapshot now, and after each change
	MethodCommand Method = "command" // something that the user wants done

	MethodPush            Method = "feed.push" // a script asks the user, and waits
	MethodPermissionReply Method = "feed.permission.reply"
	MethodQuestionReply   Method = "feed.question.reply"
	MethodPlanReply       Method = "feed.exit_plan.reply"
)

// Message is one line to the listener.
type Message struct {
	V       int             `json:"v,omitempty"`
	Method  Method          `json:"method,omitempty"`
	Report  *Report         `json:"report,omitempty"`
	Command *Command        `json:"command,omitempty"`
	ID      json.RawMessage `json:"id,omitempty"`     // echoed in the reply
	Params  json.RawMessage `json:"params,omitempty"` // of the feed methods
	Status
}

// Status is the line that any script can report with.
type Status struct {
	TerminalID string         `json:"terminalId,omitempty"`
	Event      State          `json:"event,omitempty"`
	Agent      string         `json:"agent,omitempty"`
	At         float64        `json:"at,omitempty"` // seconds since 1970
	ExitCode   *int           `json:"exitCode,omitempty"`
	Outcome    agents.Outcome `json:"outcome,omitempty"`
	ToolDetail string         `json:"toolDetail,omitempty"`
	Summary    string         `json:"summary,omitempty"`
	Title      string         `json:"sessionTitle,omitempty"`
	Cwd        string         `json:"cwd,omitempty"`
	PID        int            `json:"pid,omitempty"`
}

// Report is one event from a hook.
type Report struct {
	Agent string `json:"agent"`
	// Key is the session's id in nodbar.
	Key string `json:"key"`
	// Tick is when the hook started, by proc.Tick.
	Tick  time.Duration `json:"tick"`
	Event agents.Event  `json:"event"`
	Place Place         `json:"place"`
	// Home is the value of the agent's config-home variable.
	Home string `json:"home,omitempty"`
	// Decided is what the user's own hooks have already answered.
	Decided agents.Choice `json:"decided,omitempty"`
	// Warning is what the user's own hooks had to say, or what came to nothing.
	Warning string `json:"warning,omitempty"`
	// Installed says that an agent's config or plugin ran the hook, rather than a person.
	Installed bool `json:"installed,omitempty"`
}

// Key names a session without holding the agent's id for it.
func Key(parts ...string) string {
	sum := fnv.New64a()
	for _, part := range parts {
		sum.Write([]byte(part))
		sum.Write([]byte{0})
	}
	// The multiplication spreads the last bytes over the digits that are kept.
	mixed := sum.Sum64() * 0x9e3779b97f4a7c15
	return strconv.FormatUint(mixed>>16|1<<48, 16)[1:]
}

// ValidKey reports whether text could have come from Key, and so can name a file.
func ValidKey(text string) bool {
	_, err := strconv.ParseUint(text, 16, 48)
	return err == nil && len(text) == 12
}

// Verb is what a command does.
type Verb string

// The verbs. Target is a session's id, or a unique start of one, unless it says otherwise.
const (
	Answer     Verb = "answer"     // Target is a request; Decision is the answer
	AddRule    Verb = "addRule"    // Rule; with a request as Target, for that request's command
	RevokeRule Verb = "revokeRule" // Target is a rule
	MarkRead   Verb = "markRead"   // with no Target, all sessions
	Rename     Verb = "rename"     // to Text; empty Text unlocks the title
	Mute       Verb = "mute"       // a session, or with no Target the project Text
	Unmute     Verb = "unmute"
	Pause      Verb = "pause"  // for For; zero ends a pause
	Forget     Verb = "forget" // Target is a resume record
	Jump       Verb = "jump"   // with no Target, the session that has waited longest
	Send       Verb = "send"   // Text
	Reload     Verb = "reload" // the preferences, the hosts or the phone's settings have changed
	Link       Verb = "link"   // from `nodbar link`; Text is JSON that listener/remote defines
	// Vouch does nothing, and is refused to a process that descends from an agent.
	Vouch Verb = "vouch"
)

// Guarded reports whether an agent's own processes are refused this verb.
func (v Verb) Guarded() bool { return v != Jump && v != MarkRead && v != Rename && v != Reload }

// Command is something that the user wants done.
type Command struct {
	Verb     Verb            `json:"verb"`
	Target   string          `json:"target,omitempty"`
	Text     string          `json:"text,omitempty"`
	Decision agents.Decision `json:"decision,omitzero"`
	Rule     RuleScope       `json:"rule,omitzero"`
	For      time.Duration   `json:"for,omitempty"`
	// By names the way that an answer came, for the history: "menu", "inbox".
	By string `json:"by,omitempty"`
}

// RuleScope is a rule that the user asks for.
type RuleScope struct {
	Command string        `json:"command,omitempty"`
	Pattern string        `json:"pattern,omitempty"`
	Project string        `json:"project,omitempty"`
	Session bool          `json:"session,omitempty"` // only while the request's session lasts
	For     time.Duration `json:"for,omitempty"`     // zero for always
}

// Reply is one line from the listener.
type Reply struct {
	ID    json.RawMessage `json:"id,omitempty"`
	OK    bool            `json:"ok"`
	Error string          `json:"error,omitempty"`
	Hint  string          `json:"hint,omitempty"`
	// Hold tells a hook to keep waiting. It is repeated as the heartbeat.
	Hold     bool             `json:"hold,omitempty"`
	Decision *agents.Decision `json:"decision,omitempty"`
	Snapshot *Snapshot        `json:"snapshot,omitempty"`
	Text     string           `json:"text,omitempty"`   // what a command did
	Result   json.RawMessage  `json:"result,omitempty"` // of the feed methods
}

// Refusal is an error with what to do about it.
type Refusal struct{ Reason, Advice string }

func (r *Refusal) Error() string { return r.Reason }

// Hint says what to do next.
func (r *Refusal) Hint() string { return r.Advice }

// HintOf says what to do about an error, or is empty. An error of any package
// carries a hint by having a method Hint() string.
func HintOf(err error) string {
	var advice interface{ Hint() string }
	if errors.As(err, &advice) {
		return advice.Hint()
	}
	return ""
}
