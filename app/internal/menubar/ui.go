package menubar

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodbar/nodbar/agents/setup"
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/internal/alerts"
	"github.com/nodbar/nodbar/app/internal/firstrun"
	"github.com/nodbar/nodbar/app/internal/login"
	"github.com/nodbar/nodbar/app/internal/menu"
	"github.com/nodbar/nodbar/app/internal/resume"
	"github.com/nodbar/nodbar/app/terminal"
	"github.com/nodbar/nodbar/listener/recap"
	"github.com/nodbar/nodbar/listener/wake"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/problem"
)

const (
	// redrawGap keeps a busy agent from making the menu flicker.
	redrawGap = 100 * time.Millisecond
	// alertsFirst is how long a closed menu waits, since redrawing a long one would slow the notification of the same change.
	alertsFirst = 60 * time.Millisecond
	// The times in the menu are redrawn at openTick while it is open, and at
	// fallbackTick on a panel that never says when it is open.
	openTick, fallbackTick = 5 * time.Second, time.Minute
	// recheckProblems is how soon a problem goes after the user has mended a file by hand.
	recheckProblems = 10 * time.Second
)

// ui is the part of the app that needs a desktop.
type ui struct {
	*app
	desktop desktop.Desktop
	ready   atomic.Bool

	menuStale, systemStale, prefsChanged wake.Signal
	// opens says that the desktop has told of the menu opening, and open that it is open now.
	opens, open atomic.Bool
	system      atomic.Pointer[system]
	recap       atomic.Pointer[recap.Recap]
	card        card
	// changing is held while settings change, so that two quick clicks apply in turn.
	changing  sync.Mutex
	loginItem loginItem
	setup     setupWindow
	// hasShortcuts says that the desktop has global keys.
	hasShortcuts atomic.Bool
	// connecting says that a click on Connect is being carried out.
	connecting atomic.Bool
}

// system is what the menu shows from outside nodbar. Finding it out reads files, so it is cached.
type system struct {
	agents      []setup.Status
	login       login.State
	command     string
	sounds      desktop.Sounds
	terminals   []firstrun.Terminal
	goneFolders []string
}

func newUI(a *app, d desktop.Desktop) *ui {
	u := &ui{app: a, desktop: d, menuStale: wake.New(), systemStale: wake.New(), prefsChanged: wake.New()}
	u.system.Store(&system{})
	return u
}

func (u *ui) run(ctx context.Context) error {
	ready := func() {
		go func() {
			u.start(ctx)
			u.desktop.Quit()
		}()
	}
	return u.desktop.Run(ready, func(action desktop.Action) { u.on(ctx, action) })
}

// start runs until the context ends.
func (u *ui) start(ctx context.Context) {
	terminal.UseAutomation(u.desktop.Automation())
	u.addSink(notifications{u})
	u.ready.Store(true)
	u.alertsStale.Send()
	u.focus.ScreenChanged()
	go u.watchSystem(ctx)
	go u.followRecap(ctx)
	u.draw(ctx)
}

// on takes an event or a click from the desktop. It never blocks.
func (u *ui) on(ctx context.Context, action desktop.Action) {
	switch action.Verb {
	case "":
	case desktop.MenuOpened:
		u.opens.Store(true)
		u.open.Store(true)
		u.store.Recheck()
		u.menuStale.Send()
		u.connectionsStale.Send()
	case desktop.MenuClosed:
		u.open.Store(false)
	case desktop.ClickIgnored:
		go u.say("Your click was ignored", "The menu changed just before it. Choose again.")
	case desktop.ScreenChanged:
		u.focus.ScreenChanged()
		if u.setup.open.Load() || u.lacksConsent() {
			u.systemStale.Send()
		}
	case desktop.AbilitiesChanged:
		u.alertsStale.Send()
		u.systemStale.Send()
	case desktop.NextPressed:
		go u.goToLongestWaiting(ctx)
	case desktop.Reopened:
		go func() { u.complain("The setup can’t be shown", u.openSetup(ctx)) }()
	case desktop.SetupClosed:
		u.setup.open.Store(false)
	default:
		go u.click(ctx, action)
	}
}

func (u *ui) draw(ctx context.Context) {
	var tick <-chan time.Time
	var heard int
	for {
		select {
		case <-ctx.Done():
			return
		case <-u.menuStale:
		case <-tick:
		}
		u.followCard()
		var waited time.Duration
		if !u.open.Load() {
			waited = alertsFirst
			time.Sleep(waited)
		}
		snapshot, sys := u.snapshot.Load(), u.system.Load()
		if snapshot == nil {
			continue
		}
		able := u.desktop.Abilities()
		u.desktop.SetMenu(menu.Build(menu.Input{
			Snapshot: snapshot, Prefs: u.prefs(), Agents: sys.agents, Login: sys.login, Command: sys.command, Recap: u.recap.Load(), Now: time.Now(),
			System: menu.System{
				Sounds: sys.sounds, HasCard: able.Card, RowsMove: able.RowsMove, HasShortcuts: u.hasShortcuts.Load(), Remedies: u.remedies(),
				Connecting: u.connecting.Load(), GoneFolders: sys.goneFolders,
			},
		}))
		// A new session may be the first event from an agent that has just been connected or trusted,
		// or the first in a terminal that needs consent. One that ended may have lost its worktree.
		if len(snapshot.Sessions) != heard {
			u.systemStale.Send()
		}
		heard, tick = len(snapshot.Sessions), nil
		switch {
		case u.open.Load():
			tick = time.After(openTick)
		case !u.opens.Load() && len(snapshot.Sessions)+len(snapshot.Limits) > 0:
			tick = time.After(fallbackTick)
		}
		time.Sleep(redrawGap - waited)
	}
}

// watchSystem reads the system when it may have changed, and passes preferences on to it.
func (u *ui) watchSystem(ctx context.Context) {
	applied := u.prefs()
	u.listener.Problems().Report("login", login.Repair())
	u.setShortcuts(applied)
	adoptAgentHomes(ctx)
	broken := u.readSystem()
	u.welcome()
	if applied.ResumeAtStart {
		go func() {
			// The socket answers only once the listener has caught up on what it missed.
			snapshot, err := wire.Fetch()
			if err == nil {
				_, err = resume.All(ctx, snapshot, u.prefs())
			}
			u.complain("Not every session was resumed", err)
		}()
	}
	for {
		var recheck <-chan time.Time
		if broken {
			recheck = time.After(recheckProblems)
		}
		select {
		case <-ctx.Done():
			return
		case <-recheck:
		case <-u.systemStale:
		case <-u.prefsChanged:
			if p := u.prefs(); p.Shortcut != applied.Shortcut || p.NextShortcut != applied.NextShortcut {
				applied = p
				u.setShortcuts(p)
			}
		}
		broken = u.readSystem()
	}
}

// readSystem reports whether it found a problem with the login item.
func (u *ui) readSystem() (broken bool) {
	sys := &system{agents: setup.Statuses(), login: u.loginItem.sync(u.app), command: login.CommandPath()}
	sys.sounds, sys.terminals = u.desktop.Sounds(), u.readConsents()
	sys.goneFolders = goneFolders(u.listener.Snapshot().Recent)
	u.system.Store(sys)
	var problems []problem.Problem
	if sys.login.Problem.Text != "" {
		problems = append(problems, sys.login.Problem)
	}
	u.listener.Problems().Set("system", problems...)
	u.listener.Problems().Set("sounds", soundProblems(u.prefs(), sys.sounds)...)
	u.reportUnlessDismissed("desktop", u.desktop.Abilities().Problems)
	if u.setup.open.Load() {
		u.desktop.UpdateSetup(u.setupModel())
	}
	u.menuStale.Send()
	return len(problems) > 0
}

// notifications is the desktop as a place for alerts.
type notifications struct{ ui *ui }

func (n notifications) Withdraw(id string) {
	n.ui.desktop.Withdraw(id)
	n.ui.withdrawCard(id)
}

func (n notifications) Post(alert alerts.Alert) {
	if n.ui.postCard(alert) {
		return
	}
	if err := n.ui.desktop.Post(n.ui.withSound(alert)); err != nil {
		n.ui.logf("nodbar: posting a notification: %v", err)
	}
}
