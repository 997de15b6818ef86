package cli

import (
	"fmt"
	"strings"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/listener/wire"
)

var _ = register[jumpCommand]("jump", daily, "Go to a session's window, tab and pane.")

type jumpCommand struct {
	ID string `arg:"" optional:"" help:"A session's id, or a unique start of it. By default, the session that has waited longest."`
}

func (jumpCommand) Help() string {
	return `Examples:
  nodbar jump
  nodbar jump 3f9a
  tmux bind-key j run-shell 'nodbar jump >/dev/null'`
}

func (cmd *jumpCommand) Run(c *console) error {
	text, err := wire.Do(wire.Command{Verb: wire.Jump, Target: cmd.ID})
	printDone(c, text)
	return err
}

// printDone prints the sentences that say what was done in a terminal.
func printDone(c *console, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(c.out, agents.Visible(strings.TrimSuffix(line, "\n")))
	}
}
