package mac

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// keyCombination is in Carbon's terms. The zero value is no shortcut.
type keyCombination struct{ key, modifiers uint32 }

func parseShortcut(keys string) (keyCombination, error) {
	if keys == "" {
		return keyCombination{}, nil
	}
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(keys, " ", "")), "+")
	key, ok := cocoa.KeyCodes()[parts[len(parts)-1]]
	if !ok {
		return keyCombination{}, errors.New("it must end in a letter, a digit, f1 to f12, space, tab or return")
	}
	combination := keyCombination{key: key}
	for _, name := range parts[:len(parts)-1] {
		switch name {
		case "cmd", "command":
			combination.modifiers |= cocoa.CmdKey
		case "ctrl", "control":
			combination.modifiers |= cocoa.ControlKey
		case "opt", "option", "alt":
			combination.modifiers |= cocoa.OptionKey
		case "shift":
			combination.modifiers |= cocoa.ShiftKey
		default:
			return keyCombination{}, fmt.Errorf("%q is not cmd, ctrl, opt or shift", name)
		}
	}
	if combination.modifiers&(cocoa.CmdKey|cocoa.ControlKey) == 0 {
		return keyCombination{}, errors.New("it needs cmd or ctrl, or it would take a key that types text")
	}
	return combination, nil
}

// shortcut is the global key that opens the menu.
type shortcut struct {
	desktop    *Desktop
	keys       keyCombination
	registered objc.Pointer
}

func newShortcut(d *Desktop) *shortcut {
	// The menu opens from the queue, so that Carbon's handler has returned by then.
	pressed := objc.NewCallback(func(_, _, _ objc.Pointer) int32 { d.main.post(d.status.pop); return 0 })
	cocoa.HotKeys.Install(cocoa.HotKeys.Target(), pressed, 1,
		&cocoa.EventType{Class: cocoa.KEventClassKeyboard, Kind: cocoa.KEventHotKeyPressed}, 0, nil)
	return &shortcut{desktop: d}
}

func (s *shortcut) set(keys keyCombination) error {
	s.release()
	err := s.register(keys)
	if err == nil {
		s.keys = keys
	}
	if s.desktop.status.menu.open {
		s.release()
	} else {
		s.restore()
	}
	return err
}

func (s *shortcut) register(keys keyCombination) error {
	if keys == (keyCombination{}) {
		return nil
	}
	id := cocoa.HotKeyID{Signature: 'n'<<24 | 'o'<<16 | 'd'<<8 | 'b', ID: 1}
	switch status := cocoa.HotKeys.Register(keys.key, keys.modifiers, id, cocoa.HotKeys.Target(), 0, &s.registered); status {
	case 0:
		return nil
	case cocoa.EventHotKeyExistsErr:
		return errors.New("another app has these keys")
	default:
		return fmt.Errorf("macOS refused it (error %d)", status)
	}
}

func (s *shortcut) release() {
	if s.registered != 0 {
		cocoa.HotKeys.Unregister(s.registered)
		s.registered = 0
	}
}

// restore takes the keys again after release. If another app took them meanwhile, the next closing of the menu tries again.
func (s *shortcut) restore() {
	if s.registered == 0 {
		_ = s.register(s.keys)
	}
}
