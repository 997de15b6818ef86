package mac

import (
	"errors"
	"fmt"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// LoginStatus is what the system says of nodbar.app as a login item.
type LoginStatus int

// The states of the login item.
const (
	// LoginUnavailable means no app bundle, or a system before macOS 13.
	LoginUnavailable LoginStatus = iota
	LoginOff
	LoginOn
	// LoginNeedsApproval means that it is registered, but turned off in System Settings.
	LoginNeedsApproval
)

// LoginItemStatus asks SMAppService. It needs no run loop, and works on any thread.
func LoginItemStatus() (status LoginStatus, err error) {
	err = withLoginItem(func(service objc.ID) error {
		status = loginStatus(service)
		return nil
	})
	return status, err
}

// SetLoginItem makes the app open at login, or not. Asking for what is so already is no error.
func SetLoginItem(on bool) error {
	return withLoginItem(func(service objc.ID) error {
		status := loginStatus(service)
		if status == LoginUnavailable {
			return errors.New("a login item needs nodbar.app and macOS 13 or later")
		}
		if on && status == LoginOn || !on && status == LoginOff {
			return nil
		}
		change := cocoa.SMAppService.Unregister
		if on {
			change = cocoa.SMAppService.Register
		}
		var failure objc.ID
		if !change(service, &failure) {
			return fmt.Errorf("macOS refused: %s", cocoa.NSError.Description(failure))
		}
		return nil
	})
}

// withLoginItem passes zero where there can be none.
func withLoginItem(use func(service objc.ID) error) error {
	err := cocoa.Load(cocoa.ServiceManagement)
	if err != nil {
		return err
	}
	objc.Pool(func() {
		var service objc.ID
		if bundleID() != "" {
			service = cocoa.SMAppService.MainApp()
		}
		err = use(service)
	})
	return err
}

func loginStatus(service objc.ID) LoginStatus {
	if service == 0 {
		return LoginUnavailable
	}
	switch cocoa.SMAppService.Status(service) {
	case cocoa.SMAppServiceStatusEnabled:
		return LoginOn
	case cocoa.SMAppServiceStatusRequiresApproval:
		return LoginNeedsApproval
	}
	// An app that was never registered is "not found".
	return LoginOff
}
