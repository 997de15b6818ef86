package linux

import (
	"slices"
	"strings"
	"time"

	"fyne.io/systray"

	"github.com/nodbar/nodbar/app/desktop"
)

// rows is the menu as the panel has it. A row keeps one action for life, and the
// library never reuses a row's number, so a late click can't reach another action.
//
// The library can append a row and remove one, but can't insert or move one, nor
// remove a separator except with its whole menu.
type rows struct {
	top     []*row
	clicked chan *row
}

type row struct {
	item     desktop.Item
	entry    *systray.MenuItem // nil for a separator
	children []*row
	gone     bool      // no longer in the model
	placed   time.Time // when it came to its present place
}

func (r *row) acts() bool { return !r.gone && r.item.Action.Verb != "" && len(r.item.Items) == 0 }

// is says whether the row can show item with no change of meaning or kind.
// A row's icon can be changed but not removed.
func (r *row) is(item desktop.Item) bool {
	if r.item.Separator || item.Separator {
		return r.item.Separator == item.Separator
	}
	was, now := r.item.Action, item.Action
	return r.item.ID == item.ID && was.Verb == now.Verb && was.Target == now.Target && was.Value == now.Value &&
		r.item.Toggle == item.Toggle && (len(r.item.Items) == 0) == (len(item.Items) == 0) &&
		(item.Icon != desktop.NoIcon || r.item.Icon == desktop.NoIcon)
}

func (m *rows) show(items []desktop.Item, open bool) {
	if open {
		refresh(m.top, items)
		return
	}
	if _, ok := reusable(m.top, items); !ok {
		retire(m.top...)
		systray.ResetMenu()
		m.top = nil
	}
	m.top = m.arrange(nil, m.top, items, false)
}

// refresh changes text, and disables rows that have gone, but moves nothing.
func refresh(shown []*row, items []desktop.Item) {
	for _, r := range shown {
		if r.item.Separator {
			continue
		}
		if i := slices.IndexFunc(items, r.is); i >= 0 {
			r.update(items[i])
			refresh(r.children, items[i].Items)
		} else if !r.gone {
			retire(r)
			r.entry.Disable()
		}
	}
}

// reusable gives the rows that can stay, for the first so many items. It fails
// if a separator would have to go.
func reusable(shown []*row, items []desktop.Item) (kept []*row, ok bool) {
	for _, r := range shown {
		stays := len(kept) < len(items) && r.is(items[len(kept)])
		if stays {
			_, stays = reusable(r.children, items[len(kept)].Items)
		}
		if stays {
			kept = append(kept, r)
		} else if r.item.Separator {
			return nil, false
		}
	}
	return kept, true
}

// arrange makes one menu's rows match items. reusable must have passed them.
func (m *rows) arrange(parent *systray.MenuItem, shown []*row, items []desktop.Item, moved bool) []*row {
	kept, _ := reusable(shown, items)
	for _, r := range shown {
		if !slices.Contains(kept, r) {
			retire(r)
			r.entry.Remove()
		}
	}
	for i, item := range items {
		if i == len(kept) {
			kept = append(kept, m.add(parent, item))
		}
		r := kept[i]
		r.update(item)
		if moved = moved || i >= len(shown) || shown[i] != r; moved {
			r.placed = time.Now()
		}
		r.children = m.arrange(r.entry, r.children, item.Items, moved)
	}
	return kept
}

func retire(shown ...*row) {
	for _, r := range shown {
		r.gone = true
		retire(r.children...)
	}
}

func (m *rows) add(parent *systray.MenuItem, item desktop.Item) *row {
	r := &row{item: item}
	switch {
	case item.Separator && parent == nil:
		systray.AddSeparator()
		return r
	case item.Separator:
		parent.AddSeparator()
		return r
	case item.Toggle && parent == nil:
		r.entry = systray.AddMenuItemCheckbox(label(item), "", item.Checked)
	case item.Toggle:
		r.entry = parent.AddSubMenuItemCheckbox(label(item), "", item.Checked)
	case parent == nil:
		r.entry = systray.AddMenuItem(label(item), "")
	default:
		r.entry = parent.AddSubMenuItem(label(item), "")
	}
	r.item.Icon = desktop.NoIcon // for update to set
	go func() {
		for range r.entry.ClickedCh { // closed when the row is removed
			m.clicked <- r
		}
	}()
	return r
}

// update sends only what differs: each call makes the panel read the menu again.
func (r *row) update(item desktop.Item) {
	was := r.item
	r.item, r.gone = item, false
	if item.Separator {
		return
	}
	if label(item) != label(was) {
		r.entry.SetTitle(label(item))
	}
	if item.Icon != was.Icon {
		r.entry.SetIcon(iconPNG(item.Icon))
	}
	if item.Checked != was.Checked {
		r.showCheck()
	}
	if enabled := r.acts() || len(item.Items) > 0; enabled && r.entry.Disabled() {
		r.entry.Enable()
	} else if !enabled && !r.entry.Disabled() {
		r.entry.Disable()
	}
}

func (r *row) showCheck() {
	if r.item.Toggle && r.item.Checked {
		r.entry.Check()
	} else if r.item.Toggle {
		r.entry.Uncheck()
	}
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
