package linux

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/nodbar/nodbar/app/desktop"
)

// rows is the menu as the panel has it. A row keeps one action for life, and its
// number is never reused, so a late click can't reach another action.
type rows struct {
	mu       sync.Mutex
	root     row
	byID     map[int32]*row
	lastID   int32
	revision uint32

	// What the panel has yet to be told.
	reworded   []*row
	rearranged bool
}

type row struct {
	id       int32
	item     desktop.Item
	parent   *row
	children []*row
	gone     bool      // no longer in the model
	lostIcon bool      // and the panel has yet to be told
	placed   time.Time // when it came to its present place
	// readBy has when each panel first read its properties.
	readBy map[string]time.Time
}

func newRows() *rows {
	// The revision starts above any that the tray library gives its own, empty menu.
	m := &rows{revision: 1000}
	m.byID = map[int32]*row{0: &m.root}
	return m
}

// acts is false for a row with a submenu: some panels report a click on one when they only open it.
func (r *row) acts() bool { return !r.gone && r.item.Action.Verb != "" && len(r.item.Items) == 0 }

// is says whether the row can show item with no change of meaning or kind.
func (r *row) is(item desktop.Item) bool {
	was, now := r.item.Action, item.Action
	return r.item.ID == item.ID && r.item.Separator == item.Separator &&
		was.Verb == now.Verb && was.Target == now.Target && was.Value == now.Value &&
		r.item.Toggle == item.Toggle && (len(r.item.Items) == 0) == (len(item.Items) == 0)
}

func (m *rows) show(items []desktop.Item, open bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if open {
		m.refresh(m.root.children, items)
	} else {
		m.arrange(&m.root, items, false)
	}
}

// refresh changes text, and disables rows that have gone, but moves nothing.
func (m *rows) refresh(shown []*row, items []desktop.Item) {
	for _, r := range shown {
		if i := slices.IndexFunc(items, r.is); i >= 0 {
			m.update(r, items[i])
			m.refresh(r.children, items[i].Items)
		} else if !r.gone && !r.item.Separator {
			r.gone, m.reworded = true, append(m.reworded, r)
			m.refresh(r.children, nil)
		}
	}
}

// arrange makes one menu's rows match items.
func (m *rows) arrange(parent *row, items []desktop.Item, moved bool) {
	shown := parent.children
	parent.children = keptRows(shown, items)
	// A change of length shifts the rows before it too: GTK keeps an open menu's
	// size and adds scroll arrows, and a bottom panel's menu grows upwards.
	moved = moved || len(items) != len(shown)
	for i, item := range items {
		r := parent.children[i]
		if r != nil {
			m.update(r, item)
		} else {
			m.lastID++
			r = &row{id: m.lastID, item: item, parent: parent, readBy: map[string]time.Time{}}
			parent.children[i], m.byID[r.id], m.rearranged = r, r, true
		}
		moved = moved || shown[i] != r
		if moved {
			r.placed = time.Now()
		}
		m.arrange(r, item.Items, moved)
	}
	m.remove(slices.DeleteFunc(shown, func(r *row) bool { return slices.Contains(parent.children, r) }))
}

// keptRows gives the row that goes on showing each item, or nil. Rows never change their
// order, so one that jumps over others is made anew, and the others stay.
func keptRows(shown []*row, items []desktop.Item) []*row {
	kept := make([]*row, len(items))
	// The library compares strings of runes. Here a rune stands for a place in shown.
	was, now := make([]rune, len(shown)), make([]rune, len(items))
	for at := range was {
		was[at] = rune(at)
	}
	for i, item := range items {
		at := slices.IndexFunc(shown, func(r *row) bool { return r.is(item) })
		if now[i] = rune(at); at >= 0 {
			kept[i] = shown[at]
		}
	}
	if slices.Equal(was, now) {
		return kept
	}
	for _, change := range lcs.DiffRunes(was, now) {
		clear(kept[change.ReplStart:change.ReplEnd])
	}
	return kept
}

func (m *rows) remove(list []*row) {
	for _, r := range list {
		delete(m.byID, r.id)
		m.rearranged = true
		m.remove(r.children)
	}
}

func (m *rows) update(r *row, item desktop.Item) {
	looksDifferent := label(item) != label(r.item) || item.Icon != r.item.Icon || item.Checked != r.item.Checked
	if r.gone || looksDifferent {
		m.reworded = append(m.reworded, r)
	}
	r.lostIcon = r.lostIcon || r.item.Icon != desktop.NoIcon && item.Icon == desktop.NoIcon
	r.item, r.gone = item, false
}

// click gives what a click on a row means, if it still means anything.
func (m *rows) click(id int32) (action desktop.Action, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.byID[id]
	if r == nil {
		return action, false
	}
	// Panels flip a check mark themselves, whatever comes of the click.
	if r.item.Toggle {
		m.reworded = append(m.reworded, r)
	}
	if r.acts() && time.Since(r.placed) < aimTime {
		return desktop.Action{Verb: desktop.ClickIgnored}, true
	}
	return r.item.Action, r.acts()
}

// A lone underscore marks a mnemonic, and Qt puts what follows a tab in the shortcut column.
var labelEscapes = strings.NewReplacer("_", "__", "\n", " ", "\r", " ", "\t", " ")

func label(item desktop.Item) string {
	text := item.Title
	if item.Subtitle != "" {
		text += "  —  " + item.Subtitle
	}
	if item.Indent {
		text = "\u2003\u2002" + text // as wide as a row's icon
	}
	return labelEscapes.Replace(busText(text))
}
