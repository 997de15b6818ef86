//go:build linux

package desktoptest

import (
	"image"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	trayHost = "org.kde.StatusNotifierWatcher"
	menuPath = "/StatusNotifierItem/menu"
	// lookTime is how long a person looks before clicking. The app ignores a click on a row that has just moved.
	lookTime = time.Second
)

// Row is a row of the tray's menu, as the panel is told of it.
type Row struct {
	ID                           int32
	Label                        string
	Separator, Disabled, Checked bool
	Rows                         []Row
}

// TrayItem waits until the panel has one tray icon, and gives its name on the bus.
func (s *Session) TrayItem() string {
	s.t.Helper()
	var items []string
	s.Wait("a tray icon", func() bool {
		return s.Bus.Object(trayHost, "/StatusNotifierWatcher").StoreProperty(trayHost+".RegisteredStatusNotifierItems", &items) == nil && len(items) == 1
	})
	name, _, _ := strings.Cut(items[0], "/")
	return name
}

// Menu reads the tray's menu.
func (s *Session) Menu() []Row {
	s.t.Helper()
	var revision uint32
	var root []any
	s.must(s.Bus.Object(s.TrayItem(), menuPath).Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &root))
	return readRow(root).Rows
}

func readRow(layout []any) Row {
	properties := layout[1].(map[string]dbus.Variant)
	row := Row{
		ID:        layout[0].(int32),
		Separator: properties["type"].Value() == "separator",
		Disabled:  properties["enabled"].Value() == false,
		Checked:   properties["toggle-state"].Value() == int32(1),
	}
	row.Label, _ = properties["label"].Value().(string)
	for _, child := range layout[2].([]dbus.Variant) {
		row.Rows = append(row.Rows, readRow(child.Value().([]any)))
	}
	return row
}

// Index finds the first row whose label holds text, or gives -1.
func Index(rows []Row, text string) int {
	return slices.IndexFunc(rows, func(r Row) bool { return strings.Contains(r.Label, text) })
}

// WaitRow waits for the row that a path of labels leads to.
func (s *Session) WaitRow(path ...string) (row Row) {
	s.t.Helper()
	s.Wait("the row "+strings.Join(path, " > "), func() bool {
		row = Row{Rows: s.Menu()}
		for _, text := range path {
			i := Index(row.Rows, text)
			if i < 0 {
				return false
			}
			row = row.Rows[i]
		}
		return true
	})
	return row
}

// Tell sends the app a menu event, such as "clicked", as a panel does.
func (s *Session) Tell(id int32, event string) {
	s.t.Helper()
	s.must(s.Bus.Object(s.TrayItem(), menuPath).Call("com.canonical.dbusmenu.Event", 0, id, event, dbus.MakeVariant(""), uint32(0)).Err)
}

// menus gives the open menus, outermost first. The tray's own process draws them.
func (s *Session) menus() []image.Rectangle {
	places := slices.DeleteFunc(s.Windows("wrapper-2.0"), func(r image.Rectangle) bool { return r.Max.Y <= panelHeight+1 })
	slices.SortFunc(places, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })
	return places
}

// OpenMenu clicks the tray icon.
func (s *Session) OpenMenu() {
	s.t.Helper()
	s.TrayItem()
	var clicked time.Time
	s.Wait("the menu to open", func() bool {
		if len(s.menus()) > 0 {
			return true
		}
		// The panel lists an icon some time before it can be clicked.
		if time.Since(clicked) > 3*time.Second {
			s.Click(image.Pt(panelHeight/2, panelHeight/2))
			clicked = time.Now()
		}
		return false
	})
}

// CloseMenu clicks beside the open menu.
func (s *Session) CloseMenu() {
	s.t.Helper()
	s.Click(image.Pt(width-1, height-1))
	s.Wait("the menu to close", func() bool { return len(s.menus()) == 0 })
}

// MenuScrolls reports whether the open menu has been cut to the screen's height.
func (s *Session) MenuScrolls() bool { return s.menus()[0].Dy() >= height-panelHeight }

// Choose clicks along a path of labels in the open menu.
func (s *Session) Choose(path ...string) {
	s.t.Helper()
	s.WaitRow(path...)
	rows := s.steadyMenu()
	for depth, text := range path {
		if depth > 0 {
			s.WaitSubmenu(depth)
			rows = s.WaitRow(path[:depth]...).Rows
		}
		i := Index(rows, text)
		s.Click(s.menus()[depth].Min.Add(image.Pt(60, menuPadding+heightOf(rows[:i])+rowHeight/2)))
	}
}

// WaitSubmenu waits until a submenu of that depth shows, and then for as long as a person looks at it.
func (s *Session) WaitSubmenu(depth int) {
	s.t.Helper()
	s.Wait("a submenu to open", func() bool { return len(s.menus()) > depth })
	time.Sleep(lookTime)
}

// steadyMenu gives the rows of the open menu once they stand still and all show.
// GTK scrolls a menu that has gained a row while open, so that one is opened anew.
func (s *Session) steadyMenu() (rows []Row) {
	s.t.Helper()
	s.Wait("the menu to stand still, with all its rows", func() bool {
		before := s.Menu()
		time.Sleep(lookTime)
		rows = s.Menu()
		if open := s.menus(); len(open) == 0 || open[0].Dy() != heightOf(rows)+2*menuPadding {
			s.CloseMenu()
			s.OpenMenu()
			return false
		}
		return slices.EqualFunc(before, rows, func(a, b Row) bool { return a.ID == b.ID })
	})
	return rows
}

func heightOf(rows []Row) (pixels int) {
	for _, r := range rows {
		if r.Separator {
			pixels += separatorHeight
		} else {
			pixels += rowHeight
		}
	}
	return pixels
}
