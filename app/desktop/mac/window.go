package mac

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// armingDelay is how long a page must have been in front before it can be approved.
// A second key press or click, meant for the page before, falls within it.
const armingDelay = 500 * time.Millisecond

// window is Review, or the dialog. It guards the buttons that approve.
type window struct {
	desktop  *Desktop
	isDialog bool

	native   objc.ID
	delegate objc.ID
	observer objc.ID
	page     page
	sheet    *sheet // nil while closed
	// changing is set while views are replaced or moved, when what AppKit reports is not on screen.
	changing bool
	armed    bool
	arming   int // counts the waits, so that only the newest arms
}

func (w *window) create() {
	w.observer = newDelegate(onAction(func(objc.ID) { w.update() }))
	w.delegate = newDelegate(onAction(w.clicked), (&cocoa.WindowDelegate{
		DidResize:    func(_, _ objc.ID) { w.resized() },
		DidBecomeKey: func(_, _ objc.ID) { w.rearm() },
		DidResignKey: func(_, _ objc.ID) { w.rearm() },
		WillClose:    func(_, _ objc.ID) { w.closed() },
	}).Table(), (&cocoa.FieldDelegate{
		DidChange: func(_, _ objc.ID) { w.typed() },
	}).Table())
	style, title := uint(cocoa.NSWindowStyleMaskTitled|cocoa.NSWindowStyleMaskClosable), "nodbar"
	if !w.isDialog {
		style, title = style|cocoa.NSWindowStyleMaskResizable, "Review"
	}
	w.native = objc.Retain(cocoa.NSWindow.New(cocoa.Rect{W: 400, H: 300}, style, cocoa.NSBackingStoreTypeBuffered, false))
	cocoa.NSWindow.SetTitle(w.native, title)
	cocoa.NSWindow.SetReleasedWhenClosed(w.native, false)
	cocoa.NSWindow.SetBehavior(w.native, cocoa.NSWindowCollectionBehaviorMoveToActiveSpace|cocoa.NSWindowCollectionBehaviorFullScreenAuxiliary)
	cocoa.NSWindow.SetDelegate(w.native, w.delegate)
}

func (w *window) show(p page) {
	if w.native == 0 {
		w.create()
	}
	w.changing = true
	// The same request keeps what has been read and typed.
	fresh := w.sheet == nil || w.isDialog || !sameRequest(w.page, p)
	if fresh {
		w.replaceSheet(p)
	}
	w.page = p
	w.sheet.dress(p, w.delegate)
	if fresh {
		w.fit()
	}
	w.sheet.layout(w.size())
	cocoa.NSWindow.RecalculateTabOrder(w.native)
	w.desktop.comeForward()
	cocoa.NSWindow.Show(w.native, 0)
	// Since macOS 14 the system may refuse to activate us. The window shows anyway, and a click arms it.
	cocoa.NSWindow.Raise(w.native)
	if fresh {
		w.focus()
	}
	w.changing = false
	w.rearm()
}

func sameRequest(a, b page) bool {
	a.Title, a.Context, a.Buttons = b.Title, b.Context, b.Buttons
	return reflect.DeepEqual(a, b)
}

func (w *window) replaceSheet(p page) {
	w.sheet = newSheet(p, !w.isDialog, w.delegate)
	cocoa.NSWindow.SetContentView(w.native, w.sheet.view)
	center, clip := cocoa.NSNotificationCenter.Default(), cocoa.NSScrollView.Clip(w.sheet.scroll)
	cocoa.NSView.PostBounds(clip, true)
	cocoa.NSNotificationCenter.Forget(center, w.observer)
	cocoa.NSNotificationCenter.Observe(center, w.observer, act, cocoa.AppKit.BoundsChanged(), clip)
}

// fit makes the window as tall as its page and as wide as its buttons, within most of the screen.
func (w *window) fit() {
	screen := cocoa.NSScreen.VisibleFrame(cocoa.NSScreen.Main())
	size := cocoa.Size{W: 680, H: max(320, min(720, screen.H*0.75))}
	if w.isDialog {
		size.W = 420
	}
	size.W = max(size.W, min(rowWidth(w.sheet.buttons)+2*margin, screen.W*0.75))
	size.H = min(size.H, w.sheet.layout(size))
	cocoa.NSWindow.SetContentMinSize(w.native, cocoa.Size{W: 420, H: min(size.H, 360)})
	cocoa.NSWindow.SetContentSize(w.native, size)
	cocoa.NSWindow.Center(w.native)
	cocoa.NSView.ScrollTo(w.sheet.document.view, cocoa.Point{})
}

// focus goes to a dialog's field, and in Review to the text, where the paging keys work and letters do nothing.
func (w *window) focus() {
	if w.isDialog {
		cocoa.NSWindow.Focus(w.native, w.sheet.field)
	} else {
		cocoa.NSWindow.Focus(w.native, w.sheet.document.text)
	}
}

func (w *window) size() cocoa.Size {
	frame := cocoa.NSView.Frame(w.sheet.view)
	return cocoa.Size{W: frame.W, H: frame.H}
}

func (w *window) resized() {
	if w.sheet == nil || w.changing {
		return
	}
	w.changing = true
	w.sheet.layout(w.size())
	w.changing = false
	w.update()
}

func (w *window) rearm() {
	w.armed = false
	w.arming++
	arming := w.arming
	w.desktop.main.after(armingDelay, func() {
		if arming == w.arming {
			w.armed = cocoa.NSWindow.IsKey(w.native)
			w.update()
		}
	})
	w.update()
}

// update notes what is on screen, and enables the buttons that may be used.
func (w *window) update() {
	if w.sheet == nil || w.changing {
		return
	}
	document := w.sheet.document
	// A window that is not key may be behind another.
	if cocoa.NSWindow.IsKey(w.native) {
		document.saw(cocoa.NSScrollView.Visible(w.sheet.scroll))
	}
	mayApprove, hint := w.mayApprove(), ""
	for _, button := range w.sheet.buttons {
		cocoa.NSControl.SetEnabled(button.native, button.Role != desktop.Approve || mayApprove)
		if button.Role == desktop.Approve && hint == "" && !document.read {
			hint = fmt.Sprintf("%s is available once all of the text has been on screen.", oneLine(button.Label))
		}
	}
	cocoa.NSControl.SetText(w.sheet.hint, hint)
	cocoa.NSView.SetHidden(w.sheet.readOn, document.read || !w.sheet.scrolls)
}

func (w *window) mayApprove() bool {
	_, answered := w.sheet.document.answers()
	return w.armed && w.sheet.document.read && answered
}

func (w *window) typed() {
	if w.sheet == nil {
		return
	}
	for _, q := range w.sheet.document.questions {
		q.typed()
	}
	w.update()
}

func (w *window) clicked(sender objc.ID) {
	if w.sheet == nil {
		return
	}
	if i := slices.IndexFunc(w.sheet.buttons, func(b pushButton) bool { return b.native == sender }); i >= 0 {
		w.press(w.sheet.buttons[i])
		return
	}
	if sender == w.sheet.readOn {
		w.sheet.scrollOn()
	}
	for _, q := range w.sheet.document.questions {
		q.clicked(sender)
	}
	w.update()
}

func (w *window) press(button pushButton) {
	// A key that is held down would answer one request after another. And a button
	// with a ⌘ key takes no plain one, such as Space while it has the focus.
	event := cocoa.NSApplication.CurrentEvent(w.desktop.app)
	if cocoa.NSEvent.Type(event) == cocoa.NSEventTypeKeyDown &&
		(cocoa.NSEvent.IsRepeat(event) || button.key.modifiers&^cocoa.NSEvent.Modifiers(event) != 0) {
		return
	}
	if button.Role == desktop.Approve && (!w.mayApprove() || w.desktop.Screen().Locked) {
		return
	}
	action := button.Action
	action.Text = cocoa.NSControl.Text(w.sheet.field)
	action.Answers, _ = w.sheet.document.answers()
	if button.Role == desktop.GoToTerminal {
		w.desktop.returnTo = 0
	}
	if w.isDialog {
		w.close()
	}
	w.desktop.raise(action)
}

func (w *window) close() {
	if w.sheet != nil {
		cocoa.NSWindow.Close(w.native)
	}
}

func (w *window) closed() {
	w.sheet, w.page = nil, page{}
	w.desktop.stepBack()
}
