package cli

import "github.com/nodbar/nodbar/listener/wire"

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
	return c.do(wire.Command{Verb: wire.Jump, Target: cmd.ID})
}
