// Package menubar is the running app. It joins the listener, the preferences
// and the terminals to a desktop, and can run without one.
package menubar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/setup"
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/internal/alerts"
	"github.com/nodbar/nodbar/app/internal/build"
	"github.com/nodbar/nodbar/app/internal/phone"
	"github.com/nodbar/nodbar/app/internal/present"
	"github.com/nodbar/nodbar/app/terminal"
	"github.com/nodbar/nodbar/listener"
	"github.com/nodbar/nodbar/listener/focus"
	"github.com/nodbar/nodbar/listener/remote"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wake"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

type app struct {
	listener *listener.Listener
	store    *prefs.Store
	log      io.Writer
	quit     context.CancelFunc
	focus    *focus.Scheduler
	// links go to this machine's hosts, and laptops are those that it is a host to.
	links   *remote.Links
	laptops *remote.Laptops
	phone   *phone.Phone
	// ui is nil when headless.
	ui *ui

	current  atomic.Pointer[prefs.Prefs]
	snapshot atomic.Pointer[wire.Snapshot]
	// alertsStale wakes the alert policy.
	alertsStale wake.Signal
	// connectionsStale has the agents' connections checked again.
	connectionsStale wake.Signal
	awakeStale       wake.Signal

	mu    sync.Mutex
	sinks []alerts.Sink
}

// Run serves until the context ends or the user quits. With a desktop, call it
// on the main thread; with nil, it is headless. What goes wrong meanwhile is
// written to log. It gives listener.ErrRunning if another instance is serving.
func Run(ctx context.Context, d desktop.Desktop, log io.Writer) error {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	a := &app{log: log, quit: quit, alertsStale: wake.New(), connectionsStale: wake.New(), awakeStale: wake.New()}
	var err error
	if a.store, err = prefs.Open(agents.Names()); err != nil {
		return err
	}
	if d != nil {
		a.ui = newUI(a, d)
		if file, err := home.OpenLog(); err == nil {
			defer file.Close()
			a.log = alsoTo(file, log)
		}
	}
	a.links = remote.NewLinks(a.localDesktop())
	a.laptops = &remote.Laptops{Headless: d == nil, Stop: quit, Holds: a.takeLaptopHolds, Apply: func(in state.Input) error { return a.listener.Apply(in) }}
	a.listener, err = listener.Listen(listener.Config{
		Identify: terminal.Identify, Hosts: a.links, Reload: a.reload, FromRelay: a.laptops.FromRelay,
		Present:   forClients,
		Terminals: terminal.Sessions{Snapshot: func() *wire.Snapshot { return a.listener.Snapshot() }, Prefer: func() string { return a.prefs().Terminal }},
	})
	if err != nil {
		return err
	}
	a.phone = phone.New(a.screen, a.listener.Do, a.listener.Problems())
	a.addSink(a.phone)
	a.focus = focus.NewScheduler(a.checkFocus, a.reportFocus)
	a.focus.StillHidden = panes.StillHidden
	a.takePrefs(a.store.Load())

	served := make(chan error, 1)
	go func() {
		defer quit()
		served <- a.listener.Serve(ctx)
	}()
	a.store.Watch(ctx, a.takePrefs)
	var connections sync.WaitGroup
	defer connections.Wait() // so that no ssh outlives the app
	connections.Go(func() { a.links.Run(ctx, a.listener) })
	connections.Go(func() { a.phone.Run(ctx) })
	go a.follow(ctx, a.logProblems(nil))
	go a.focus.Run(ctx)
	go a.watchMenus(ctx)
	go a.watchPaneNames(ctx)
	go a.alert(ctx)
	go a.keepAwake(ctx)
	go a.refreshHooks(ctx)
	if a.ui != nil {
		err = a.ui.run(ctx)
		quit()
	}
	if serveErr := <-served; !errors.Is(serveErr, context.Canceled) {
		err = errors.Join(err, serveErr)
	}
	return err
}

// reload reads again the files that a command has changed.
func (a *app) reload() {
	a.store.Recheck()
	a.links.Reload()
	a.phone.Reload()
	agents.Reload() // before the command returns, so that a newly declared agent's first event is heard
	a.connectionsStale.Send()
}

func (a *app) prefs() prefs.Prefs { return *a.current.Load() }

// takePrefs applies preferences. They are usable even with an error, which is reported.
func (a *app) takePrefs(p prefs.Prefs, err error) {
	old := a.current.Swap(&p)
	settings := state.Settings{Agents: map[string]state.Toggles{}, HoldLimit: p.HoldLimit, BriefHold: p.BriefHold, Stale: p.Stale}
	for name, toggles := range p.Agents {
		settings.Agents[name] = state.Toggles{AlertsOff: !toggles.Notify, Resume: toggles.Resume, Gate: toggles.Gate}
	}
	a.followHolds()
	_ = a.laptops.SetSettings(settings) // Settings are never refused.
	a.links.SetSettings(settings)
	a.listener.Problems().Report("preferences", err)
	a.alertsStale.Send()
	a.awakeStale.Send()
	if a.ui != nil && old != nil {
		a.ui.prefsChanged.Send()
	}
}

// refreshHooks follows upgrades of nodbar and of the agents, and then watches the connections.
func (a *app) refreshHooks(ctx context.Context) {
	keeper := setup.NewKeeper() // before the refresh, which can take seconds
	if err := setup.Refresh(ctx); err != nil && ctx.Err() == nil {
		// A broken config is reported by the watch, which also sees when it has been mended.
		watched := func(p problem.Problem) bool { return strings.HasSuffix(p.Text, err.Error()) }
		if !slices.ContainsFunc(ConnectionProblems(setup.Statuses()), watched) {
			a.listener.Problems().Report("setup", err)
		}
	}
	debug.FreeOSMemory() // An upgrade has just had a whole program in memory.
	a.watchConnections(ctx, keeper)
}

// alsoTo copies the log to a file, unless it goes there already, as when Finder has started the app.
func alsoTo(file *os.File, log io.Writer) io.Writer {
	if own, ok := log.(*os.File); ok {
		a, errA := own.Stat()
		b, errB := file.Stat()
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return log
		}
	}
	return io.MultiWriter(file, log)
}

func (a *app) logf(format string, args ...any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	fmt.Fprintf(a.log, format+"\n", args...)
}

// screen is where the user's attention is. Headless, it is not known.
func (a *app) screen() desktop.Screen {
	if a.ui == nil || !a.ui.ready.Load() {
		return desktop.Screen{}
	}
	return a.ui.desktop.Screen()
}

// forClients adds to a snapshot what the listener does not know.
func forClients(snapshot *wire.Snapshot) *wire.Snapshot {
	out := *present.WithAllowIn(snapshot)
	out.Version = build.Version()
	return &out
}
