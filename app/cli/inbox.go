package cli

import (
	"os"

	"github.com/nodbar/nodbar/app/internal/inbox"
)

var _ = register[inboxCommand]("inbox", daily, "Review and answer requests with the keyboard.")

type inboxCommand struct {
	ID string `arg:"" optional:"" complete:"request" help:"Open this request, and leave once it is answered."`
}

func (inboxCommand) Help() string {
	return `The keys are listed at the bottom of each page.

Examples:

  nodbar inbox
  tmux bind-key a display-popup -E -w 90% -h 80% nodbar inbox`
}

func (cmd *inboxCommand) Run(c *console) error { return inbox.Run(c.ctx, os.Stdin, os.Stdout, cmd.ID) }
