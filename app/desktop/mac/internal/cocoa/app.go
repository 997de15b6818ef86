package cocoa

import "github.com/nodbar/nodbar/app/desktop/mac/internal/objc"

func appKit(name string, calls any) objc.Table {
	return objc.Table{Framework: objc.AppKit, Class: name, Calls: calls}
}

func appTables() []objc.Table {
	return []objc.Table{
		{Framework: objc.AppKit, Calls: &AppKit, AnyThread: true},
		{Framework: objc.AppKit, Class: "NSWorkspace", Calls: &NSWorkspace, AnyThread: true},
		{Framework: objc.AppKit, Class: "NSRunningApplication", Calls: &NSRunningApplication, AnyThread: true},
		appKit("NSApplication", &NSApplication),
		appKit("NSEvent", &NSEvent),
		appKit("NSAlert", &NSAlert),
		appKit("NSStatusBar", &NSStatusBar),
		appKit("NSStatusItem", &NSStatusItem),
		appKit("NSMenu", &NSMenu),
		appKit("NSMenuItem", &NSMenuItem),
		appKit("NSImage", &NSImage),
		appKit("NSImageRep", &NSImageRep),
		appKit("NSBitmapImageRep", &NSBitmapImageRep),
		(&AppDelegate{}).Table(),
		(&MenuDelegate{}).Table(),
	}
}

var AppKit struct {
	EventTrackingRunLoopMode func() ID `objc:"var NSEventTrackingRunLoopMode"`
	ModalPanelRunLoopMode    func() ID `objc:"var NSModalPanelRunLoopMode"`
	AppActivated             func() ID `objc:"var NSWorkspaceDidActivateApplicationNotification"`
	SpaceChanged             func() ID `objc:"var NSWorkspaceActiveSpaceDidChangeNotification"`
	SessionActivated         func() ID `objc:"var NSWorkspaceSessionDidBecomeActiveNotification"`
	BoundsChanged            func() ID `objc:"var NSViewBoundsDidChangeNotification"`
	FontAttribute            func() ID `objc:"var NSFontAttributeName"`
	ForegroundAttribute      func() ID `objc:"var NSForegroundColorAttributeName"`
	BackgroundAttribute      func() ID `objc:"var NSBackgroundColorAttributeName"`
	LigatureAttribute        func() ID `objc:"var NSLigatureAttributeName"`
	ParagraphAttribute       func() ID `objc:"var NSParagraphStyleAttributeName"`
}

var NSWorkspace struct {
	Shared        func() ID               `objc:"+sharedWorkspace"`
	Notifications func(self ID) ID        `objc:"-notificationCenter"`
	Frontmost     func(self ID) ID        `objc:"-frontmostApplication"`
	Open          func(self, url ID) bool `objc:"-openURL:"`
}

var NSRunningApplication struct {
	WithPID  func(pid int32) ID               `objc:"+runningApplicationWithProcessIdentifier:"`
	PID      func(self ID) int32              `objc:"-processIdentifier"`
	Bundle   func(self ID) string             `objc:"-bundleIdentifier"`
	Activate func(self ID, options uint) bool `objc:"-activateWithOptions:"`
}

var NSApplication struct {
	Shared       func() ID                         `objc:"+sharedApplication"`
	SetPolicy    func(self ID, policy int) bool    `objc:"-setActivationPolicy:"`
	SetDelegate  func(self, delegate ID)           `objc:"-setDelegate:"`
	SetMainMenu  func(self, menu ID)               `objc:"-setMainMenu:"`
	Run          func(self ID)                     `objc:"-run"`
	Stop         func(self, sender ID)             `objc:"-stop:"`
	PostEvent    func(self, event ID, first bool)  `objc:"-postEvent:atStart:"`
	CurrentEvent func(self ID) ID                  `objc:"-currentEvent"`
	Activate     func(self ID, overOtherApps bool) `objc:"-activateIgnoringOtherApps:"`
}

var NSEvent struct {
	Other func(kind uint, at Point, modifiers uint, time float64, window int, context ID, subtype int16, data1, data2 int) ID `objc:"+otherEventWithType:location:modifierFlags:timestamp:windowNumber:context:subtype:data1:data2:"`

	Type      func(self ID) uint `objc:"-type"`
	Modifiers func(self ID) uint `objc:"-modifierFlags"`
	IsRepeat  func(self ID) bool `objc:"-isARepeat"` // throws unless the event is a key's
}

var NSAlert struct {
	New      func() ID                  `objc:"new init"`
	SetTitle func(self ID, text string) `objc:"-setMessageText:"`
	SetText  func(self ID, text string) `objc:"-setInformativeText:"`
	Run      func(self ID) int          `objc:"-runModal"`
}

var NSStatusBar struct {
	System  func() ID                        `objc:"+systemStatusBar"`
	NewItem func(self ID, length float64) ID `objc:"-statusItemWithLength:"`
	Remove  func(self, item ID)              `objc:"-removeStatusItem:"`
}

var NSStatusItem struct {
	Button          func(self ID) ID           `objc:"-button"`
	SetMenu         func(self, menu ID)        `objc:"-setMenu:"`
	SetAutosaveName func(self ID, name string) `objc:"-setAutosaveName:"`
}

var NSMenu struct {
	New            func(title string) ID   `objc:"new initWithTitle:"`
	SetDelegate    func(self, delegate ID) `objc:"-setDelegate:"`
	SetAutoenables func(self ID, on bool)  `objc:"-setAutoenablesItems:"`
	Add            func(self, item ID)     `objc:"-addItem:"`
	RemoveAll      func(self ID)           `objc:"-removeAllItems"`
	CancelTracking func(self ID)           `objc:"-cancelTracking"`
}

var NSMenuItem struct {
	New                func(title string, action objc.Selector, key string) ID `objc:"new initWithTitle:action:keyEquivalent:"`
	Separator          func() ID                                               `objc:"+separatorItem"`
	SetTitle           func(self ID, title string)                             `objc:"-setTitle:"`
	SetSubtitle        func(self ID, text string)                              `objc:"-setSubtitle:" since:"14.4"`
	SetToolTip         func(self, text ID)                                     `objc:"-setToolTip:"`
	SetSpoken          func(self ID, label string)                             `objc:"-setAccessibilityLabel:"`
	SetImage           func(self, image ID)                                    `objc:"-setImage:"`
	SetImageVisibility func(self ID, visibility int)                           `objc:"-setPreferredImageVisibility:" since:"27.0"`
	SetState           func(self ID, state int)                                `objc:"-setState:"`
	SetEnabled         func(self ID, on bool)                                  `objc:"-setEnabled:"`
	SetIndent          func(self ID, level int)                                `objc:"-setIndentationLevel:"`
	SetModifiers       func(self ID, mask uint)                                `objc:"-setKeyEquivalentModifierMask:"`
	SetSubmenu         func(self, menu ID)                                     `objc:"-setSubmenu:"`
	SetTarget          func(self, target ID)                                   `objc:"-setTarget:"`
	SetTag             func(self ID, tag int)                                  `objc:"-setTag:"`
	Tag                func(self ID) int                                       `objc:"-tag"`
}

var NSImage struct {
	New         func(size Size) ID                `objc:"new initWithSize:"`
	Symbol      func(name, description string) ID `objc:"+imageWithSystemSymbolName:accessibilityDescription:"`
	Add         func(self, representation ID)     `objc:"-addRepresentation:"`
	SetTemplate func(self ID, on bool)            `objc:"-setTemplate:"`
}

var NSImageRep struct {
	SetSize func(self ID, size Size) `objc:"-setSize:"`
}

var NSBitmapImageRep struct {
	With func(data ID) ID `objc:"+imageRepWithData:"`
}

// AppDelegate is what nodbar implements of NSApplicationDelegate.
type AppDelegate struct {
	WillLaunch func(self, notification ID)              `objc:"-applicationWillFinishLaunching:"`
	Reopen     func(self, app ID, hasWindows bool) bool `objc:"-applicationShouldHandleReopen:hasVisibleWindows:"`
}

// Table describes the delegate, for objc.Define.
func (d *AppDelegate) Table() objc.Table { return protocol(objc.AppKit, "NSApplicationDelegate", d) }

// MenuDelegate is what nodbar implements of NSMenuDelegate.
type MenuDelegate struct {
	NeedsUpdate func(self, menu ID) `objc:"-menuNeedsUpdate:"`
	WillOpen    func(self, menu ID) `objc:"-menuWillOpen:"`
	DidClose    func(self, menu ID) `objc:"-menuDidClose:"`
}

// Table describes the delegate, for objc.Define.
func (d *MenuDelegate) Table() objc.Table { return protocol(objc.AppKit, "NSMenuDelegate", d) }

func protocol(framework objc.Framework, name string, methods any) objc.Table {
	return objc.Table{Framework: framework, Class: name, Protocol: true, Calls: methods}
}

// The standard actions that menu items send to whatever has the focus.
const (
	Cut       objc.Selector = "cut:"
	Copy      objc.Selector = "copy:"
	Paste     objc.Selector = "paste:"
	SelectAll objc.Selector = "selectAll:"
	Close     objc.Selector = "performClose:"
)
