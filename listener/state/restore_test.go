package state

import (
	"testing"

	"github.com/nodbar/nodbar/agents/model"
)

// tells has the agent's plugin give a level through a hook.
func (a *actor) tells(kind model.Kind) *actor {
	a.hook(model.Event{Kind: kind, Level: true})
	return a
}

// pluginAtWork begins a turn as OpenCode does.
func pluginAtWork(t *testing.T) *actor {
	return newStory(t).start("opencode", "one", 10).prompt("go").tells(model.Working)
}

func TestATurnThatIsSentBackAroundARestartEndsOnce(t *testing.T) {
	for name, sendBack := range map[string]func(*actor){
		"after it":  func(a *actor) { a.restart(); a.stop("Too soon") },
		"during it": func(a *actor) { a.spooled(model.Event{Kind: model.Stop, Summary: "Too soon"}); a.tells(model.Working) },
		"before it": func(a *actor) { a.stop("Too soon"); a.tells(model.Working).restart() },
		"across it": func(a *actor) { a.stop("Too soon"); a.restart(); a.tells(model.Working) },
		"after two": func(a *actor) { a.restart(); a.restart(); a.stop("Too soon") },
	} {
		t.Run(name, func(t *testing.T) {
			a := pluginAtWork(t)
			sendBack(a)
			a.wantSteady("running", 0)
			a.stop("Really done")
			a.tells(model.Idle).wantSteady("finished/success unread", 1)
			same(t, "the summary, and too old to announce", []any{a.row().Summary, a.row().Past}, []any{"Really done", false})
		})
	}
}

func TestATurnEndsThoughACrashLostTheLevelAfterItsStop(t *testing.T) {
	for restarts := 1; restarts <= 2; restarts++ {
		a := pluginAtWork(t)
		a.stop("Too soon")
		a.tells(model.Working).stop("Done")
		for range restarts {
			a.restart()
		}
		a.wantSteady("finished/success unread", 1)
		same(t, "summary", a.row().Summary, "Done")
	}
}

func TestARowFollowsALevelThatCameJustBeforeARestart(t *testing.T) {
	a := newStory(t).start("opencode", "one", 10).prompt("refused by another plugin").tells(model.Idle)
	a.restart()
	a.wantSteady("finished/interrupted", 1)

	a.tells(model.Working).restart() // Work that no prompt began.
	a.wantSteady("running", 1)
}

func TestTheLastTurnsRestDoesNotEndTheNextAfterARestart(t *testing.T) {
	a := pluginAtWork(t)
	a.stop("Done")
	a.tells(model.Idle).prompt("more").restart()
	a.wantSteady("running", 1)
}

func TestALevelFromAFileDoesNotOutlastARestart(t *testing.T) {
	a := atWork(t)
	a.restart() // The file is gone, and tells no more.
	a.stop("Done")
	a.wantSteady("finished/success unread", 1)
}
