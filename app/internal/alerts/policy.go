// Package alerts decides when to post and withdraw notifications, and lays them out.
// It does no I/O and reads no clock: the same inputs give the same changes.
package alerts

import (
	"slices"
	"time"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/internal/present"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs"
)

const (
	// focusWait is how long an alert waits to hear whether the user is looking. Then it is posted.
	focusWait = 600 * time.Millisecond
	// grace delays an alert that would have no buttons: its prompt may end, or become a request that has them.
	grace = 500 * time.Millisecond
	// wakingTime lets a silent session show life again after the machine has slept.
	wakingTime = time.Minute
	// A burst of finishes ends with a lull, or at its longest.
	lull, longestBurst = 700 * time.Millisecond, 3 * time.Second
)

// Input is all that the policy depends on.
type Input struct {
	Snapshot  *wire.Snapshot
	Prefs     prefs.Prefs
	Abilities desktop.Abilities
	Now       time.Time
}

// Changes is what to do now: withdraw, then post.
type Changes struct {
	Withdraw []string
	Post     []Alert
	// Wake is when to step again if nothing changes before; zero for never.
	Wake time.Time
}

// Deliver carries the changes out.
func (c Changes) Deliver(sink Sink) {
	for _, id := range c.Withdraw {
		sink.Withdraw(id)
	}
	for _, alert := range c.Post {
		sink.Post(alert)
	}
}

// Policy remembers which alerts have been posted. Its zero value is ready to use.
type Policy struct {
	waits    map[string]*wait   // by alert
	finishes map[string]*finish // by session
	// shown has the alerts that are posted. Each step keeps those that still apply.
	shown map[string]bool
	// asked has the sessions that have had a request's alert, for as long as they need input.
	asked map[string]bool
	// offline has the sessions whose link was down at the last step.
	offline map[string]bool
	// rows are the last step's, kept only for their memory.
	rows []present.Row
}

// step is one look at a snapshot. It builds the next policy from the last, so
// that whatever has gone from the snapshot is forgotten and withdrawn.
type step struct {
	Input
	Changes
	last, next Policy
	ready      []*present.Row // finishes that are yet to be posted
}

// Step takes what is true now, and says what changes.
func (p *Policy) Step(in Input) Changes {
	s := step{Input: in, last: *p, next: Policy{
		waits: map[string]*wait{}, finishes: make(map[string]*finish, len(p.finishes)),
		shown: map[string]bool{}, asked: map[string]bool{}, offline: map[string]bool{},
	}}
	s.next.rows = present.Reusing(p.rows, in.Snapshot).Rows
	for i := range s.next.rows {
		row := &s.next.rows[i]
		if row.Status == present.Offline {
			s.next.offline[row.ID] = true
			continue
		}
		s.checkWaits(row)
		s.checkFinish(row)
	}
	s.keepOffline()
	s.postFinishes()
	for id := range p.shown {
		if !s.next.shown[id] {
			s.Withdraw = append(s.Withdraw, id)
		}
	}
	slices.Sort(s.Withdraw)
	*p = s.next
	return s.Changes
}

// keepOffline leaves the alerts of offline sessions as they were.
func (s *step) keepOffline() {
	if len(s.next.offline) == 0 {
		return
	}
	for id, w := range s.last.waits {
		if s.next.offline[w.session] {
			s.next.waits[id] = w
			s.keep(id)
		}
	}
	for session := range s.next.offline {
		if f := s.last.finishes[session]; f != nil {
			s.next.finishes[session] = f
			s.keep(f.alert)
		}
	}
}

// alertsOff reports whether the user has turned a session's alerts off: by a mute, a preference or a pause.
func (s *step) alertsOff(row *present.Row) bool {
	return row.Muted || !s.Prefs.Agent(row.Agent).Notify || s.Now.Before(s.Snapshot.PausedUntil)
}

// reached reports whether a time has come, and asks for a step then if it has not.
func (s *step) reached(t time.Time) bool {
	if !s.Now.Before(t) {
		return true
	}
	if s.Wake.IsZero() || t.Before(s.Wake) {
		s.Wake = t
	}
	return false
}

func (s *step) focusKnown(row *present.Row, seen time.Time) bool {
	return row.Focus != wire.Unchecked || s.reached(seen.Add(focusWait))
}

func (s *step) keep(id string) {
	if s.last.shown[id] {
		s.next.shown[id] = true
	}
}

func (s *step) post(alert Alert, sound bool) {
	// Alerts that come together make one sound.
	alert.Sound = sound && s.Prefs.Sound && !slices.ContainsFunc(s.Post, func(other Alert) bool { return other.Sound })
	s.Post = append(s.Post, alert)
	s.next.shown[alert.ID] = true
}
