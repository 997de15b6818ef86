package linux

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/nodbar/nodbar/app/desktop"
)

const (
	menuPath      = "/StatusNotifierItem/menu"
	menuInterface = "com.canonical.dbusmenu"
	// A reply about rows waits so long for the one about their parents, and then lets that get ahead.
	parentWait, headStart = time.Second, 25 * time.Millisecond
)

// dbusMenu serves the rows to the panel, in place of the tray library's menu.
// That one can't insert a row, and lets its replies overtake each other: GTK
// panels then hear of rows before their parents, and leave those submenus empty.
type dbusMenu struct {
	*rows
	bus    *dbus.Conn
	events chan menuEvent
	ended  <-chan struct{}
}

type properties = map[string]dbus.Variant

type layout struct {
	ID         int32
	Properties properties
	Children   []dbus.Variant
}

type rowProperties struct {
	ID         int32
	Properties properties
}

type removedProperties struct {
	ID    int32
	Names []string
}

type menuEvent struct {
	ID   int32
	Name string
	Data dbus.Variant
	Time uint32
}

var errNoRow = dbus.MakeFailedError(errors.New("there is no such row"))

func (r *row) properties() properties {
	if r.item.Separator {
		return properties{"type": dbus.MakeVariant("separator")}
	}
	submenu := r.id == 0 || len(r.item.Items) > 0
	all := properties{"label": dbus.MakeVariant(label(r.item)), "enabled": dbus.MakeVariant(r.acts() || submenu && !r.gone)}
	if submenu {
		all["children-display"] = dbus.MakeVariant("submenu")
	}
	if r.item.Icon != desktop.NoIcon {
		all["icon-data"] = dbus.MakeVariant(assetOf(r.item.Icon).Small())
	}
	if r.item.Toggle {
		var state int32
		if r.item.Checked {
			state = 1
		}
		all["toggle-type"], all["toggle-state"] = dbus.MakeVariant("checkmark"), dbus.MakeVariant(state)
	}
	return all
}

// named gives the properties with these names, or all of them for no names. It leaves out
// that a row is enabled, which is the default: a panel may read hundreds of rows at each change.
func (r *row) named(names []string) properties {
	some := r.properties()
	maps.DeleteFunc(some, func(name string, value dbus.Variant) bool {
		return len(names) > 0 && !slices.Contains(names, name) || name == "enabled" && value.Value() == true
	})
	return some
}

func (r *row) layout(depth int32, names []string) layout {
	l := layout{r.id, r.named(names), []dbus.Variant{}}
	if depth != 0 {
		for _, child := range r.children {
			l.Children = append(l.Children, dbus.MakeVariant(child.layout(depth-1, names)))
		}
	}
	return l
}

// announce tells the panel what has changed. It fails only if the bus has gone, which ends the app.
func (m *dbusMenu) announce() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if changed, removed := m.changes(); len(changed) > 0 {
		_ = m.bus.Emit(menuPath, menuInterface+".ItemsPropertiesUpdated", changed, removed)
	}
	if m.rearranged {
		m.revision++
		_ = m.bus.Emit(menuPath, menuInterface+".LayoutUpdated", m.revision, int32(0))
	}
	m.reworded, m.rearranged = nil, false
}

// changes gives the reworded rows' properties. The icon is the only one that a row can lose, and a panel keeps it unless told.
func (m *dbusMenu) changes() (changed []rowProperties, removed []removedProperties) {
	for _, r := range m.reworded {
		changed = append(changed, rowProperties{r.id, r.properties()})
		if r.lostIcon && r.item.Icon == desktop.NoIcon {
			removed = append(removed, removedProperties{r.id, []string{"icon-data"}})
		}
		r.lostIcon = false
	}
	return changed, removed
}

func (m *dbusMenu) GetLayout(id, depth int32, names []string) (uint32, layout, *dbus.Error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.byID[id]; r != nil {
		return m.revision, r.layout(depth, names), nil
	}
	return 0, layout{}, errNoRow
}

// GetGroupProperties takes no ids to mean every row.
func (m *dbusMenu) GetGroupProperties(panel dbus.Sender, ids []int32, names []string) (list []rowProperties, _ *dbus.Error) {
	for deadline := time.Now().Add(parentWait); !m.knowsParents(string(panel), ids) && time.Now().Before(deadline); {
		time.Sleep(headStart / 2)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(ids) == 0 {
		ids = slices.Sorted(maps.Keys(m.byID)) // A row's number is higher than its parent's.
	}
	for _, id := range ids {
		if r := m.byID[id]; r != nil {
			list = append(list, rowProperties{id, r.named(names)})
			if id != 0 && r.readBy[string(panel)].IsZero() {
				r.readBy[string(panel)] = time.Now()
			}
		}
	}
	return list, nil
}

func (m *dbusMenu) knowsParents(panel string, ids []int32) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !slices.ContainsFunc(ids, func(id int32) bool {
		r := m.byID[id]
		if r == nil || id == 0 || r.parent.id == 0 || slices.Contains(ids, r.parent.id) {
			return false
		}
		read := r.parent.readBy[panel]
		return read.IsZero() || time.Since(read) < headStart
	})
}

func (m *dbusMenu) GetProperty(id int32, name string) (dbus.Variant, *dbus.Error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.byID[id]
	if r == nil {
		return dbus.Variant{}, errNoRow
	}
	if value, ok := r.properties()[name]; ok {
		return value, nil
	}
	return dbus.Variant{}, dbus.MakeFailedError(errors.New("there is no such property"))
}

func (m *dbusMenu) Event(id int32, name string, data dbus.Variant, at uint32) *dbus.Error {
	_, err := m.EventGroup([]menuEvent{{id, name, data, at}})
	return err
}

func (m *dbusMenu) EventGroup(events []menuEvent) ([]int32, *dbus.Error) {
	for _, event := range events {
		select {
		case m.events <- event:
		case <-m.ended:
		}
	}
	return nil, nil
}

func (*dbusMenu) AboutToShow(int32) (bool, *dbus.Error) { return false, nil }

func (*dbusMenu) AboutToShowGroup([]int32) (stale, unknown []int32, _ *dbus.Error) {
	return nil, nil, nil
}
