package cocoa

// AnyInputEvent is kCGAnyInputEventType. It is a macro, so the SDK's metadata does not have it.
const AnyInputEvent = 0xFFFFFFFF

// ImageVisible is NSMenuItemImageVisibilityVisible, which is newer than the SDK's metadata.
const ImageVisible = 1

// KeyCodes gives the virtual key code of each key that a shortcut may use.
// A code is a place on the keyboard, named here as on a US layout.
func KeyCodes() map[string]uint32 {
	return map[string]uint32{
		"a": 0, "b": 11, "c": 8, "d": 2, "e": 14, "f": 3, "g": 5, "h": 4, "i": 34,
		"j": 38, "k": 40, "l": 37, "m": 46, "n": 45, "o": 31, "p": 35, "q": 12, "r": 15,
		"s": 1, "t": 17, "u": 32, "v": 9, "w": 13, "x": 7, "y": 16, "z": 6, "0": 29,
		"1": 18, "2": 19, "3": 20, "4": 21, "5": 23, "6": 22, "7": 26, "8": 28, "9": 25,
		"space": 49, "return": 36, "tab": 48, "f1": 122, "f2": 120, "f3": 99, "f4": 118, "f5": 96, "f6": 97,
		"f7": 98, "f8": 100, "f9": 101, "f10": 109, "f11": 103, "f12": 111,
	}
}
