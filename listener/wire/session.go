package wire

import (
	"path/filepath"
	"time"

	"github.com/nodbar/nodbar/agents/model"
)

// State is what a session is doing.
type State string

// The states.
const (
	Idle       State = "idle"
	Running    State = "running"
	NeedsInput State = "needsInput"
	Finished   State = "finished"
)

// Focus says whether the user is looking at a session's terminal.
type Focus string

// The answers to that. Each new request or finish starts as Unchecked.
const (
	Unchecked Focus = ""
	Unsure    Focus = "unsure"
	Here      Focus = "here"
	Elsewhere Focus = "elsewhere"
)

// Session is one row.
type Session struct {
	ID         string        `json:"id"`
	TerminalID string        `json:"terminalId"`
	Agent      string        `json:"agent"`
	SessionID  string        `json:"sessionId"`
	State      State         `json:"state"`
	Outcome    model.Outcome `json:"outcome"`
	ExitCode   int           `json:"exitCode"`
	Title      string        `json:"title"`
	Cwd        string        `json:"cwd"`
	ToolDetail string        `json:"toolDetail"`
	Summary    string        `json:"summary"`
	Since      time.Time     `json:"since"`
	Host       string        `json:"host"`

	Facts

	// OfflineSince is when a remote row's host was last heard, while its link is
	// down. The rest of the row is then what was true at that time.
	OfflineSince time.Time `json:"offlineSince,omitzero"`
	// Project is the folder where the session began.
	Project string `json:"project"`
	// Unread marks a finished turn that the user has not gone to.
	Unread bool `json:"unread"`
	// Finishes counts finished turns, and so tells one from the next.
	Finishes int `json:"finishes,omitempty"`
	// Past marks a turn that finished before the app started.
	Past bool `json:"past,omitempty"`
	// TasksGoOn marks a finished turn whose background tasks go on.
	TasksGoOn bool `json:"tasksGoOn,omitempty"`
	// Background marks one that is not announced yet, because those tasks are expected to wake the agent.
	Background  bool      `json:"background,omitempty"`
	TurnSeconds float64   `json:"turnSeconds,omitempty"` // 0 if its start was not seen
	Evidence    *Evidence `json:"evidence,omitempty"`
	Answer      *Answered `json:"answer,omitempty"`
	Clash       *Clash    `json:"clash,omitempty"`
	Renamed     bool      `json:"renamed,omitempty"`
	Muted       bool      `json:"muted,omitempty"`
	Focus       Focus     `json:"focus,omitempty"`
	// Unattended marks a run that nobody attends, as when a script started it.
	Unattended bool `json:"unattended,omitempty"`
	// Activity is set while a running session compacts or retries.
	Activity model.Activity `json:"activity,omitempty"`
	// StaleSince is a running session's last sign of life, once that is long ago.
	StaleSince time.Time `json:"staleSince,omitzero"`
	// NeedsRestart marks a session that began before its agent was connected, and runs no hooks until it is started again.
	NeedsRestart bool `json:"needsRestart,omitempty"`
	// Detached marks a background session that no terminal shows. A jump opens one.
	Detached bool `json:"detached,omitempty"`
	// Script marks a row that a script reports, where nothing can be typed.
	Script bool  `json:"script,omitempty"`
	Place  Place `json:"place,omitzero"`
	// Conversation tells the session from others in its terminal. It stays inside the app.
	Conversation model.Conversation `json:"-"`
}

// Waits reports whether the session wants the user: it needs input, or is unread.
func (s Session) Waits() bool { return s.State == NeedsInput || s.Unread }

// ProjectName is the last part of the session's folder.
func (s Session) ProjectName() string {
	if s.Project == "" {
		return ""
	}
	return filepath.Base(s.Project)
}

// Answered is an answer that the agent has not confirmed.
type Answered struct {
	Choice model.Choice `json:"choice"`
	Detail string       `json:"detail"`
	// Late says that the tool ran all the same: it was allowed in the terminal first.
	Late bool `json:"late,omitempty"`
}

// Clash is a file that two live sessions have edited.
type Clash struct {
	Path    string `json:"path"`
	Session string `json:"session"` // the other one
	Agent   string `json:"agent"`
}
