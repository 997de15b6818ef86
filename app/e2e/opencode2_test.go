//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

var openCode2 = further{Agent: rig.OpenCode2, shell: "shell", asks: "Allow once", interrupt: []string{"Escape", "Escape"}}

func TestOpenCode2(t *testing.T) { openCode2.story(t) }

func TestOpenCode2SharesOneServer(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	app := w.Serve()
	w.Connect(rig.OpenCode2)
	panes := map[string]*rig.Pane{"one": w.Start(rig.OpenCode2), "two": w.Start(rig.OpenCode2)}
	rows := map[string]rig.Session{}

	w.Step("each row is in its own terminal", func() {
		for name, pane := range panes {
			w.Model.On("Count "+name, model.Say("Counted "+name))
			pane.Submit("Count " + name)
			rows[name] = w.WaitSession(rig.Session{State: "finished", Summary: "Counted " + name})
			if screen := pane.Screen(); !strings.HasSuffix(rows[name].TerminalID, pane.ID) || strings.Contains(strings.ToLower(screen), "plugin") {
				w.T.Errorf("the row is %+v, and pane %s shows:\n%s", rows[name], pane.ID, screen)
			}
		}
	})
	w.Step("a reply reaches its session, and an answer its question", func() {
		question := model.Args{"question": "Which colour?", "header": "Colour", "options": []model.Args{
			{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cold"},
		}}
		w.Model.On("Ask me", model.Use("question", model.Args{"questions": []model.Args{question}}), model.Say("Noted."))
		w.Nodbar("send", rows["two"].ID, "Ask me")
		asked := w.WaitStatus("a question", func(s rig.Status) bool { return len(s.Requests) == 1 })
		w.Nodbar("answer", asked.Requests[0].ID, "Blue")
		w.WaitModel(model.Result, "Blue")
		w.WaitSession(rig.Session{ID: rows["two"].ID, State: "finished", Summary: "Noted."})
	})
	w.Step("the server's commands can't approve", func() {
		w.Model.On("Help yourself", openCode2.command("nodbar rules add --command 'rm x' --for always || echo turned away"), model.Say("Tried."))
		panes["two"].Submit("Help yourself")
		w.Nodbar("allow", w.WaitRequest("nodbar rules add").ID)
		w.WaitModel(model.Result, "turned away")
	})
	onlySecond := func(s rig.Status) bool { return len(s.Sessions) == 1 && s.Sessions[0].ID == rows["two"].ID }
	w.Step("a row goes with its terminal, though the server stays", func() {
		panes["one"].Close()
		w.WaitStatus("only the second row", onlySecond)
	})
	w.Step("a session that came and went while nodbar was down leaves its history, and no row", func() {
		app.End(syscall.SIGTERM)
		pane := w.Start(rig.OpenCode2)
		w.Model.On("Pass by", model.Say("Passed by."))
		pane.Submit("Pass by")
		pane.WaitText("Passed by.")
		pane.Submit("/exit")
		w.Wait("the terminal's program to exit", func() bool { return len(pane.Processes()) == 0 })
		w.Serve()
		w.Wait("the prompt in the history", func() bool { return strings.Contains(w.Nodbar("history"), "Pass by") })
		w.WaitStatus("only the second row", onlySecond)
	})
}
