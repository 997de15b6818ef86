package cocoa

import "github.com/nodbar/nodbar/app/desktop/mac/internal/objc"

func foundationTables() []objc.Table {
	class := func(name string, calls any) objc.Table {
		return objc.Table{Framework: objc.Foundation, Class: name, Calls: calls}
	}
	return []objc.Table{
		class("", &Foundation),
		class("NSObject", &NSObject),
		class("NSArray", &NSArray),
		class("NSSet", &NSSet),
		class("NSDictionary", &NSDictionary),
		class("NSNumber", &NSNumber),
		class("NSData", &NSData),
		class("NSURL", &NSURL),
		class("NSError", &NSError),
		class("NSBundle", &NSBundle),
		class("NSProcessInfo", &NSProcessInfo),
		class("NSAppleEventManager", &NSAppleEventManager),
		class("NSAttributedString", &NSAttributedString),
		class("NSMutableAttributedString", &NSMutableAttributedString),
		class("NSNotificationCenter", &NSNotificationCenter),
		class("NSDistributedNotificationCenter", &NSDistributedNotificationCenter),
	}
}

var Foundation struct {
	DefaultRunLoopMode func() ID `objc:"var NSDefaultRunLoopMode"`
}

var NSObject struct {
	PerformOnMainThread func(self ID, sel objc.Selector, argument ID, wait bool, modes ID) `objc:"-performSelectorOnMainThread:withObject:waitUntilDone:modes:"`
}

var NSArray struct {
	With func(objects []ID, count uint) ID `objc:"+arrayWithObjects:count:"`
}

// Array returns an autoreleased NSArray.
func Array(objects ...ID) ID { return NSArray.With(objects, uint(len(objects))) }

var NSSet struct {
	With func(array ID) ID `objc:"+setWithArray:"`
}

var NSDictionary struct {
	With func(objects, keys ID) ID `objc:"+dictionaryWithObjects:forKeys:"`
	Get  func(self, key ID) ID     `objc:"-objectForKey:"`
}

var NSNumber struct {
	With func(value int) ID `objc:"+numberWithInteger:"`
	Bool func(self ID) bool `objc:"-boolValue"`
}

var NSData struct {
	With func(bytes []byte, length uint) ID `objc:"+dataWithBytes:length:"`
}

var NSURL struct {
	With func(url string) ID `objc:"+URLWithString:"`
}

var NSError struct {
	Description func(self ID) string `objc:"-localizedDescription"`
}

var NSBundle struct {
	Main       func() ID            `objc:"+mainBundle"`
	Identifier func(self ID) string `objc:"-bundleIdentifier"`
	Path       func(self ID) string `objc:"-bundlePath"`
}

var NSProcessInfo struct {
	Shared        func() ID                                     `objc:"+processInfo"`
	BeginActivity func(self ID, options uint, reason string) ID `objc:"-beginActivityWithOptions:reason:"`
}

var NSAppleEventManager struct {
	Shared func() ID                                                      `objc:"+sharedAppleEventManager"`
	Handle func(self, handler ID, sel objc.Selector, class, event uint32) `objc:"-setEventHandler:andSelector:forEventClass:andEventID:"`
}

var NSAttributedString struct {
	New func(text string, attributes ID) ID `objc:"new initWithString:attributes:"`
}

var NSMutableAttributedString struct {
	New    func() ID           `objc:"new init"`
	Append func(self, text ID) `objc:"-appendAttributedString:"`
	Set    func(self, text ID) `objc:"-setAttributedString:"`
}

var NSNotificationCenter struct {
	Default func() ID                                                   `objc:"+defaultCenter"`
	Observe func(self, observer ID, sel objc.Selector, name, object ID) `objc:"-addObserver:selector:name:object:"`
	Forget  func(self, observer ID)                                     `objc:"-removeObserver:"`
}

var NSDistributedNotificationCenter struct {
	Default func() ID                                                                           `objc:"+defaultCenter"`
	Observe func(self, observer ID, sel objc.Selector, name string, object ID, suspension uint) `objc:"-addObserver:selector:name:object:suspensionBehavior:"`
}
