package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
)

// Session is one agent's conversation, or one script's row. Its JSON is how it
// is kept between the app's runs.
type Session struct {
	// The JSON names of ID and SessionID are those of the stored format.
	ID         string `json:"key"`
	Agent      string `json:"agent"`
	SessionID  string `json:"id,omitempty"` // the agent's own
	Script     bool   `json:"script,omitempty"`
	Project    string `json:"project,omitempty"`
	Cwd        string `json:"cwd,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	Home       string `json:"home,omitempty"`
	Origin

	// Clients are the processes that might show a session whose terminal is unknown.
	Clients []proc.ID `json:"clients,omitempty"`
	Began   time.Time `json:"began,omitzero"`
	// Opened is when nodbar first heard this run of the session. Rules made for an earlier run do not apply.
	Opened time.Time `json:"opened,omitzero"`
	// Unattended says that nobody attends this run.
	Unattended bool `json:"unattended,omitempty"`
	// Parent is the session whose agent started this one.
	Parent string `json:"parent,omitempty"`
	// Aside marks a side chat of Parent's, or a Teammate.
	Aside    bool `json:"aside,omitempty"`
	Teammate bool `json:"teammate,omitempty"`
	// View is where it shows, if its process is a Worker.
	View View `json:"view,omitzero"`
	// HookKey is what its hooks call it, if that is not ID: its conversation has moved out of the process Left.
	HookKey string  `json:"hookKey,omitempty"`
	Left    proc.ID `json:"left,omitzero"`
	// Resumed says that it had turns before this run.
	Resumed bool `json:"resumed,omitempty"`
	// Unheard marks a session that was found, and whose hooks have not been heard. If it NeedsRestart, they will not be.
	Unheard      bool `json:"unheard,omitempty"`
	NeedsRestart bool `json:"needsRestart,omitempty"`

	Title   model.Title `json:"title,omitzero"`
	Renamed string      `json:"renamed,omitempty"`
	Muted   bool        `json:"muted,omitempty"`
	Facts   Facts       `json:"facts,omitzero"`

	// Tick is that of the newest event that changed what the row shows.
	Tick time.Duration `json:"tick"`
	// Life is the tick of its last sign of life.
	Life time.Duration `json:"life,omitempty"`
	// At is the same as Tick for a script, by the script's own clock.
	At        float64     `json:"at,omitempty"`
	Turn      Turn        `json:"turn"`
	Finishes  int         `json:"finishes,omitempty"`
	Answer    *SentAnswer `json:"answer,omitempty"`
	Clash     *wire.Clash `json:"clash,omitempty"`
	Requests  []*Request  `json:"requests,omitempty"`
	Undecided []Undecided `json:"undecided,omitempty"`
	Jobs      []Job       `json:"jobs,omitempty"`
	// Unlisted has the jobs that may go on although no Stop has listed them, as after an interrupted turn.
	Unlisted  []Job     `json:"unlisted,omitempty"`
	HookTicks hookTicks `json:"heard"`
	Level     level     `json:"level,omitzero"`

	// runsSince is when its turn began or went on, and disagreed is since when the turn has been at odds with the level.
	runsSince, disagreed time.Duration
	silenceWatched       bool
	// finishHeard is when nodbar learnt of its last turn's end. After a stall, that is long after the end itself.
	finishHeard time.Duration
	// compactsSince is when its last compaction began.
	compactsSince time.Duration
	// forkOf is the agent's id for the session that it was copied from.
	forkOf string
	// reconnects has the hooks that were expected to ask again. A long outage pushes them out of HookTicks.
	reconnects []time.Duration
	// asides are its side chats and teammates.
	asides []*Session

	focus   wire.Focus
	ending  *heard // the newest Stop
	calls   []call
	edited  []string
	journal journal
}

// hookTicks has the start times of a session's last hooks, newest first. A hook
// can be heard twice: on the socket, and again through the spool or after reconnecting.
type hookTicks [32]time.Duration

// add reports false for a hook that has been heard before.
func (h *hookTicks) add(tick time.Duration) bool {
	if slices.Contains(h[:], tick) {
		return false
	}
	copy(h[1:], h[:])
	h[0] = tick
	return true
}

// Copy gives the session as it is now, for another goroutine to encode. Text is shared, not copied.
func (v *Session) Copy() *Session {
	c := *v
	c.Requests, c.journal = nil, journal{}
	for _, request := range v.Requests {
		c.Requests = append(c.Requests, new(*request))
	}
	if v.Answer != nil {
		c.Answer = new(*v.Answer)
	}
	if v.Turn.Prompt != nil {
		c.Turn.Prompt = new(*v.Turn.Prompt)
	}
	if v.Turn.Before != nil {
		c.Turn.Before = new(*v.Turn.Before)
	}
	return &c
}

// WithoutProgress gives the session without what changes at each event of a turn, and says
// nothing of what the agent does: when it was last heard, and its context's size. A level that can be read again goes too.
func (v *Session) WithoutProgress() *Session {
	c := *v
	c.Tick, c.Life, c.At, c.HookTicks, c.Facts.Context.Used = 0, 0, 0, hookTicks{}, 0
	if !c.Level.ByHook {
		c.Level = level{}
	}
	return &c
}

// Origin is what the listener found out about the process behind a report.
type Origin struct {
	Place wire.Place `json:"place,omitzero"`
	// Server runs the hooks of an agent whose terminals share one. Place is then found by Locate.
	Server proc.ID `json:"server,omitzero"`
	// Worker says that the process runs a session in the background. Its terminal is then not one that the user sees.
	Worker bool `json:"worker,omitempty"`
	// Guarded says that the process is an agent, whose descendants may not answer requests.
	Guarded bool     `json:"guarded,omitempty"`
	Flags   []string `json:"flags,omitempty"`
	// Ancestors are the process's, nearest first.
	Ancestors []proc.ID `json:"-"`
}

// Processes are those whose exit bears on the session.
func (v *Session) Processes() []proc.ID {
	all := append([]proc.ID{v.Place.Process, v.Server}, v.Clients...)
	return slices.DeleteFunc(all, func(id proc.ID) bool { return id.PID == 0 })
}

func (v *Session) terminalUnknown() bool {
	return v.Server.PID != 0 && v.Place.Process.PID == 0 && !v.Aside
}

// inTerminal is false for a session known only by its pid, as in an editor,
// where one process shows many.
func (v *Session) inTerminal() bool {
	return v.Place.ID != "" && !strings.HasPrefix(v.Place.ID, "pid:")
}

func (s *State) add(session *Session) error {
	if len(s.sessions) >= maxSessions {
		return fmt.Errorf("there are already %d sessions, which is the limit", maxSessions)
	}
	s.sessions[session.ID] = session
	session.Renamed = cmp.Or(session.Renamed, s.rememberedTitle(session.ID))
	return nil
}

// place moves a session to where it now runs.
func (s *State) place(session *Session, origin Origin) {
	s.unindex(session)
	session.Origin, session.Clients = origin, nil
	if !origin.Worker {
		session.View = View{}
	}
	if !session.Aside {
		session.Parent = s.parentOf(session, origin.Ancestors)
	}
	s.index(session)
}

func (s *State) index(session *Session) {
	if session.HookKey != "" {
		s.byHookKey[session.HookKey] = session
	}
	for _, process := range session.Processes() {
		if s.byProcess[process] == nil {
			s.byProcess[process] = map[string]*Session{}
		}
		s.byProcess[process][session.ID] = session
	}
	if session.Place.ID == "" || session.Parent != "" {
		return
	}
	before := s.newest[session.Place.ID]
	s.newest[session.Place.ID] = session
	if before != nil && superseded(before, session) {
		s.remove(before)
		s.dropRecord(before.ID)
	}
}

// superseded reports whether the old session's process has moved on to the new one.
func superseded(old, next *Session) bool {
	sameSource := old.Place.Process == next.Place.Process && old.Script == next.Script
	if !sameSource || old.Tick > next.Tick || len(old.Requests) > 0 {
		return false
	}
	return old.Turn.Phase == wire.Idle || old.Turn.Phase == wire.Finished && old.inTerminal()
}

func (s *State) unindex(session *Session) {
	delete(s.byHookKey, session.HookKey)
	for _, process := range session.Processes() {
		delete(s.byProcess[process], session.ID)
		if len(s.byProcess[process]) == 0 {
			delete(s.byProcess, process)
		}
	}
	if s.newest[session.Place.ID] == session {
		delete(s.newest, session.Place.ID)
	}
}

// parentOf finds the session whose agent is the nearest of these ancestors.
// Of a shared server's sessions, it is the running one that was heard last.
func (s *State) parentOf(child *Session, ancestors []proc.ID) string {
	for _, process := range ancestors {
		var parent *Session
		for _, session := range s.byProcess[process] {
			mayBeParent := session.Guarded && s.root(session) != child
			if mayBeParent && (parent == nil || busier(session, parent)) {
				parent = session
			}
		}
		if parent != nil {
			return parent.ID
		}
	}
	return ""
}

func busier(a, b *Session) bool {
	if aRuns, bRuns := a.Turn.Phase == wire.Running, b.Turn.Phase == wire.Running; aRuns != bRuns {
		return aRuns
	}
	return a.Tick > b.Tick || a.Tick == b.Tick && a.ID < b.ID
}

// root is the outermost live session of those that started this one.
func (s *State) root(session *Session) *Session {
	for range 16 {
		parent := s.sessions[session.Parent]
		if parent == nil {
			break
		}
		session = parent
	}
	return session
}
