package mac

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
)

// EnterBundle starts this process afresh by its real path, if it was started through a link
// into an app bundle, as a command on the PATH is. macOS finds a process's bundle from the
// path that started it, and without one knows nothing of its notifications or login item.
// Call it before anything is read or written. If it returns, the process goes on as it is.
// It also drops the argument that macOS may add when a downloaded app is first opened.
func EnterBundle() {
	os.Args = withoutSerialNumber(os.Args)
	if started, err := os.Executable(); err == nil {
		if program := linkedProgram(started); program != "" {
			_ = syscall.Exec(program, append([]string{program}, os.Args[1:]...), os.Environ())
		}
	}
}

func withoutSerialNumber(args []string) []string {
	if len(args) == 2 && strings.HasPrefix(args[1], "-psn_") {
		return args[:1]
	}
	return args
}

// linkedProgram returns the bundle's executable that a path leads to, or "" if it is no such link.
func linkedProgram(path string) string {
	if _, err := os.Readlink(path); err != nil {
		return ""
	}
	program, err := filepath.EvalSymlinks(path)
	if err != nil || !strings.HasSuffix(filepath.Dir(program), ".app/Contents/MacOS") {
		return ""
	}
	return program
}

// bundleID is empty outside an app bundle.
func bundleID() string {
	bundle := cocoa.NSBundle.Main()
	if !strings.HasSuffix(cocoa.NSBundle.Path(bundle), ".app") {
		return ""
	}
	return cocoa.NSBundle.Identifier(bundle)
}
