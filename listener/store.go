package listener

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/nodbar/nodbar/listener/wake"

	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/recap"
	"github.com/nodbar/nodbar/listener/rules"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

// maxUnsavedEntries is more than the history keeps, so dropping older ones on a stalled disk loses nothing.
const maxUnsavedEntries = 20000

// unsaved is what the disk does not have yet.
type unsaved struct {
	sessions   map[string]bool
	entries    []history.Entry
	notes      []recap.Note
	endedRules []string // the sessions whose rules go
	records    *state.SaveRecords
	memory     *state.SaveMemory
}

func (c *unsaved) session(id string) {
	if c.sessions == nil {
		c.sessions = map[string]bool{}
	}
	c.sessions[id] = true
}

// keep notes an effect that the store must write.
func (l *Listener) keep(effect state.Effect) {
	switch effect := effect.(type) {
	case state.Changed:
		l.unsaved.session(effect.Session)
	case state.Removed:
		l.unsaved.session(effect.Session)
	case state.Log:
		entries := l.unsaved.entries
		l.unsaved.entries = append(entries[max(len(entries)-maxUnsavedEntries, 0):], effect.Entry)
		if note, ok := l.state.RecapNote(effect.Entry); ok {
			l.keepNotes(note)
		}
	case state.SaveRecords:
		l.unsaved.records = &effect
	case state.EndRules:
		l.unsaved.endedRules = append(l.unsaved.endedRules, effect.Session)
	case state.SaveMemory:
		l.unsaved.memory = &effect
	}
	l.store.due.Send()
}

// store writes the state's changes, away from the owner's goroutine.
type store struct {
	listener *Listener
	due      wake.Signal

	rules       *rules.Book
	rulesEdited wake.Signal
	ruleExpires *time.Timer
	listing     sync.Mutex // keeps an older list of rules from replacing a newer

	logging sync.Mutex // for the history

	saving   sync.Mutex // for all else
	sessions sessionFiles
	// failed is tried again with the next change.
	failed unsaved
	// replayed stays in the spool until what it told is saved.
	replayed wire.Backlog
}

func newStore(l *Listener) *store {
	return &store{
		listener: l, due: wake.New(), sessions: newSessionFiles(),
		rules: rules.NewBook(), rulesEdited: wake.New(), ruleExpires: time.NewTimer(math.MaxInt64),
	}
}

func (s *store) run(ctx context.Context) {
	var noting sync.WaitGroup
	defer noting.Wait()
	noting.Go(func() { s.listener.noteRows(ctx) })
	for pace := new(pace); ; {
		var withProgress bool
		select {
		case <-s.due:
		case <-s.sessions.catchUp.C:
			withProgress = true
		case <-ctx.Done():
			return
		}
		began := time.Now()
		s.save(withProgress)
		_ = wake.Sleep(ctx, pace.pauseAfter(time.Since(began), time.Now()))
	}
}

// flush writes all the changes so far.
func (s *store) flush() { s.save(true) }

// save writes the changes so far; a turn's mere progress, only if asked to. Any failure shows as a problem.
func (s *store) save(withProgress bool) {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.logging.Lock()
	problem := s.saveHistory()
	s.logging.Unlock()
	failed := func(err error) bool {
		problem = cmp.Or(problem, err)
		return err != nil
	}
	due := s.take()
	failed(recap.Append(due.notes))
	if withProgress {
		for id := range s.sessions.behind {
			due.session(id)
		}
	}
	for _, id := range s.endedFirst(due.sessions) {
		if failed(s.saveSession(id, withProgress)) {
			s.failed.session(id)
		}
	}
	if due.records != nil && failed(saveRecords(due.records.Records)) {
		s.failed.records = due.records
	}
	if due.memory != nil && failed(saveMemory(due.memory.Memory)) {
		s.failed.memory = due.memory
	}
	if len(due.endedRules) > 0 {
		s.endRules(func(session string) bool { return slices.Contains(due.endedRules, session) })
	}
	s.replayed.Clear()
	s.replayed = wire.Backlog{}
	s.listener.complain("store", problem, "free some space, and check that "+home.Tilde(home.Dir())+" can be written")
}

// take gives the changes so far, but for the history's, with those that could not be written before.
func (s *store) take() (due unsaved) {
	l := s.listener
	l.do(func() { due, l.unsaved = l.unsaved, unsaved{entries: l.unsaved.entries} })
	due.records, due.memory = cmp.Or(due.records, s.failed.records), cmp.Or(due.memory, s.failed.memory)
	for id := range s.failed.sessions {
		due.session(id)
	}
	s.failed = unsaved{}
	return due
}

// endRules tidies the file. If that fails, the rules still answer nothing more: each holds only for the run that it was made in.
func (s *store) endRules(ended func(session string) bool) { _ = s.rules.EndSessions(ended) }

// endRulesExcept removes the rules of sessions that ended while the app was down.
func (s *store) endRulesExcept(live []*state.Session) {
	s.endRules(func(id string) bool {
		return !slices.ContainsFunc(live, func(session *state.Session) bool { return session.ID == id })
	})
}

// saveHistory appends the entries so far. Its caller holds the lock for that.
func (s *store) saveHistory() error {
	var entries []history.Entry
	l := s.listener
	l.do(func() { entries, l.unsaved.entries = l.unsaved.entries, nil })
	return history.Append(entries)
}

// logDelivery tells the state that an answer was delivered, and returns once the history
// has it. A receipt from the spool may repeat what was logged before the app stalled or died.
func (s *store) logDelivery(entry history.Entry, spooled bool) error {
	s.logging.Lock()
	defer s.logging.Unlock()
	if err := s.listener.Apply(state.Delivered{Entry: entry, Unlogged: spooled && !history.HasAnswer(entry.Request)}); err != nil {
		return err
	}
	return s.saveHistory()
}

// endedFirst orders sessions for saving, so that a crash can't leave one beside the session that replaced it.
func (s *store) endedFirst(ids map[string]bool) []string {
	var ended, live []string
	l := s.listener
	l.do(func() {
		for id := range ids {
			if l.state.Session(id) == nil {
				ended = append(ended, id)
			} else {
				live = append(live, id)
			}
		}
	})
	return append(ended, live...)
}

func (s *store) saveSession(id string, withProgress bool) error {
	var copied *state.Session
	l := s.listener
	running := l.do(func() {
		if session := l.state.Session(id); session != nil {
			copied = session.Copy()
		}
	})
	switch {
	case !running:
		return errStopped
	case copied == nil:
		s.replayed.ClearSession(id) // After a crash, its reports would bring it back.
		return s.sessions.remove(id)
	}
	return s.sessions.save(copied, withProgress)
}
