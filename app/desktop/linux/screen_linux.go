package linux

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"

	"github.com/nodbar/nodbar/app/desktop"
)

// screenLimit bounds a reading. Past it the screen is unknown, and the app notifies.
const screenLimit = 300 * time.Millisecond

// Each desktop has its own name for one interface, at the path that the name spells.
var screenSavers = []string{
	"org.freedesktop.ScreenSaver", "org.gnome.ScreenSaver", "org.xfce.ScreenSaver",
	"org.cinnamon.ScreenSaver", "org.mate.ScreenSaver",
}

const logind = "org.freedesktop.login1"

type screen struct {
	session *dbus.Conn
	system  *dbus.Conn // nil without one
	x       *display   // nil on Wayland, where X sees only some windows and some input
	reading sync.Mutex // held while X is asked, so that a frozen server piles nothing up
}

func openScreen(session *dbus.Conn) *screen {
	s := &screen{session: session}
	s.system, _ = dbus.ConnectSystemBus()
	if os.Getenv("WAYLAND_DISPLAY") == "" && os.Getenv("XDG_SESSION_TYPE") != "wayland" {
		s.x, _ = openDisplay()
	}
	return s
}

func (s *screen) close() {
	if s.system != nil {
		s.system.Close()
	}
	if s.x != nil {
		s.x.conn.Close()
	}
}

func (s *screen) read() desktop.Screen {
	ctx, cancel := context.WithTimeout(context.Background(), screenLimit)
	defer cancel()
	var state desktop.Screen
	if s.x != nil {
		answer := make(chan desktop.Screen, 1)
		for !s.reading.TryLock() {
			if time.Sleep(time.Millisecond); ctx.Err() != nil {
				return state
			}
		}
		go func() {
			defer s.reading.Unlock()
			answer <- s.x.read()
		}()
		select {
		case state = <-answer:
		case <-ctx.Done():
		}
	}
	state.Locked = state.Locked || s.lockedWithin(ctx)
	state.Known = state.Known && ctx.Err() == nil
	return state
}

// locked is true only if something says so: not every screen locker does.
func (s *screen) locked() bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return s.lockedWithin(ctx)
}

func (s *screen) lockedWithin(ctx context.Context) bool {
	answers := make(chan *dbus.Call, len(screenSavers)+1)
	for _, name := range screenSavers {
		path := dbus.ObjectPath("/" + strings.ReplaceAll(name, ".", "/"))
		s.session.Object(name, path).GoWithContext(ctx, name+".GetActive", dbus.FlagNoAutoStart, answers)
	}
	asked := len(screenSavers)
	if s.system != nil {
		s.system.Object(logind, "/org/freedesktop/login1/session/auto").GoWithContext(ctx,
			"org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, answers, logind+".Session", "LockedHint")
		asked++
	}
	for range asked {
		select {
		case call := <-answers:
			var locked bool
			if call.Store(&locked) == nil && locked {
				return true
			}
		case <-ctx.Done():
			return false
		}
	}
	return false
}

// watch calls changed when the active window or the lock may have changed, until close.
// A watch that can't be set costs only promptness, since read always asks afresh.
func (s *screen) watch(changed func()) {
	forward := func(bus *dbus.Conn, wanted func(*dbus.Signal) bool) {
		signals := make(chan *dbus.Signal, 16)
		bus.Signal(signals)
		go func() {
			for signal := range signals {
				if wanted(signal) {
					changed()
				}
			}
		}()
	}
	forward(s.session, func(signal *dbus.Signal) bool { return strings.HasSuffix(signal.Name, ".ScreenSaver.ActiveChanged") })
	for _, name := range screenSavers {
		_ = s.session.AddMatchSignal(dbus.WithMatchInterface(name), dbus.WithMatchMember("ActiveChanged"))
	}
	if s.system != nil {
		forward(s.system, func(signal *dbus.Signal) bool { return strings.HasSuffix(signal.Name, ".PropertiesChanged") })
		_ = s.system.AddMatchSignal(dbus.WithMatchSender(logind), dbus.WithMatchMember("PropertiesChanged"), dbus.WithMatchArg(0, logind+".Session"))
	}
	if s.x != nil {
		go s.x.watch(changed)
	}
}

// display is an X server.
type display struct {
	conn              *xgb.Conn
	root              xproto.Window
	activeWindow, pid xproto.Atom
}

func openDisplay() (*display, error) {
	xgb.Logger.SetOutput(io.Discard) // It complains of a missing Xauthority file even when none is needed.
	conn, err := xgb.NewConn()
	if err != nil {
		return nil, err
	}
	root := xproto.Setup(conn).DefaultScreen(conn).Root
	atom := func(name string) xproto.Atom {
		reply, failure := xproto.InternAtom(conn, false, uint16(len(name)), name).Reply()
		if err = errors.Join(err, failure); reply == nil {
			return xproto.AtomNone
		}
		return reply.Atom
	}
	d := &display{conn, root, atom("_NET_ACTIVE_WINDOW"), atom("_NET_WM_PID")}
	if err = errors.Join(err, screensaver.Init(conn),
		xproto.ChangeWindowAttributesChecked(conn, root, xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange}).Check()); err != nil {
		conn.Close()
		return nil, err
	}
	return d, nil
}

func (d *display) read() desktop.Screen {
	saver, err := screensaver.QueryInfo(d.conn, xproto.Drawable(d.root)).Reply()
	if err != nil || saver == nil {
		return desktop.Screen{}
	}
	state := desktop.Screen{
		Known:  true,
		Locked: saver.State == screensaver.StateOn, // Blanked, at least: nobody sees the terminal.
		Idle:   time.Duration(saver.MsSinceUserInput) * time.Millisecond,
	}
	if active := d.property(d.root, d.activeWindow); len(active) == 4 {
		state.FrontWindow = xgb.Get32(active)
	}
	if front := xproto.Window(state.FrontWindow); front != 0 {
		// A window forwarded over SSH carries another machine's pid.
		host, _ := os.Hostname()
		machine, _, _ := strings.Cut(string(d.property(front, xproto.AtomWmClientMachine)), ".")
		host, _, _ = strings.Cut(host, ".")
		if pid := d.property(front, d.pid); len(pid) == 4 && (machine == "" || machine == host) {
			state.FrontPID = int(xgb.Get32(pid))
		}
	}
	return state
}

func (d *display) property(window xproto.Window, name xproto.Atom) []byte {
	reply, err := xproto.GetProperty(d.conn, false, window, name, xproto.GetPropertyTypeAny, 0, 64).Reply()
	if err != nil || reply == nil {
		return nil
	}
	return reply.Value
}

func (d *display) watch(changed func()) {
	for {
		event, err := d.conn.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		if property, ok := event.(xproto.PropertyNotifyEvent); ok && property.Atom == d.activeWindow {
			changed()
		}
	}
}
