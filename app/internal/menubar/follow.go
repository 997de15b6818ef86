package menubar

import (
	"context"
	"slices"
	"time"

	"github.com/nodbar/nodbar/app/internal/alerts"
	"github.com/nodbar/nodbar/listener/wire"
)

// restPerSession spaces snapshots out in step with their size, so that the share
// of time spent on them stays the same however many sessions there are.
const restPerSession = 50 * time.Microsecond

// follow hands each snapshot to the views. None of them can hold up another.
func (a *app) follow(ctx context.Context) {
	a.listener.Watch(ctx, func(snapshot *wire.Snapshot) {
		a.snapshot.Store(snapshot)
		a.focus.see(a.afar.ownFocus(snapshot))
		nudge(a.alertsStale)
		if a.ui != nil {
			nudge(a.ui.menuStale)
		}
		time.Sleep(min(time.Duration(len(snapshot.Sessions))*restPerSession, time.Second/4))
	})
}

// addSink sends all later alerts to one more place.
func (a *app) addSink(sink alerts.Sink) {
	a.mu.Lock()
	a.sinks = append(slices.Clone(a.sinks), sink)
	a.mu.Unlock()
	nudge(a.alertsStale)
}

// alert runs the alert policy, if there is anywhere for alerts to go.
func (a *app) alert(ctx context.Context) {
	var policy alerts.Policy
	var wake <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-a.alertsStale:
		case <-wake:
		}
		a.mu.Lock()
		sinks := a.sinks
		a.mu.Unlock()
		in := alerts.Input{Snapshot: a.snapshot.Load(), Prefs: a.prefs(), Now: time.Now()}
		// The policy tells each thing once, so it must not start before the desktop has.
		if len(sinks) == 0 || in.Snapshot == nil || a.ui != nil && !a.ui.ready.Load() {
			continue
		}
		if a.ui != nil {
			in.Abilities = a.ui.desktop.Abilities()
		}
		changes := policy.Step(in)
		for _, sink := range sinks {
			changes.Deliver(sink)
		}
		wake = at(changes.Wake)
	}
}

// at fires at a time, or never for the zero time.
func at(t time.Time) <-chan time.Time {
	if t.IsZero() {
		return nil
	}
	return time.After(time.Until(t))
}
