package listener

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
)

func storedSession(id string) string {
	data, _ := os.ReadFile(wire.SessionFile(id))
	return string(data)
}

func TestOnlyARunningTurnsProgressWaitsForTheDisk(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*state.Session)
		waits  bool
	}{
		"a sign of life": {func(s *state.Session) { s.Tick, s.Facts.Context.Used = 5, 900 }, true},
		"another tool":   {func(s *state.Session) { s.Turn.Detail = "Bash: make" }, false},
		"a finish":       {func(s *state.Session) { s.Turn.Phase = wire.Finished }, false},
		"a request":      {func(s *state.Session) { s.Requests = []*state.Request{{}} }, false},
		"a prompt":       {func(s *state.Session) { s.Turn.Prompt = &state.Prompt{} }, false},
		"failing tests":  {func(s *state.Session) { s.Turn.Tests = wire.TestsFailed }, false},
		"an edit":        {func(s *state.Session) { s.Turn.LastEdit = 5 }, false},
		"a new turn":     {func(s *state.Session) { s.Turn.Start = 5 }, false},
		"a new name":     {func(s *state.Session) { s.Renamed = "Menu" }, false},
	} {
		emptyHome(t)
		files := newSessionFiles()
		session := &state.Session{ID: wire.HashID("a"), Turn: state.Turn{Phase: wire.Running}}
		must(t, files.save(session, false))
		session.Life = 7
		test.change(session)
		must(t, files.save(session, false))
		if waits := !strings.Contains(storedSession(session.ID), `"life":7`); waits != test.waits || files.behind[session.ID] != waits {
			t.Errorf("%s: it waits: %v, and is known to: %v", name, waits, files.behind[session.ID])
		}
	}
}

func TestATurnsProgressReachesTheDisk(t *testing.T) {
	a, id := newApp(t), wire.HashID("claude", "a")
	hook("UserPromptSubmit", `{"session_id":"a","cwd":"/src"}`)
	a.waitRows("running")
	grow := func(used int) (stored func() bool) {
		event := model.Event{Kind: model.Note, Facts: &model.Facts{Context: model.Context{Used: used}}}
		must(t, a.Apply(state.NewTraced(id, event, proc.Tick())))
		return func() bool { return strings.Contains(storedSession(id), fmt.Sprintf(`"used":%d`, used)) }
	}
	for _, used := range []int{100, 200, 300} {
		eventually(t, "the file to have the context's size", grow(used))
	}
	stored := grow(400)
	if a.stop(); !stored() {
		t.Errorf("after a stop the file has %s", storedSession(id))
	}
}
