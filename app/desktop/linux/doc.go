// Package linux is the Linux desktop: a StatusNotifier tray icon and its menu,
// freedesktop notifications, and what X11 and the session say of the screen.
package linux
