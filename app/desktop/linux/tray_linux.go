package linux

import (
	"context"
	"log"
	"sync/atomic"
	"time"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"github.com/nodbar/nodbar/app/desktop"
)

const (
	// openFor is how long rows keep their places after the menu opens. The
	// library does not say when it closes.
	openFor = 15 * time.Second
	// aimTime is how long clicks are ignored after rows have moved: such a click
	// was aimed at what stood there before. Some panels never say that the menu is open.
	aimTime = 600 * time.Millisecond
)

// tray shows the latest menu. One goroutine makes all calls to the library.
type tray struct {
	on      func(desktop.Action)
	latest  atomic.Pointer[desktop.Menu]
	changed chan struct{}
	rows    rows
	face    face
}

// face is what shows while the menu is closed.
type face struct {
	icon    desktop.Icon
	count   int
	tooltip string
}

func newTray(on func(desktop.Action)) *tray {
	t := &tray{on: on, changed: make(chan struct{}, 1), rows: rows{clicked: make(chan *row)}}
	t.latest.Store(&desktop.Menu{Icon: desktop.Idle})
	return t
}

func (t *tray) set(menu desktop.Menu) {
	t.latest.Store(&menu)
	nudge(t.changed)
}

func (t *tray) start() (stop func(), err error) {
	// The library only logs a failure to connect, and then crashes when it ends.
	if _, err := dbus.SessionBus(); err != nil {
		return nil, err
	}
	systray.SetTitle("nodbar")
	t.draw(false)
	begin, end := systray.RunWithExternalLoop(nil, nil)
	begin()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		t.serve(ctx)
	}()
	return func() {
		cancel()
		<-done
		end()
	}, nil
}

func (t *tray) serve(ctx context.Context) {
	var closes <-chan time.Time // not nil while the menu is taken to be open
	closed := func() {
		if closes != nil {
			closes = nil
			t.on(desktop.Action{Verb: desktop.MenuClosed})
			t.draw(false)
		}
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.changed:
			t.draw(closes != nil)
		case <-systray.TrayOpenedCh:
			closed()
			closes = time.After(openFor)
			t.on(desktop.Action{Verb: desktop.MenuOpened})
		case <-closes:
			closed()
		case row := <-t.rows.clicked:
			if row.acts() && time.Since(row.placed) >= aimTime {
				t.on(row.item.Action)
			}
			// Panels flip a check mark themselves, whatever comes of the click.
			row.showCheck()
			closed()
		}
	}
}

func (t *tray) draw(open bool) {
	menu := t.latest.Load()
	next := face{menu.Icon, menu.Count, menu.Tooltip}
	if next.icon != t.face.icon || next.count != t.face.count {
		setTrayIcon(next.icon, next.count)
	}
	if next.tooltip != t.face.tooltip {
		systray.SetTooltip(busText(next.tooltip))
	}
	t.face = next
	t.rows.show(menu.Items, open)
}

func setTrayIcon(icon desktop.Icon, count int) {
	// The library panics if the bus has gone, as it does at logout.
	defer func() {
		if cause := recover(); cause != nil {
			log.Print("setting the tray icon: ", cause)
		}
	}()
	systray.SetIcon(trayImage(icon, count))
}
