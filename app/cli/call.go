package cli

import (
	"context"
	"time"

	"github.com/nodbar/nodbar/app/internal/styled"
	"github.com/nodbar/nodbar/listener/wire"
)

// do has the app carry out a command, and prints what the app says of it.
func (c *console) do(command wire.Command) error {
	command.By = "the command line"
	text, err := wire.Do(command)
	if err != nil {
		return err
	}
	return c.print(styled.Lines(styled.Plain, text)...)
}

// callUntil is wire.Call for a caller that can't wait long for a stuck app.
func callUntil(ctx context.Context, message wire.Message) (wire.Reply, error) {
	conn, err := wire.Dial()
	if err != nil {
		return wire.Reply{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := conn.Send(message, time.Time{}); err != nil {
		return wire.Reply{}, err
	}
	return conn.Receive(time.Time{})
}
