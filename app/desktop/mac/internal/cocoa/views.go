package cocoa

import "github.com/nodbar/nodbar/app/desktop/mac/internal/objc"

func viewTables() []objc.Table {
	return []objc.Table{
		appKit("NSWindow", &NSWindow),
		appKit("NSScreen", &NSScreen),
		appKit("NSView", &NSView),
		appKit("NSControl", &NSControl),
		appKit("NSCell", &NSCell),
		appKit("NSButton", &NSButton),
		appKit("NSTextField", &NSTextField),
		appKit("NSTextView", &NSTextView),
		appKit("NSTextContainer", &NSTextContainer),
		appKit("NSLayoutManager", &NSLayoutManager),
		appKit("NSMutableParagraphStyle", &NSMutableParagraphStyle),
		appKit("NSScrollView", &NSScrollView),
		appKit("NSFont", &NSFont),
		appKit("NSColor", &NSColor),
		(&WindowDelegate{}).Table(),
		(&FieldDelegate{}).Table(),
		(&ViewOverrides{}).Table(),
	}
}

var NSWindow struct {
	New func(content Rect, style, backing uint, deferred bool) ID `objc:"new initWithContentRect:styleMask:backing:defer:"`

	SetTitle              func(self ID, title string)  `objc:"-setTitle:"`
	SetDelegate           func(self, delegate ID)      `objc:"-setDelegate:"`
	SetReleasedWhenClosed func(self ID, on bool)       `objc:"-setReleasedWhenClosed:"`
	SetBehavior           func(self ID, behavior uint) `objc:"-setCollectionBehavior:"`
	SetContentView        func(self, view ID)          `objc:"-setContentView:"`
	SetContentSize        func(self ID, size Size)     `objc:"-setContentSize:"`
	SetContentMinSize     func(self ID, size Size)     `objc:"-setContentMinSize:"`
	RecalculateTabOrder   func(self ID)                `objc:"-recalculateKeyViewLoop"`
	Focus                 func(self, view ID) bool     `objc:"-makeFirstResponder:"`
	Center                func(self ID)                `objc:"-center"`
	Show                  func(self, sender ID)        `objc:"-makeKeyAndOrderFront:"`
	Raise                 func(self ID)                `objc:"-orderFrontRegardless"`
	Close                 func(self ID)                `objc:"-close"`
	IsKey                 func(self ID) bool           `objc:"-isKeyWindow"`
}

var NSScreen struct {
	Main         func() ID          `objc:"+mainScreen"`
	VisibleFrame func(self ID) Rect `objc:"-visibleFrame"`
}

var NSView struct {
	New             func(frame Rect) ID         `objc:"new initWithFrame:"`
	Add             func(self, child ID)        `objc:"-addSubview:"`
	Remove          func(self ID)               `objc:"-removeFromSuperview"`
	Frame           func(self ID) Rect          `objc:"-frame"`
	SetFrame        func(self ID, frame Rect)   `objc:"-setFrame:"`
	SetHidden       func(self ID, hidden bool)  `objc:"-setHidden:"`
	SetNeedsDisplay func(self ID, on bool)      `objc:"-setNeedsDisplay:"`
	SetToolTip      func(self ID, text string)  `objc:"-setToolTip:"`
	SetSpoken       func(self ID, label string) `objc:"-setAccessibilityLabel:"`
	PostBounds      func(self ID, on bool)      `objc:"-setPostsBoundsChangedNotifications:"`
	ScrollTo        func(self ID, origin Point) `objc:"-scrollPoint:"`
}

var NSControl struct {
	Cell       func(self ID) ID                    `objc:"-cell"`
	Text       func(self ID) string                `objc:"-stringValue"`
	SetText    func(self ID, text string)          `objc:"-setStringValue:"`
	SetFont    func(self, font ID)                 `objc:"-setFont:"`
	SetEnabled func(self ID, on bool)              `objc:"-setEnabled:"`
	SetTarget  func(self, target ID)               `objc:"-setTarget:"`
	SetAction  func(self ID, action objc.Selector) `objc:"-setAction:"`
	Click      func(self, sender ID)               `objc:"-performClick:"`
}

var NSCell struct {
	Size          func(self ID) Size              `objc:"-cellSize"`
	SizeWithin    func(self ID, bounds Rect) Size `objc:"-cellSizeForBounds:"`
	SetWraps      func(self ID, on bool)          `objc:"-setWraps:"`
	SetScrollable func(self ID, on bool)          `objc:"-setScrollable:"`
}

var NSButton struct {
	New              func(frame Rect) ID         `objc:"new initWithFrame:"`
	SetType          func(self ID, kind uint)    `objc:"-setButtonType:"`
	SetBezel         func(self ID, style uint)   `objc:"-setBezelStyle:"`
	SetTitle         func(self ID, title string) `objc:"-setTitle:"`
	SetImage         func(self, image ID)        `objc:"-setImage:"`
	SetImagePosition func(self ID, at uint)      `objc:"-setImagePosition:"`
	SetKey           func(self ID, key string)   `objc:"-setKeyEquivalent:"`
	SetModifiers     func(self ID, mask uint)    `objc:"-setKeyEquivalentModifierMask:"`
	State            func(self ID) int           `objc:"-state"`
	SetState         func(self ID, state int)    `objc:"-setState:"`
}

var NSTextField struct {
	New                func(frame Rect) ID        `objc:"new initWithFrame:"`
	SetEditable        func(self ID, on bool)     `objc:"-setEditable:"`
	SetSelectable      func(self ID, on bool)     `objc:"-setSelectable:"`
	SetBezeled         func(self ID, on bool)     `objc:"-setBezeled:"`
	SetDrawsBackground func(self ID, on bool)     `objc:"-setDrawsBackground:"`
	SetColor           func(self, color ID)       `objc:"-setTextColor:"`
	SetPlaceholder     func(self ID, text string) `objc:"-setPlaceholderString:"`
	SetDelegate        func(self, delegate ID)    `objc:"-setDelegate:"`
}

var NSTextView struct {
	New                    func(frame Rect) ID    `objc:"new initWithFrame:"`
	SetEditable            func(self ID, on bool) `objc:"-setEditable:"`
	SetDrawsBackground     func(self ID, on bool) `objc:"-setDrawsBackground:"`
	SetVerticallyResizable func(self ID, on bool) `objc:"-setVerticallyResizable:"`
	Storage                func(self ID) ID       `objc:"-textStorage"`
	Container              func(self ID) ID       `objc:"-textContainer"`
	Layout                 func(self ID) ID       `objc:"-layoutManager"`
}

var NSTextContainer struct {
	SetSize         func(self ID, size Size)     `objc:"-setContainerSize:"`
	SetPadding      func(self ID, width float64) `objc:"-setLineFragmentPadding:"`
	SetTracksWidth  func(self ID, on bool)       `objc:"-setWidthTracksTextView:"`
	SetTracksHeight func(self ID, on bool)       `objc:"-setHeightTracksTextView:"`
}

// Range is an NSRange.
type Range struct{ Location, Length uint }

var NSLayoutManager struct {
	// Glyphs lays out all of the container's text, as a side effect.
	Glyphs   func(self, container ID) Range `objc:"-glyphRangeForTextContainer:"`
	UsedRect func(self, container ID) Rect  `objc:"-usedRectForTextContainer:"`
}

var NSMutableParagraphStyle struct {
	New            func() ID                     `objc:"new init"`
	SetHeadIndent  func(self ID, indent float64) `objc:"-setHeadIndent:"`
	SetTabStops    func(self, stops ID)          `objc:"-setTabStops:"`
	SetTabInterval func(self ID, width float64)  `objc:"-setDefaultTabInterval:"`
}

var NSScrollView struct {
	New                func(frame Rect) ID      `objc:"new initWithFrame:"`
	SetDocument        func(self, view ID)      `objc:"-setDocumentView:"`
	SetScroller        func(self ID, on bool)   `objc:"-setHasVerticalScroller:"`
	SetBorder          func(self ID, kind uint) `objc:"-setBorderType:"`
	SetDrawsBackground func(self ID, on bool)   `objc:"-setDrawsBackground:"`
	SetBackground      func(self, color ID)     `objc:"-setBackgroundColor:"`
	Clip               func(self ID) ID         `objc:"-contentView"`
	ContentSize        func(self ID) Size       `objc:"-contentSize"`
	Visible            func(self ID) Rect       `objc:"-documentVisibleRect"`
}

var NSFont struct {
	System     func(size float64) ID         `objc:"+systemFontOfSize:"`
	Bold       func(size float64) ID         `objc:"+boldSystemFontOfSize:"`
	Monospaced func(size, weight float64) ID `objc:"+monospacedSystemFontOfSize:weight:"`
	FixedPitch func(size float64) ID         `objc:"+userFixedPitchFontOfSize:"`
}

var NSColor struct {
	Label          func() ID                       `objc:"+labelColor"`
	SecondaryLabel func() ID                       `objc:"+secondaryLabelColor"`
	TextBackground func() ID                       `objc:"+textBackgroundColor"`
	Clear          func() ID                       `objc:"+clearColor"`
	Green          func() ID                       `objc:"+systemGreenColor"`
	Red            func() ID                       `objc:"+systemRedColor"`
	Blue           func() ID                       `objc:"+systemBlueColor"`
	WithAlpha      func(self ID, alpha float64) ID `objc:"-colorWithAlphaComponent:"`
}

// WindowDelegate is what nodbar implements of NSWindowDelegate.
type WindowDelegate struct {
	DidResize    func(self, notification ID) `objc:"-windowDidResize:"`
	DidBecomeKey func(self, notification ID) `objc:"-windowDidBecomeKey:"`
	DidResignKey func(self, notification ID) `objc:"-windowDidResignKey:"`
	WillClose    func(self, notification ID) `objc:"-windowWillClose:"`
}

// Table describes the delegate, for objc.Define.
func (d *WindowDelegate) Table() objc.Table { return protocol(objc.AppKit, "NSWindowDelegate", d) }

// FieldDelegate is what nodbar implements of a text field's delegate.
type FieldDelegate struct {
	DidChange func(self, notification ID) `objc:"-controlTextDidChange:"`
}

// Table describes the delegate, for objc.Define.
func (d *FieldDelegate) Table() objc.Table { return protocol(objc.AppKit, "NSTextFieldDelegate", d) }

// ViewOverrides is what nodbar's subclass of NSView overrides.
type ViewOverrides struct {
	IsFlipped func(self ID) bool `objc:"-isFlipped"`
}

// Table describes the overrides, for objc.Define.
func (d *ViewOverrides) Table() objc.Table { return protocol(objc.AppKit, "NSView", d) }
