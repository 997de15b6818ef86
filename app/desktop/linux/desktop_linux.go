package linux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/prefs/problem"
)

const trayHostName = "org.kde.StatusNotifierWatcher"

type session struct {
	bus     *dbus.Conn
	ctx     context.Context
	quit    context.CancelFunc
	on      func(desktop.Action)
	tray    *tray
	alerts  *notifier
	screen  *screen
	hasTray atomic.Bool
	dialogs atomic.Int64
}

// New connects to the user's desktop, or says why there is none. The tray
// library is global, so a process can run only one.
func New() (desktop.Desktop, error) {
	if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, errors.New("neither DISPLAY nor WAYLAND_DISPLAY is set")
	}
	bus, err := connectSessionBus()
	if err != nil {
		return nil, fmt.Errorf("connecting to the session bus: %w", err)
	}
	s := &session{bus: bus, screen: openScreen(bus)}
	s.ctx, s.quit = context.WithCancel(context.Background())
	raise := func(action desktop.Action) { s.on(action) }
	s.tray = newTray(raise)
	s.alerts = newNotifier(bus, raise, s.screen.locked)
	return s, nil
}

// connectSessionBus never starts a bus, since no tray would be on it. The
// connection is not the shared one: a signal there that the tray library does
// not expect ends its watch for a restarted panel.
func connectSessionBus() (*dbus.Conn, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil, err
	}
	if err = bus.Auth(nil); err == nil {
		err = bus.Hello()
	}
	if err != nil {
		bus.Close()
		return nil, err
	}
	return bus, nil
}

func (s *session) Run(ready func(), on func(desktop.Action)) error {
	s.on = on
	defer s.bus.Close()
	defer s.screen.close()
	defer s.quit()

	signals := make(chan *dbus.Signal, 16)
	s.bus.Signal(signals)
	if err := watchOwner(s.bus, trayHostName); err != nil {
		return fmt.Errorf("watching for a tray: %w", err)
	}
	s.hasTray.Store(ownerOf(s.bus, trayHostName) != "")
	stopAlerts, err := s.alerts.start()
	if err != nil {
		return fmt.Errorf("watching for notifications: %w", err)
	}
	defer stopAlerts()
	stopTray, err := s.tray.start()
	if err != nil {
		return fmt.Errorf("showing the tray icon: %w", err)
	}
	defer stopTray()
	s.screen.watch(func() { on(desktop.Action{Verb: desktop.ScreenChanged}) })

	ready()
	for {
		select {
		case <-s.ctx.Done():
			return nil
		case signal, open := <-signals:
			if !open {
				return errors.New("the desktop's session bus has closed")
			}
			if owner, ok := newOwner(signal, trayHostName); ok {
				s.hasTray.Store(owner != "")
				on(desktop.Action{Verb: desktop.AbilitiesChanged})
			}
		}
	}
}

func (s *session) Quit()                     { s.quit() }
func (s *session) SetMenu(menu desktop.Menu) { s.tray.set(menu) }
func (s *session) Withdraw(id string)        { s.alerts.withdraw(id) }
func (s *session) Screen() desktop.Screen    { return s.screen.read() }
func (s *session) CloseReview(string)        {}

func (s *session) Review(desktop.Review) error { return errors.ErrUnsupported }

func (s *session) OpenSetup(desktop.Setup) error  { return errors.ErrUnsupported }
func (s *session) UpdateSetup(desktop.Setup)      {}
func (s *session) Automation() desktop.Automation { return nil }

// ShowMenu and SetShortcuts can't work: only the panel can open a tray menu.
func (s *session) ShowMenu() {}

func (s *session) SetShortcuts(_, _ string) (menuErr, nextErr error) {
	return errors.ErrUnsupported, errors.ErrUnsupported
}

// Post does not wait for the notification service. A failure shows in Abilities.
func (s *session) Post(alert desktop.Alert) error {
	s.alerts.post(alert)
	return nil
}

// Ask shows the dialog as a notification that stays until it is answered.
func (s *session) Ask(dialog desktop.Dialog) error {
	if dialog.Field || len(dialog.Buttons) > 0 && !s.alerts.abilities().Buttons {
		return errors.ErrUnsupported
	}
	return s.Post(desktop.Alert{
		ID:    fmt.Sprint("dialog ", s.dialogs.Add(1)),
		Title: dialog.Title, Body: dialog.Body, Buttons: dialog.Buttons, Urgent: len(dialog.Buttons) > 0,
	})
}

func (s *session) Open(url string) error {
	if strings.HasPrefix(url, "-") {
		return fmt.Errorf("%q is not a URL", url)
	}
	opener := exec.Command("xdg-open", url)
	if err := opener.Start(); err != nil {
		return fmt.Errorf("opening %s: %w", url, err)
	}
	go func() { _ = opener.Wait() }() // It may last as long as the program that it starts.
	return nil
}

func (s *session) Abilities() desktop.Abilities {
	abilities := s.alerts.abilities()
	abilities.RowsMove = true // Not every panel tells when the menu is open.
	if !s.hasTray.Load() {
		abilities.Problems = append(abilities.Problems, problem.Problem{
			Text:   "No panel shows tray icons",
			Remedy: "Add a status tray to your panel; on GNOME, enable the AppIndicator extension",
		})
	}
	return abilities
}

func watchOwner(bus *dbus.Conn, name string) error {
	return bus.AddMatchSignal(dbus.WithMatchSender("org.freedesktop.DBus"), dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, name))
}

// newOwner reads the bus's word that a name has changed hands. The owner is empty if it has none.
func newOwner(signal *dbus.Signal, name string) (owner string, ok bool) {
	var changed, old string
	ok = signal.Sender == "org.freedesktop.DBus" && signal.Name == "org.freedesktop.DBus.NameOwnerChanged" &&
		dbus.Store(signal.Body, &changed, &old, &owner) == nil && changed == name
	return owner, ok
}

func ownerOf(bus *dbus.Conn, name string) (owner string) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, name).Store(&owner) // An error means none.
	return owner
}

// busText makes text that D-Bus accepts.
func busText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
