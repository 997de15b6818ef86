//go:build e2e

package linux

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/linux/desktoptest"
)

// running is the real desktop against a real panel and real daemons.
type running struct {
	*desktoptest.Session
	t       *testing.T
	desktop desktop.Desktop
	actions chan desktop.Action // those from the model
	raised  chan string         // the verbs that the desktop raises by itself
}

// TestDesktop is one story, since a process can have only one tray.
func TestDesktop(t *testing.T) {
	r := running{Session: desktoptest.Start(t), t: t, actions: make(chan desktop.Action, 100), raised: make(chan string, 1000)}
	r.StartX()
	r.Enter()
	var err error
	r.desktop, err = New()
	must(t, err)
	ready, ended := make(chan struct{}), make(chan error)
	go func() {
		ended <- r.desktop.Run(func() { close(ready) }, func(a desktop.Action) {
			if a.Target == "" {
				r.raised <- a.Verb
			} else {
				r.actions <- a
			}
		})
	}()
	next(t, ready)
	if able := r.desktop.Abilities(); able.Buttons || len(able.Problems) != 2 {
		t.Errorf("with no panel and no daemon: %+v", able)
	}
	r.desktop.SetMenu(menuOf("one", "two"))
	must(t, r.desktop.Post(desktop.Alert{ID: "nobody sees this"}))

	// The icon comes back after the panel does.
	stop := r.StartPanel()
	r.TrayItem()
	stop()
	r.StartPanel()

	r.pointerChoosesRows()
	r.anOpenSubmenuStaysInPlace()
	r.aDayFitsTheScreen()
	r.trayIconKeepsItsColours()
	r.rowsKeepTheirMeaning()
	r.anyMenuBecomesAnyOther()
	r.pointerAnswersNotifications()
	r.screenFollowsTheActiveWindow()

	must(t, r.desktop.Post(request("left over")))
	r.WaitWindow("xfce4-notifyd")
	r.desktop.Quit()
	must(t, next(t, ended))
	r.Wait("quitting to withdraw the request", func() bool { return len(r.Windows("xfce4-notifyd")) == 0 })
}

func menuOf(requests ...string) desktop.Menu {
	menu := desktop.Menu{Icon: desktop.NeedsInput, Count: len(requests), Tooltip: "<b>nodbar</b> & co"}
	for _, id := range requests {
		menu.Items = append(menu.Items, desktop.Item{ID: id, Icon: desktop.NeedsInput, Title: id, Subtitle: "rm a_b_c <i>&amp;</i>", Items: []desktop.Item{
			{ID: "allow", Title: "Allow", Action: desktop.Action{Verb: "allow", Target: id}},
			{Separator: true},
			{ID: "deny", Title: "Deny", Action: desktop.Action{Verb: "deny", Target: id}},
		}})
	}
	menu.Items = append(menu.Items, desktop.Item{Separator: true},
		desktop.Item{ID: "label", Title: "A label", Indent: true},
		desktop.Item{ID: "sound", Title: "Sound", Toggle: true, Checked: true, Action: desktop.Action{Verb: "toggle", Target: "sound"}})
	return menu
}

func (r running) waitRaised(verb string) {
	for next(r.t, r.raised) != verb {
	}
}

func (r running) pointerChoosesRows() {
	if row := r.WaitRow("two"); row.Label != "two  —  rm a__b__c <i>&amp;</i>" {
		r.t.Errorf("label is %q", row.Label)
	}
	if !r.WaitRow("A label").Disabled || !r.WaitRow("Sound").Checked {
		r.t.Errorf("menu is %+v", r.Menu())
	}
	r.OpenMenu()
	r.Shot("tray")
	r.Choose("two", "Deny")
	wantAction(r.t, r.actions, "deny two")

	// The panel follows a rebuilt menu, with its submenus.
	r.desktop.SetMenu(menuOf("three", "one"))
	r.WaitRow("three", "Allow")
	r.OpenMenu()
	r.Choose("three", "Allow")
	wantAction(r.t, r.actions, "allow three")
	r.OpenMenu()
	r.Choose("Sound")
	wantAction(r.t, r.actions, "toggle sound")
}

// A new row above would shift the submenu, and bring Allow under a pointer that rests on Deny.
func (r running) anOpenSubmenuStaysInPlace() {
	r.desktop.SetMenu(menuOf("one", "two"))
	r.OpenMenu()
	r.Choose("two")
	r.WaitSubmenu(1)
	changed := menuOf("three", "one", "two")
	changed.Items[2].Subtitle = "later"
	r.desktop.SetMenu(changed)
	r.WaitRow("two  —  later")
	if rows := r.Menu(); desktoptest.Index(rows, "two") != 1 {
		r.t.Errorf("with a submenu open, the menu became %+v", rows)
	}
	r.CloseMenu()
	r.WaitRow("three")
}

func (r running) trayIconKeepsItsColours() {
	r.desktop.SetMenu(desktop.Menu{Icon: desktop.Running})
	var want []byte
	for pixel := range slices.Chunk(iconImage(desktop.Running).Pix, 4) {
		if pixel[3] == 0 {
			want = append(want, 0, 0, 0, 0)
		} else {
			want = append(want, pixel[3], pixel[0], pixel[1], pixel[2])
		}
	}
	r.Wait("the icon's pixels to reach the panel unchanged", func() bool {
		var images []struct {
			Width, Height int32
			ARGB          []byte
		}
		must(r.t, r.Bus.Object(r.TrayItem(), "/StatusNotifierItem").StoreProperty("org.kde.StatusNotifierItem.IconPixmap", &images))
		return slices.Equal(images[0].ARGB, want)
	})
}

func (r running) rowsKeepTheirMeaning() {
	r.desktop.SetMenu(menuOf("one", "two"))
	first, second := r.WaitRow("one", "Allow"), r.WaitRow("two", "Deny")
	r.WaitRow("Sound")
	time.Sleep(aimTime)
	for len(r.raised) > 0 {
		<-r.raised
	}
	r.Tell(0, "opened")
	r.waitRaised(desktop.MenuOpened)

	// While it is open, text changes and nothing moves.
	changed := menuOf("three", "two")
	changed.Items[1].Subtitle = "later"
	r.desktop.SetMenu(changed)
	r.WaitRow("two  —  later")
	if rows := r.Menu(); len(rows) != 5 || !rows[0].Disabled || desktoptest.Index(rows, "two") != 1 {
		r.t.Errorf("the open menu became %+v", rows)
	}
	r.Tell(second.ID, "clicked")
	wantAction(r.t, r.actions, "deny two")

	// Neither a row that has gone, nor one that has only just come, acts.
	began := time.Now()
	r.desktop.SetMenu(menuOf("four"))
	fresh := r.WaitRow("four", "Allow")
	r.WaitRow("Sound")
	r.Tell(first.ID, "clicked")
	if time.Since(began) < aimTime/2 {
		r.Tell(fresh.ID, "clicked")
	}
	time.Sleep(2 * aimTime)
	r.Tell(r.WaitRow("four", "Deny").ID, "clicked")
	wantAction(r.t, r.actions, "deny four")
}

// anyMenuBecomesAnyOther also checks that no row number ever stands for two rows.
func (r running) anyMenuBecomesAnyOther() {
	random := rand.New(rand.NewPCG(3, 4))
	var generate func(parent string, depth int) []desktop.Item
	generate = func(parent string, depth int) (items []desktop.Item) {
		order := []int{0, 1, 2, 3, 4}
		if random.IntN(3) == 0 {
			order = random.Perm(5)
		}
		for _, i := range order {
			id := fmt.Sprint(parent, i)
			item := desktop.Item{ID: id, Title: id, Subtitle: fmt.Sprint(random.IntN(2)), Separator: i == 2}
			if i == 1 && depth < 2 {
				item.Items = generate(id, depth+1)
			}
			if random.IntN(5) > 0 {
				items = append(items, item)
			}
		}
		return items
	}
	var wanted func([]desktop.Item) string
	wanted = func(items []desktop.Item) (text string) {
		for _, item := range items {
			if !item.Separator {
				text += label(item)
			}
			text += "(" + wanted(item.Items) + ")"
		}
		return text
	}
	meanings := map[int32]string{}
	var shown func([]desktoptest.Row) string
	shown = func(rows []desktoptest.Row) (text string) {
		for _, row := range rows {
			id, _, _ := strings.Cut(row.Label, " ")
			if old, seen := meanings[row.ID]; seen && old != id {
				r.t.Errorf("row %d was %s and is now %s", row.ID, old, id)
			}
			meanings[row.ID] = id
			text += row.Label + "(" + shown(row.Rows) + ")"
		}
		return text
	}
	for range 60 {
		items := generate("r", 0)
		r.desktop.SetMenu(desktop.Menu{Icon: desktop.Idle, Items: items})
		r.Wait("the menu "+wanted(items), func() bool { return shown(r.Menu()) == wanted(items) })
	}
}

func (r running) pointerAnswersNotifications() {
	stop := r.StartDunst()
	r.Wait("no problems", func() bool { return r.desktop.Abilities().Buttons && r.desktop.Abilities().Problems == nil })
	must(r.t, r.desktop.Post(request("one")))
	place := r.WaitWindow("Dunst")
	r.Shot("dunst")
	r.Click(place.Min.Add(place.Max).Div(2))
	wantAction(r.t, r.actions, "allow one")
	r.Wait("dunst to clear", func() bool { return len(r.Windows("Dunst")) == 0 })

	// A request outlives the daemon that showed it.
	must(r.t, r.desktop.Post(request("two")))
	r.WaitWindow("Dunst")
	stop()
	r.StartNotifyd()
	r.WaitWindow("xfce4-notifyd")
	r.Shot("notifyd")
	r.ClickButton(1, 2)
	wantAction(r.t, r.actions, "deny two")
	r.Wait("the daemon to clear", func() bool { return len(r.Windows("xfce4-notifyd")) == 0 })

	if err := r.desktop.Ask(desktop.Dialog{Field: true}); !errors.Is(err, errors.ErrUnsupported) {
		r.t.Errorf("a dialog with a field gave %v", err)
	}
	must(r.t, r.desktop.Ask(desktop.Dialog{Title: "Connect?", Body: "Claude Code and Codex are installed.",
		Buttons: []desktop.Button{{Label: "Yes", Action: desktop.Action{Verb: "connect", Target: "all"}}}}))
	r.ClickButton(0, 1)
	wantAction(r.t, r.actions, "connect all")
	r.Wait("the daemon to clear", func() bool { return len(r.Windows("xfce4-notifyd")) == 0 })
}

func (r running) screenFollowsTheActiveWindow() {
	for len(r.raised) > 0 {
		<-r.raised
	}
	pid, _ := r.Spawn("xterm", "-e", "sleep", "600")
	r.waitRaised(desktop.ScreenChanged)
	r.Wait("the terminal to be in front, and the user idle", func() bool {
		s := r.desktop.Screen()
		return s.Known && !s.Locked && s.FrontPID == pid && s.FrontWindow != 0 && s.Idle > time.Second
	})
	r.Wait("a click to end the idle time", func() bool {
		r.Click(image.Pt(640, 400))
		s := r.desktop.Screen()
		return s.Known && s.Idle < time.Second
	})
}
