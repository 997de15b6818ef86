package listener

import (
	"fmt"
	"slices"
	"testing"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
)

// A long turn has more hooks than a session remembers having heard.
func TestAKillDuringTheReplayLosesNoStatus(t *testing.T) {
	for _, tools := range []int{1, 40} {
		for _, saved := range []bool{false, true} {
			t.Run(fmt.Sprintf("%d tools, saved %t", tools, saved), func(t *testing.T) {
				a := newApp(t)
				agent, _ := standIn(t)
				dial(t).report(report(agent, model.Event{Kind: model.Prompt, Summary: "build"})).reply()
				a.stop()
				for i := range tools {
					tool := &model.Tool{CallID: fmt.Sprint(i), Key: "make", Name: "Bash", Detail: "make"}
					ask := asking()
					ask.Tool = tool
					for _, event := range []model.Event{{Kind: model.ToolStart, Tool: tool}, ask, {Kind: model.ToolEnd, Tool: tool}} {
						must(t, wire.Spool(report(agent, event)))
					}
				}
				must(t, wire.Spool(report(agent, model.Event{Kind: model.Stop, Summary: "built"})))

				replayAndDie(t, saved)

				snapshot := startApp(t).Snapshot()
				row := snapshot.Sessions[0]
				if row.State != wire.Finished || row.Outcome != model.Success || row.Summary != "built" || row.Finishes != 1 || len(snapshot.Requests) > 0 {
					t.Errorf("the row is %+v, with the requests %+v", row, snapshot.Requests)
				}
				eventually(t, "an empty spool", func() bool { return len(wire.ReadSpool().Reports) == 0 })
			})
		}
	}
}

// replayAndDie is a run of the app that is killed once it has replayed the spool, before or after saving.
func replayAndDie(t *testing.T, saves bool) {
	l, err := Listen(Config{})
	must(t, err)
	must(t, l.Apply(state.Settings{}))
	l.replaySpool()
	l.store.replayed = wire.Backlog{} // It never gets to clearing the spool.
	if !saves {
		l.do(func() { l.unsaved = unsaved{} })
	}
	l.Close()
}

func TestAKillAmidSavingAReplayBringsNoEndedSessionBack(t *testing.T) {
	emptyHome(t)
	agent, _ := standIn(t)
	old := report(agent, model.Event{Kind: model.Prompt, Summary: "old"})
	must(t, wire.Spool(old))
	l, err := Listen(Config{})
	must(t, err)
	defer l.Close()
	l.replaySpool()
	_, err = l.report(state.NewReported(report(agent, model.Event{Kind: model.SessionEnd}), ""))
	must(t, err)
	next := report(agent, model.Event{Kind: model.Prompt, Summary: "next"})
	next.Session, next.Event.SessionID = wire.HashID("claude", "s2"), "s2"
	_, err = l.report(state.NewReported(next, ""))
	must(t, err)

	// The kill comes after the first step of the save.
	first := l.store.endedFirst(l.store.take().sessions)[0]
	must(t, l.store.saveSession(first, true))
	if left := wire.ReadSpool().Reports; first != old.Session || len(left) > 0 {
		t.Errorf("saved %s first, and left %+v for the next run", first, left)
	}
}

func TestAServedSessionFromTheSpoolHasARowOnlyWhileItsLastClientLives(t *testing.T) {
	for _, reopened := range []bool{false, true} {
		emptyHome(t)
		server, _ := standIn(t)
		turn := func(client proc.ID) {
			for _, kind := range []model.Kind{model.Prompt, model.Stop} {
				must(t, wire.Spool(report(server, model.Event{Kind: kind, Served: true, Client: client.PID})))
			}
		}
		first, kill := standIn(t)
		turn(first)
		kill()
		var want []proc.ID
		if reopened {
			second, _ := standIn(t)
			turn(second)
			want = append(want, second)
		}

		a := startApp(t)
		eventually(t, fmt.Sprint("rows in just these processes: ", want), func() bool {
			return slices.EqualFunc(a.Snapshot().Sessions, want, func(row wire.Session, client proc.ID) bool { return row.Place.Process == client })
		})
		a.stop()
	}
}
