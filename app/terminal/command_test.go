package terminal

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/nodbar/nodbar/listener/wire"
)

// board is a Listener that keeps the commands it is given.
type board struct {
	rows func() []wire.Session
	told []wire.Command
}

func boardOf(rows ...wire.Session) *board { return &board{rows: func() []wire.Session { return rows }} }

func (b *board) Snapshot() *wire.Snapshot { return &wire.Snapshot{Sessions: b.rows()} }

func (b *board) Do(_ context.Context, command wire.Command) (string, error) {
	b.told = append(b.told, command)
	return "", nil
}

func (b *board) wasTold(verb wire.Verb, target string) bool {
	return slices.ContainsFunc(b.told, func(c wire.Command) bool { return c.Verb == verb && c.Target == target })
}

func TestJumpGoesToTheLongestWait(t *testing.T) {
	w := newWorld(t, "tmux", "script")
	a, b, c := w.threePanes()
	w.attach("one")
	w.watch()
	ago := func(minutes time.Duration) time.Time { return time.Now().Add(-minutes * time.Minute) }
	rows := []wire.Session{
		{ID: "busy", State: wire.Running, Since: ago(90), Place: a},
		{ID: "newer", State: wire.Finished, Unread: true, Since: ago(5), Place: a},
		{ID: "older", State: wire.Finished, Unread: true, Since: ago(9), Place: b},
		{ID: "asks", State: wire.NeedsInput, Since: ago(1), Place: c},
	}
	for len(rows) > 1 {
		app, want := boardOf(rows...), rows[len(rows)-1]
		_, _, err := Do(t.Context(), app, wire.Command{Verb: wire.Jump})
		w.must(err)
		w.shows("in", want.Place.Vars["TMUX_PANE"])
		if !app.wasTold(wire.MarkRead, want.ID) {
			t.Errorf("%s was not marked read: %v", want.ID, app.told)
		}
		rows = rows[:len(rows)-1]
	}
	_, _, err := Do(t.Context(), boardOf(rows...), wire.Command{Verb: wire.Jump})
	w.refused(err, "no session is waiting")
}

func TestRemoteRowsAreLeftToTheirHost(t *testing.T) {
	app := boardOf(wire.Session{ID: "far", Host: "box", State: wire.NeedsInput})
	for _, command := range []wire.Command{{Verb: wire.Jump, Target: "far"}, {Verb: wire.Send, Target: "far"}, {Verb: wire.Rename}} {
		if _, handled, _ := Do(t.Context(), app, command); handled {
			t.Errorf("%+v was handled", command)
		}
	}
	if _, handled, _ := Do(t.Context(), app, wire.Command{Verb: wire.Jump}); !handled || !app.wasTold(wire.Jump, "far") {
		t.Errorf("a jump with no target was not passed on by name: %v", app.told)
	}
}

func TestSendNeedsAnAgentAtItsPrompt(t *testing.T) {
	w := newWorld(t, "tmux")
	a, _, _ := w.threePanes()
	send := func(app *board, id, text string) error {
		_, _, err := Do(t.Context(), app, wire.Command{Verb: wire.Send, Target: id, Text: text})
		return err
	}
	app := boardOf(
		wire.Session{ID: "busy", Agent: "claude", State: wire.Running, Place: a},
		wire.Session{ID: "asks", Agent: "claude", State: wire.NeedsInput, Place: a},
		wire.Session{ID: "script", Script: true, State: wire.Finished, Place: a},
		wire.Session{ID: "lost", Agent: "claude", State: wire.Finished, Unread: true},
		wire.Session{ID: "done", Agent: "claude", State: wire.Finished, Place: a},
	)
	for id, reason := range map[string]string{"busy": "still working", "asks": "waits for an answer", "script": "script's", "lost": "not known", "": "no session", "x": "no session"} {
		w.refused(send(app, id, "refused"), reason)
	}
	if len(app.told) > 0 {
		t.Errorf("a refusal led to %v", app.told)
	}
	w.must(send(app, "done", "go on"))
	w.wait("the line", func() bool { return w.read("a.typed") == "go on\n" })

	t.Log("A permission prompt opens between the text and Enter")
	app.rows = func() []wire.Session {
		row := wire.Session{ID: "done", State: wire.Finished, Place: a}
		if w.tmux("in", "capture-pane", "-p", "-t", "%0") == "go on\nlate" {
			row.State = wire.NeedsInput
		}
		return []wire.Session{row}
	}
	w.refused(send(app, "done", "late"), "typed but not submitted")
	if got := w.read("a.typed"); got != "go on\nlate" {
		t.Errorf("the agent got %q", got)
	}
}

func TestAnUnboundRowSaysWhy(t *testing.T) {
	w := newWorld(t)
	app := boardOf(wire.Session{ID: "lost", Agent: "codex", State: wire.Finished, Unread: true})
	for _, verb := range []wire.Verb{wire.Jump, wire.Send} {
		_, _, err := Do(t.Context(), app, wire.Command{Verb: verb, Target: "lost", Text: "hello"})
		w.refused(err, "Codex runs its hooks in a server that all its terminals share")
	}
	if len(app.told) > 0 {
		t.Errorf("a refusal led to %v", app.told)
	}
}
