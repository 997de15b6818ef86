//go:build e2e && soak

package random

import (
	"strings"
	"testing"
)

// stories are steps that once led to a wrong row or alert.
var stories = []struct {
	agent       agent
	name, steps string
}{
	{claude, "a slow stop hook sends it back", "prompt say-and-hook-runs job-fails say"},
	{claude, "a command goes on in the background", "prompt run-in-background yes say prompt say"},
	{claude, "a queued prompt joins a turn with a command in the background", "prompt run-in-background yes run allow queue-prompt job-ends say"},
	{claude, "a queued prompt outlives Esc", "prompt queue-prompt interrupt say"},
	{claude, "compaction between turns", "prompt say /compact compacted prompt say"},
	{claude, "a subagent asks after the turn", "prompt delegate interrupt subagent-runs reveal yes job-ends subagent-says say"},
	{claude, "a subagent ends behind a dialog", "prompt /mobile delegate say subagent-says close say"},
	{claude, "a dialog opens as compaction ends", "prompt say /compact /powerup compacted"},
	{claude, "a command's own subagent asks", "prompt say /code-review subagent-runs reveal yes job-ends subagent-says say"},
	{claude, "a command's own subagent is stopped", "prompt say /code-review ctrl-c prompt say"},
	{claude, "a command's own subagent ends behind a dialog", "prompt say /code-review /status subagent-says close say"},
	{claude, "the agents view", "prompt say left close prompt run yes left job-ends close say"},
	{claude, "a turn moves to a worker", "prompt queue-prompt say left left close say"},
	{claude, "a queued compaction follows a turn at once", "prompt delegate /loop /compact say say compacted linger"},
	{claude, "a queued compaction follows Esc while a subagent works", "prompt delegate say queue-prompt /compact interrupt compacted subagent-says say"},
	{claude, "auto mode asks", "/plan prompt delegate no prompt plan yes run close"},
	{claude, "auto mode asks behind a dialog", "shift-tab shift-tab shift-tab prompt /effort run close prompt say"},
	{claude, "a stop hook sends it back while a subagent works", "prompt delegate say-and-hook-runs job-fails say subagent-says say"},
	{claude, "a subagent moves to a worker", "prompt delegate say left close subagent-says say"},
	{claude, "a command of an interrupted turn goes on", "prompt run-in-background yes interrupt prompt say"},
	{claude, "a dialog hides a prompt while nodbar is down", "prompt kill-nodbar /effort run close start-nodbar yes job-ends say"},
	{claude, "a stop hook sends it back while nodbar is down", "prompt queue-prompt delegate kill-nodbar say-and-hook-refuses start-nodbar say subagent-says say"},
	{claude, "a stop hook outlasts a restart", "prompt kill-nodbar say-and-hook-runs start-nodbar job-ends"},
	{claude, "a command goes to the background while nodbar is down", "prompt run-in-background kill-nodbar yes interrupt start-nodbar prompt say"},
	{claude, "a subagent's prompt is answered while nodbar is down", "prompt delegate kill-nodbar subagent-runs yes run start-nodbar yes job-ends job-ends say"},
	{claude, "a retry beside half a prompt", "prompt type rate-limit say"},
	{codex, "a slow stop hook sends it back", "prompt say-and-hook-runs job-fails say"},
	{codex, "a yes in the terminal", "prompt run visit yes job-ends say"},
	{codex, "the turn ends while a subagent asks", "prompt delegate subagent-runs reveal say yes job-ends subagent-says"},
	{codex, "a change of folder", "prompt say /cd prompt say /new prompt say"},
	{codex, "a change of folder before the first prompt", "linger /cd prompt say /fork prompt say"},
	{codex, "a side chat", "prompt say /side side-chat close prompt say"},
	{codex, "a question is declined", "/plan prompt form deny linger say"},
	{codex, "Esc beside a refused command", "prompt /review run allow esc linger"},
	{codex, "an exit takes seconds", "prompt say /exit continue prompt say"},
	{codex, "a plan", "/plan prompt form answer plan yes say"},
	{openCode, "another plugin refuses a prompt", "prompt say hook-refuses-prompt prompt say"},
	{openCode, "another plugin sends it back", "prompt say-and-hook-refuses say"},
	{openCode, "another plugin sends it back after a restart", "prompt kill-nodbar start-nodbar say-and-hook-refuses say"},
	{openCode, "another plugin sends it back before a restart", "prompt say-and-hook-refuses kill-nodbar start-nodbar linger say"},
	{openCode, "another plugin sends it back while nodbar is down", "prompt kill-nodbar say-and-hook-refuses start-nodbar linger say"},
	{openCode, "a prompt is sent after an interrupted compaction", "prompt say /compact interrupt send compacted prompt say"},
	{openCode, "compaction between turns", "prompt say /compact compacted prompt say"},
}

func TestSoakStories(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		for _, story := range stories {
			if story.agent.Name == a.Name {
				t.Run(story.name, func(t *testing.T) { tell(t, a, strings.Fields(story.steps)) })
			}
		}
	})
}
