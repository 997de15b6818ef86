package desktop

import "time"

// Screen is where the user's attention is, as far as the desktop can tell.
type Screen struct {
	// Known is false with no desktop, or one that does not tell.
	Known  bool
	Locked bool
	// Idle is the time since the last key press or pointer move.
	Idle time.Duration
	// FrontPID is the process of the app or window in front; 0 if unknown.
	FrontPID int
	// FrontBundle is that app's bundle identifier, on macOS.
	FrontBundle string
	// FrontWindow is the active window, on X11.
	FrontWindow uint32
}
