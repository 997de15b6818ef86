package linux

import (
	"context"
	"log"
	"slices"
	"sync/atomic"
	"time"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/listener/wake"
)

const (
	// openFor is how long rows keep their places after the menu opens. A click
	// can arrive after the word that it has closed, so that word is not used.
	openFor = 15 * time.Second
	// submenuOpenFor ends the wait for a panel that does not say that a submenu has closed.
	submenuOpenFor = time.Minute
	// aimTime is how long clicks are ignored after rows have moved: such a click
	// was aimed at what stood there before. Some panels never say that the menu is open.
	aimTime = 600 * time.Millisecond
)

// tray shows the latest menu. One goroutine makes all calls to the library.
type tray struct {
	on      func(desktop.Action)
	latest  atomic.Pointer[desktop.Menu]
	changed wake.Signal
	menu    *dbusMenu
	drawn   *desktop.Menu
}

func newTray(on func(desktop.Action)) *tray {
	t := &tray{on: on, changed: wake.New(), drawn: &desktop.Menu{}}
	t.latest.Store(&desktop.Menu{Icon: desktop.Idle})
	return t
}

func (t *tray) set(menu desktop.Menu) {
	t.latest.Store(&menu)
	t.changed.Send()
}

func (t *tray) start() (stop func(), err error) {
	// The library only logs a failure to connect, and then crashes when it ends.
	bus, err := dbus.SessionBus()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	t.menu = &dbusMenu{rows: newRows(), bus: bus, events: make(chan menuEvent), ended: ctx.Done()}
	systray.SetTitle("nodbar")
	t.draw(false)
	begin, end := systray.RunWithExternalLoop(nil, nil)
	begin()
	if err := bus.Export(t.menu, menuPath, menuInterface); err != nil {
		cancel()
		end()
		return nil, err
	}
	t.menu.rearranged = true // The panel may have read the library's menu meanwhile.
	t.menu.announce()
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
	var submenus openSubmenus
	closed := func() {
		if closes != nil {
			t.on(desktop.Action{Verb: desktop.MenuClosed})
		}
		closes, submenus = nil, openSubmenus{}
		t.draw(false)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.changed:
			t.draw(closes != nil || submenus.close != nil)
		case <-closes:
			closes = nil
			t.on(desktop.Action{Verb: desktop.MenuClosed})
			t.draw(submenus.close != nil)
		case <-submenus.close:
			if len(submenus.ids) > 0 {
				t.menu.show(nil, false) // With every row made anew, a submenu that is still open closes rather than moves.
			}
			submenus = openSubmenus{}
			t.draw(closes != nil)
		case event := <-t.menu.events:
			switch {
			case event.Name == "clicked":
				if action, ok := t.menu.click(event.ID); ok {
					t.on(action)
				}
				closed()
			case event.ID != 0:
				submenus.hear(event)
			case event.Name == "opened":
				closed()
				closes = time.After(openFor)
				t.on(desktop.Action{Verb: desktop.MenuOpened})
			}
		}
	}
}

// openSubmenus keeps rows in place while a submenu is open, which even a panel that never tells
// of the menu itself reports. The submenu would move with its row, under a resting pointer.
type openSubmenus struct {
	ids   []int32
	close <-chan time.Time // not nil while one is taken to be open
}

func (s *openSubmenus) hear(event menuEvent) {
	switch at := slices.Index(s.ids, event.ID); {
	case event.Name == "opened" && at < 0:
		s.ids, s.close = append(s.ids, event.ID), time.After(submenuOpenFor)
	case event.Name == "closed" && at >= 0:
		if s.ids = slices.Delete(s.ids, at, at+1); len(s.ids) == 0 {
			s.close = time.After(aimTime) // A click, or the next submenu, may follow.
		}
	}
}

func (t *tray) draw(open bool) {
	menu := t.latest.Load()
	if !sameImage(menu, t.drawn) {
		setTrayIcon(menu)
	}
	if menu.Tooltip != t.drawn.Tooltip {
		systray.SetTooltip(busText(menu.Tooltip))
	}
	t.drawn = menu
	t.menu.show(menu.Items, open)
	t.menu.announce()
}

func sameImage(a, b *desktop.Menu) bool {
	return a.Icon == b.Icon && a.Count == b.Count && slices.Equal(a.Marks, b.Marks) && (a.Unmarked > 0) == (b.Unmarked > 0)
}

func setTrayIcon(menu *desktop.Menu) {
	// The library panics if the bus has gone, as it does at logout.
	defer func() {
		if cause := recover(); cause != nil {
			log.Print("setting the tray icon: ", cause)
		}
	}()
	systray.SetIcon(trayImage(menu))
}
