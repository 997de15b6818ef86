package cocoa

import "github.com/nodbar/nodbar/app/desktop/mac/internal/objc"

func notificationTables() []objc.Table {
	class := func(name string, calls any) objc.Table {
		return objc.Table{Framework: UserNotifications, Class: name, Calls: calls}
	}
	return []objc.Table{
		class("", &UN),
		class("UNUserNotificationCenter", &UNUserNotificationCenter),
		class("UNNotificationSettings", &UNNotificationSettings),
		class("UNNotificationCategory", &UNNotificationCategory),
		class("UNNotificationAction", &UNNotificationAction),
		class("UNTextInputNotificationAction", &UNTextInputNotificationAction),
		class("UNNotificationContent", &UNNotificationContent),
		class("UNMutableNotificationContent", &UNMutableNotificationContent),
		class("UNNotificationSound", &UNNotificationSound),
		class("UNNotificationRequest", &UNNotificationRequest),
		class("UNNotification", &UNNotification),
		class("UNNotificationResponse", &UNNotificationResponse),
		class("UNTextInputNotificationResponse", &UNTextInputNotificationResponse),
		(&NotificationDelegate{}).Table(),
	}
}

var UN struct {
	DefaultAction func() ID `objc:"var UNNotificationDefaultActionIdentifier"`
}

var UNUserNotificationCenter struct {
	// Current aborts the process outside an app bundle.
	Current            func() ID                                                                    `objc:"+currentNotificationCenter"`
	SetDelegate        func(self, delegate ID)                                                      `objc:"-setDelegate:"`
	Authorize          func(self ID, options uint, done objc.Block[func(granted bool, failure ID)]) `objc:"-requestAuthorizationWithOptions:completionHandler:"`
	Settings           func(self ID, done objc.Block[func(settings ID)])                            `objc:"-getNotificationSettingsWithCompletionHandler:"`
	SetCategories      func(self, categories ID)                                                    `objc:"-setNotificationCategories:"`
	Categories         func(self ID, done objc.Block[func(categories ID)])                          `objc:"-getNotificationCategoriesWithCompletionHandler:"`
	Add                func(self, request ID, done objc.Block[func(failure ID)])                    `objc:"-addNotificationRequest:withCompletionHandler:"`
	RemovePending      func(self, identifiers ID)                                                   `objc:"-removePendingNotificationRequestsWithIdentifiers:"`
	RemoveDelivered    func(self, identifiers ID)                                                   `objc:"-removeDeliveredNotificationsWithIdentifiers:"`
	RemoveAllDelivered func(self ID)                                                                `objc:"-removeAllDeliveredNotifications"`
}

var UNNotificationSettings struct {
	Authorization func(self ID) int `objc:"-authorizationStatus"`
	AlertStyle    func(self ID) int `objc:"-alertStyle"`
	Previews      func(self ID) int `objc:"-showPreviewsSetting"`
}

var UNNotificationCategory struct {
	With func(identifier string, actions, intents ID, options uint) ID `objc:"+categoryWithIdentifier:actions:intentIdentifiers:options:"`
}

var UNNotificationAction struct {
	With func(identifier, title string, options uint) ID `objc:"+actionWithIdentifier:title:options:"`
}

var UNTextInputNotificationAction struct {
	With func(identifier, title string, options uint, button, placeholder string) ID `objc:"+actionWithIdentifier:title:options:textInputButtonTitle:textInputPlaceholder:"`
}

var UNNotificationContent struct {
	UserInfo func(self ID) ID `objc:"-userInfo"`
}

var UNMutableNotificationContent struct {
	New         func() ID                  `objc:"new init"`
	SetTitle    func(self ID, text string) `objc:"-setTitle:"`
	SetSubtitle func(self ID, text string) `objc:"-setSubtitle:"`
	SetBody     func(self ID, text string) `objc:"-setBody:"`
	SetThread   func(self ID, id string)   `objc:"-setThreadIdentifier:"`
	SetCategory func(self ID, id string)   `objc:"-setCategoryIdentifier:"`
	SetSound    func(self, sound ID)       `objc:"-setSound:"`
	SetUserInfo func(self, info ID)        `objc:"-setUserInfo:"`
}

var UNNotificationSound struct {
	Default func() ID `objc:"+defaultSound"`
}

var UNNotificationRequest struct {
	With    func(identifier string, content, trigger ID) ID `objc:"+requestWithIdentifier:content:trigger:"`
	Content func(self ID) ID                                `objc:"-content"`
}

var UNNotification struct {
	Request func(self ID) ID `objc:"-request"`
}

var UNNotificationResponse struct {
	Notification func(self ID) ID     `objc:"-notification"`
	Action       func(self ID) string `objc:"-actionIdentifier"`
}

var UNTextInputNotificationResponse struct {
	Text func(self ID) string `objc:"-userText"`
}

// NotificationDelegate is what nodbar implements of UNUserNotificationCenterDelegate.
// The system calls it on any thread, and each method must call done.
type NotificationDelegate struct {
	WillPresent func(self, center, notification ID, done objc.Block[func(options uint)]) `objc:"-userNotificationCenter:willPresentNotification:withCompletionHandler:"`
	DidRespond  func(self, center, response ID, done objc.Block[func()])                 `objc:"-userNotificationCenter:didReceiveNotificationResponse:withCompletionHandler:"`
}

// Table describes the delegate, for objc.Define.
func (d *NotificationDelegate) Table() objc.Table {
	return protocol(UserNotifications, "UNUserNotificationCenterDelegate", d)
}
