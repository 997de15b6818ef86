package menubar

import (
	"context"
	"sync"
	"time"

	"github.com/nodbar/nodbar/app/internal/phone"
	"github.com/nodbar/nodbar/app/terminal"
	"github.com/nodbar/nodbar/listener/remote"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
)

// afar is what reaches beyond this machine: its hosts, the laptops that it is a host to, and the phone.
type afar struct {
	links  *remote.Links
	guests *remote.Guests
	phone  *phone.Phone
}

// newAfar comes before the listener, whose Config needs it.
func newAfar(a *app) afar {
	desk := remote.Desk{
		InFront: a.inFront,
		Raise:   terminal.Jump,
		Screen: func() (known, away bool) {
			screen := a.screen()
			return screen.Known, screen.Locked || screen.Idle >= time.Minute
		},
		Open: func(ctx context.Context, title string, argv []string) error {
			return terminal.Open(ctx, terminal.Launch{Argv: argv, Title: title, Prefer: a.prefs().Terminal})
		},
	}
	return afar{
		links:  remote.NewLinks(desk),
		guests: &remote.Guests{Headless: a.ui == nil, Stop: a.quit, Apply: func(in state.Input) error { return a.listener.Apply(in) }},
		phone: phone.New(
			a.screen,
			func(ctx context.Context, command wire.Command) (string, error) { return a.listener.Do(ctx, command) },
			func(problems []wire.Problem) { a.setProblems("phone", problems) }),
	}
}

// start returns a func that waits until the links have ended with the context, so that no ssh outlives the app.
func (f afar) start(ctx context.Context, a *app) (wait func()) {
	var running sync.WaitGroup
	a.addSink(f.phone)
	running.Go(func() { f.links.Run(ctx, a.listener) })
	running.Go(func() { f.phone.Run(ctx) })
	return running.Wait
}

func (f afar) prefer(settings state.Settings) {
	_ = f.guests.Prefer(settings) // Settings are never refused.
	f.links.Prefer(settings)
}

func (f afar) do(ctx context.Context, command wire.Command) (text string, handled bool, err error) {
	switch command.Verb {
	case wire.Reload:
		f.links.Reload()
		f.phone.Reload()
		return "", true, nil
	case wire.Link:
		return "", true, f.guests.Do(command)
	}
	return f.links.Do(ctx, command)
}

// ownFocus is the snapshot whose rows this machine checks the focus of.
func (f afar) ownFocus(snapshot *wire.Snapshot) *wire.Snapshot {
	if f.guests.Hosting() {
		return &wire.Snapshot{}
	}
	return snapshot
}
