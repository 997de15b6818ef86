package cocoa

// Each constant is named as in the SDK: a variable's name, or an enumeration's name
// followed by its member's. That is how the tests find the value to compare with.
const (
	NSApplicationActivationPolicyAccessory                = 1
	NSActivityOptionsUserInitiatedAllowingIdleSystemSleep = 0x00EFFFFF
	NSNotificationSuspensionBehaviorDeliverImmediately    = 4
	NSEventTypeKeyDown                                    = 10
	NSEventTypeApplicationDefined                         = 15
	NSEventModifierFlagsCommand                           = 1 << 20
	NSVariableStatusItemLength                            = -1
	NSCellImagePositionImageOnly                          = 1
	NSCellImagePositionImageLeft                          = 2
	NSControlStateValueOff                                = 0
	NSControlStateValueOn                                 = 1
	NSWindowStyleMaskTitled                               = 1 << 0
	NSWindowStyleMaskClosable                             = 1 << 1
	NSWindowStyleMaskResizable                            = 1 << 3
	NSWindowCollectionBehaviorMoveToActiveSpace           = 1 << 1
	NSWindowCollectionBehaviorFullScreenAuxiliary         = 1 << 8
	NSBackingStoreTypeBuffered                            = 2
	NSButtonTypeSwitch                                    = 3
	NSButtonTypeRadio                                     = 4
	NSBezelStylePush                                      = 1
	NSBorderTypeBezel                                     = 2
	NSDownArrowFunctionKey                                = 0xF701

	UNAuthorizationOptionsSound                       = 1 << 1
	UNAuthorizationOptionsAlert                       = 1 << 2
	UNAuthorizationStatusNotDetermined                = 0
	UNAuthorizationStatusDenied                       = 1
	UNAuthorizationStatusAuthorized                   = 2
	UNAlertStyleNone                                  = 0
	UNAlertStyleBanner                                = 1
	UNAlertStyleAlert                                 = 2
	UNShowPreviewsSettingNever                        = 2
	UNNotificationActionOptionsAuthenticationRequired = 1 << 0
	UNNotificationActionOptionsDestructive            = 1 << 1
	UNNotificationActionOptionsForeground             = 1 << 2
	UNNotificationPresentationOptionsSound            = 1 << 1
	UNNotificationPresentationOptionsList             = 1 << 3
	UNNotificationPresentationOptionsBanner           = 1 << 4

	SMAppServiceStatusEnabled          = 1
	SMAppServiceStatusRequiresApproval = 2

	CGEventSourceStateIDCombinedSessionState = 0

	KCoreEventClass    = 'a'<<24 | 'e'<<16 | 'v'<<8 | 't'
	KAEQuitApplication = 'q'<<24 | 'u'<<16 | 'i'<<8 | 't'

	KEventClassKeyboard  = 'k'<<24 | 'e'<<16 | 'y'<<8 | 'b'
	KEventHotKeyPressed  = 5
	EventHotKeyExistsErr = -9878
	CmdKey               = 1 << 8
	ShiftKey             = 1 << 9
	OptionKey            = 1 << 11
	ControlKey           = 1 << 12
)
