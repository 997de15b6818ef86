//go:build e2e

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

const toolsInTurn = 20

func BenchmarkClaudeTurn(b *testing.B) {
	addedToTurn(b, rig.Claude, "Claude Code", 2.0/3, func(command string) model.Reply { return model.Use("Bash", model.Args{"command": command}) })
}

func BenchmarkCodexTurn(b *testing.B) {
	addedToTurn(b, rig.Codex, "Codex", 1.15, func(command string) model.Reply { return model.Use("exec_command", model.Args{"cmd": command}) },
		"--sandbox", "danger-full-access")
}

// addedToTurn compares sessions with no nodbar, with its first release, and with this build.
func addedToTurn(b *testing.B, agent rig.Agent, label string, limit float64, run func(command string) model.Reply, args ...string) {
	// One session can be slower than the next for as long as it lives, so several are started.
	const starts, rounds = 6, 12
	var alone, addedFirst, addedNow []time.Duration
	for range starts {
		b.Run("", func(b *testing.B) {
			turns := func(programs string) func() time.Duration { return timeTurns(b, programs, agent, run, args) }
			times := inTurns(rounds, time.Second/2, turns(""), turns(rig.FirstRelease()), turns(rig.Bin("")))
			// A conversation slows as it grows, so each turn is compared with the bare one of its round.
			for round, bare := range times[0] {
				alone = append(alone, bare)
				addedFirst, addedNow = append(addedFirst, times[1][round]-bare), append(addedNow, times[2][round]-bare)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
	if b.Failed() {
		return
	}
	first, now := percentile(addedFirst, 50), percentile(addedNow, 50)
	ratio := float64(now) / float64(first)
	row(b, fmt.Sprintf("Time added to a %d-tool turn of %s", toolsInTurn, label), fmt.Sprintf("%s (%.2f×)", ms(now), ratio),
		fmt.Sprintf("%s, the first release; the turn alone takes %v", ms(first), percentile(alone, 50).Round(time.Millisecond)),
		fmt.Sprintf("at most %.3g×", limit), ratio <= limit)
}

// timeTurns starts a session, and gives a job that times its next turn. With no folder of programs, it has no nodbar.
func timeTurns(b *testing.B, programs string, agent rig.Agent, run func(command string) model.Reply, args []string) func() time.Duration {
	w := rig.New(b)
	if programs != "" {
		w.UsePrograms(programs)
		w.Connect(agent)
		w.Serve()
	}
	pane, turns := w.Start(agent, args...), 0
	turn := func() time.Duration {
		turns++
		took := timeTurn(w, pane, fmt.Sprintf("Job %d.", turns), run)
		if programs != "" {
			w.WaitSession(rig.Session{State: "finished", Outcome: "success", Summary: fmt.Sprintf("Did Job %d.", turns)})
		}
		return took
	}
	turn() // The first is slower, while the agent warms up.
	return turn
}

// timeTurn runs from the model's first request to its last, which has the last tool's result.
func timeTurn(w *rig.World, pane *rig.Pane, prompt string, run func(command string) model.Reply) time.Duration {
	var replies []model.Reply
	for n := range toolsInTurn {
		replies = append(replies, run(fmt.Sprintf("echo %s%d", prompt, n)))
	}
	// Nothing is polled while the turn runs: the model takes this only once its last reply is due.
	last := make(chan struct{})
	w.Model.On(prompt, append(replies, model.Say("Did "+prompt).After(last))...)
	before := len(w.Model.Requests())
	pane.Submit(prompt)
	select {
	case last <- struct{}{}:
	case <-time.After(time.Minute):
		w.T.Fatalf("the turn %q did not end", prompt)
	}
	pane.WaitText("Did " + prompt)
	requests := slices.DeleteFunc(w.Model.Requests()[before:], func(r model.Request) bool { return len(r.Tools) == 0 })
	if len(requests) != toolsInTurn+1 || !requests[toolsInTurn].Has(model.Result, fmt.Sprintf("%s%d", prompt, toolsInTurn-1)) {
		w.T.Fatalf("the turn made %d requests, or its last command did not run", len(requests))
	}
	return requests[toolsInTurn].At.Sub(requests[0].At)
}
