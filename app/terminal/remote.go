package terminal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nodbar/nodbar/listener/wire"
)

// Logins tells when each login that shows a pane began, the last used first. On a remote
// host, that is how the laptop knows them for its own. A pane of tmux can be attached to.
func Logins(ctx context.Context, p wire.Place) (began []time.Time, attachable bool) {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	s := locate(p)
	return s.logins(ctx), s.kind == tmux
}

func (s spot) logins(ctx context.Context) (began []time.Time) {
	if s.kind != tmux {
		if s.shell.TTY != "" && (s.kind == nil || !s.kind.multiplexer) {
			began = append(began, s.shell.Started())
		}
		return began
	}
	t, pane, err := tmuxPaneOf(ctx, s)
	if err != nil {
		return nil
	}
	clients, _ := t.clients(ctx)
	for _, c := range clients {
		if c.pane == pane.id {
			began = append(began, s.around(c.pid).logins(ctx)...)
		}
	}
	return began
}

// Attach gives the command that shows a pane of tmux in the terminal where it is run.
func Attach(ctx context.Context, p wire.Place) (argv []string, err error) {
	s := locate(p)
	if s.kind != tmux {
		return nil, errors.New("the session is not in tmux")
	}
	t, pane, err := tmuxPaneOf(ctx, s)
	if err != nil {
		return nil, s.blame(err)
	}
	target := pane.sessions[0] + ":" + pane.window + "." + pane.id
	return slices.Concat([]string{t.path}, t.args,
		[]string{"select-window", "-t", target, ";", "select-pane", "-t", target, ";", "attach-session", "-t", pane.sessions[0]}), nil
}
