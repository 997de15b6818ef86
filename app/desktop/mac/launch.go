package mac

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
	"github.com/nodbar/nodbar/prefs/home"
)

// maxLog is the size above which the log starts afresh at the next launch.
const maxLog = 1 << 20

// discarded reports whether standard error goes nowhere, as when Finder or a login starts the app.
func discarded() bool {
	stderr, errA := os.Stderr.Stat()
	null, errB := os.Stat(os.DevNull)
	return errA == nil && errB == nil && os.SameFile(stderr, null)
}

// keepErrors sends standard error to a file, or a crash would leave no trace. It is the
// descriptor that moves, since an Objective-C exception is reported there too.
func keepErrors() error {
	if err := home.Prepare(); err != nil {
		return err
	}
	path, flags := home.Path("app.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		flags |= os.O_TRUNC
	}
	log, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	return unix.Dup2(int(log.Fd()), unix.Stderr)
}

// ShowFailure tells why the app can't run, if no terminal will, and waits until the user has read it.
// Call it on the main thread. After Run it does nothing, so that it never holds up a logout.
func (d *Desktop) ShowFailure(text string) {
	if !d.unheard || d.app != 0 {
		return
	}
	objc.Pool(func() {
		app := cocoa.NSApplication.Shared()
		cocoa.NSApplication.SetPolicy(app, cocoa.NSApplicationActivationPolicyAccessory)
		cocoa.NSApplication.Activate(app, true)
		alert := cocoa.NSAlert.New()
		cocoa.NSAlert.SetTitle(alert, "nodbar could not start")
		cocoa.NSAlert.SetText(alert, text)
		cocoa.NSAlert.Run(alert)
	})
}
