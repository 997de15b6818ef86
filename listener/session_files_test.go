package listener

import (
	"os"
	"strings"
	"testing"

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
		"another tool":  {func(s *state.Session) { s.Tick, s.Life, s.Facts.Context.Used = 5, 5, 900 }, true},
		"a finish":      {func(s *state.Session) { s.Turn.Phase = wire.Finished }, false},
		"a request":     {func(s *state.Session) { s.Requests = []*state.Request{{}} }, false},
		"a prompt":      {func(s *state.Session) { s.Turn.Prompt = &state.Prompt{} }, false},
		"failing tests": {func(s *state.Session) { s.Turn.Tests = wire.TestsFailed }, false},
		"an edit":       {func(s *state.Session) { s.Turn.LastEdit = 5 }, false},
		"a new turn":    {func(s *state.Session) { s.Turn.Start = 5 }, false},
		"a new name":    {func(s *state.Session) { s.Renamed = "Menu" }, false},
	} {
		emptyHome(t)
		files := newSessionFiles()
		session := &state.Session{ID: wire.HashID("a"), Turn: state.Turn{Phase: wire.Running, Detail: "first"}}
		must(t, files.save(session, false))
		session.Turn.Detail = "second"
		test.change(session)
		must(t, files.save(session, false))
		if waits := !strings.Contains(storedSession(session.ID), "second"); waits != test.waits || files.behind[session.ID] != waits {
			t.Errorf("%s: it waits: %v, and is known to: %v", name, waits, files.behind[session.ID])
		}
	}
}

func TestATurnsProgressReachesTheDisk(t *testing.T) {
	a, id := newApp(t), wire.HashID("claude", "a")
	run := func(command string) {
		hook("PreToolUse", `{"session_id":"a","cwd":"/src","tool_name":"Bash","tool_input":{"command":"`+command+`"}}`)
	}
	hook("UserPromptSubmit", `{"session_id":"a","cwd":"/src"}`)
	for _, command := range []string{"echo one", "echo two", "echo three"} {
		run(command)
		eventually(t, "the file to have "+command, func() bool { return strings.Contains(storedSession(id), command) })
	}
	run("echo last")
	if a.stop(); !strings.Contains(storedSession(id), "echo last") {
		t.Errorf("after a stop the file has %s", storedSession(id))
	}
}
