package mac

import (
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// page is what a window shows: a request, or a dialog in a request's shape.
type page struct {
	desktop.Review
	hasField bool
	text     string // what the field starts with
}

// sheet is the views of one page, and their places.
type sheet struct {
	view           objc.ID
	title, context objc.ID
	scroll         objc.ID
	document       *document
	// hint says why Allow is disabled, and readOn scrolls to what has not been seen.
	hint, readOn objc.ID
	field        objc.ID // zero for none
	buttons      []pushButton
	framed       bool
	scrolls      bool // it has a scroller
}

// newSheet draws a frame round the document unless it is a dialog's.
func newSheet(p page, framed bool, target objc.ID) *sheet {
	s := &sheet{view: newBox(), framed: framed, scroll: cocoa.NSScrollView.New(cocoa.Rect{W: 100, H: 100})}
	s.title = addLabel(s.view, "", cocoa.NSFont.Bold(15), cocoa.NSColor.Label())
	s.context = addLabel(s.view, "", cocoa.NSFont.System(smallSize), cocoa.NSColor.SecondaryLabel())
	padding := 0.0
	if framed {
		padding = 10
		cocoa.NSScrollView.SetBorder(s.scroll, cocoa.NSBorderTypeBezel)
		cocoa.NSScrollView.SetBackground(s.scroll, cocoa.NSColor.TextBackground())
	}
	cocoa.NSScrollView.SetDrawsBackground(s.scroll, framed)
	s.document = newDocument(p.Review, padding, target)
	cocoa.NSScrollView.SetDocument(s.scroll, s.document.view)
	cocoa.NSView.Add(s.view, s.scroll)
	s.hint = addLabel(s.view, "", cocoa.NSFont.System(smallSize), cocoa.NSColor.SecondaryLabel())
	s.readOn = addPushButton(s.view, desktop.Button{Label: "Read On"}, commandKey(string(rune(cocoa.NSDownArrowFunctionKey))), target).native
	if p.hasField {
		s.field = addField(s.view, p.Message, p.text)
	}
	return s
}

// dress sets the parts that may change while a request stays the same.
func (s *sheet) dress(p page, target objc.ID) {
	for label, text := range map[objc.ID]string{s.title: p.Title, s.context: p.Context} {
		cocoa.NSControl.SetText(label, text)
		cocoa.NSView.SetToolTip(label, text)
	}
	for _, button := range s.buttons {
		cocoa.NSView.Remove(button.native)
	}
	// A dialog may open unasked, so Return there only submits a field or dismisses a notice.
	notice := len(p.Buttons) == 1 && p.Buttons[0].Action.Verb == ""
	s.buttons = addPushButtons(s.view, p.Buttons, !s.framed && (p.hasField || notice), target)
}

// layout fills a size, giving the document what room is left.
// It returns the height at which all of the document would show.
func (s *sheet) layout(size cocoa.Size) (fullHeight float64) {
	width, top := size.W-2*margin, margin-4
	top += placeLabel(s.title, margin, top, width, 60) + 2
	top += placeLabel(s.context, margin, top, width, 45) + gap

	frames, height := arrangeButtons(s.buttons, width)
	bottom := size.H - margin + 6 - height
	for i, frame := range frames {
		frame.X, frame.Y = frame.X+margin, frame.Y+bottom
		cocoa.NSView.SetFrame(s.buttons[i].native, frame)
	}
	if s.field != 0 {
		bottom -= fieldHeight + 4
		cocoa.NSView.SetFrame(s.field, cocoa.Rect{X: margin, Y: bottom, W: width, H: fieldHeight})
	}
	bottom -= gap

	border := 0.0
	placeScroll := func() {
		frame := cocoa.Rect{X: margin, Y: top, W: width, H: max(0, bottom-top)}
		cocoa.NSView.SetFrame(s.scroll, frame)
		inside := cocoa.NSScrollView.ContentSize(s.scroll)
		s.document.layout(inside.W)
		border = frame.H - inside.H
	}
	placeScroll()
	fullHeight = size.H - (bottom - top) + s.document.height + border
	overflows := fullHeight > size.H+slack
	hint, readOn := cocoa.Rect{}, cocoa.Rect{}
	if overflows != s.scrolls {
		s.scrolls = overflows
		cocoa.NSScrollView.SetScroller(s.scroll, overflows)
		placeScroll()
	}
	if overflows {
		bottom -= buttonHeight - 4
		placeScroll()
		w := naturalWidth(s.readOn) + 2*gap
		hint = cocoa.Rect{X: margin, Y: bottom + 11, W: width - w, H: 16}
		readOn = cocoa.Rect{X: margin + width - w, Y: bottom + 2, W: w, H: buttonHeight}
	}
	cocoa.NSView.SetFrame(s.hint, hint)
	cocoa.NSView.SetFrame(s.readOn, readOn)
	cocoa.NSView.SetNeedsDisplay(s.view, true)
	return fullHeight
}

// scrollOn shows the next part that has not been seen, with two lines of what came before.
func (s *sheet) scrollOn() {
	visible := cocoa.NSScrollView.Visible(s.scroll)
	y := min(s.document.seen.firstUnseen()-min(30, visible.H/2), s.document.height-visible.H)
	cocoa.NSView.ScrollTo(s.document.view, cocoa.Point{Y: max(0, y)})
}
