package mac

import (
	"strconv"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// statusItem is the icon in the menu bar.
type statusItem struct {
	desktop *Desktop
	item    objc.ID
	menu    *menu
	images  map[desktop.Icon]objc.ID
}

func newStatusItem(d *Desktop) *statusItem {
	s := &statusItem{desktop: d, menu: newMenu(d), images: map[desktop.Icon]objc.ID{}}
	s.item = objc.Retain(cocoa.NSStatusBar.NewItem(cocoa.NSStatusBar.System(), cocoa.NSVariableStatusItemLength))
	cocoa.NSStatusItem.SetAutosaveName(s.item, "nodbar")
	cocoa.NSStatusItem.SetMenu(s.item, s.menu.native)
	s.set(desktop.Menu{Tooltip: "nodbar"})
	return s
}

func (s *statusItem) set(model desktop.Menu) {
	if s.images[model.Icon] == 0 {
		s.images[model.Icon] = objc.Retain(templateImage(model.Icon))
	}
	count, position := "", uint(cocoa.NSCellImagePositionImageOnly)
	if model.Count > 0 {
		count, position = strconv.Itoa(model.Count), cocoa.NSCellImagePositionImageLeft
	}
	button := cocoa.NSStatusItem.Button(s.item)
	cocoa.NSButton.SetImage(button, s.images[model.Icon])
	cocoa.NSButton.SetTitle(button, count)
	cocoa.NSButton.SetImagePosition(button, position)
	cocoa.NSView.SetToolTip(button, model.Tooltip)
	cocoa.NSView.SetSpoken(button, model.Tooltip)
	s.menu.set(model.Items)
}

// pop opens the menu. It returns only when the menu has closed.
func (s *statusItem) pop() {
	if !s.menu.open {
		cocoa.NSControl.Click(cocoa.NSStatusItem.Button(s.item), 0)
	}
}

func (s *statusItem) dismiss() {
	if s.menu.open {
		cocoa.NSMenu.CancelTracking(s.menu.native)
	}
}

func (s *statusItem) remove() { cocoa.NSStatusBar.Remove(cocoa.NSStatusBar.System(), s.item) }
