package cli

import (
	"context"
	"os/signal"
	"syscall"

	"github.com/nodbar/nodbar/app/terminal"
	"github.com/nodbar/nodbar/listener"
)

var _ = register[serveCommand]("serve", scripting, "Run the listener.")

type serveCommand struct {
	Headless bool `help:"Show no menu and no notifications."`
}

func (serveCommand) Run(c *console) error {
	ctx, stop := signal.NotifyContext(context.WithoutCancel(c.ctx), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	l, err := listener.Listen(listener.Config{Identify: terminal.Identify})
	if err != nil {
		return err
	}
	return l.Serve(ctx)
}
