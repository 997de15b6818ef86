package cli

import (
	"fmt"
)

// withHint adds what to do next to an error. Errors of other packages can
// carry one by having a method Hint() string.
func withHint(err error, format string, args ...any) error {
	return hinted{err, fmt.Sprintf(format, args...)}
}

type hinted struct {
	error
	hint string
}

func (h hinted) Hint() string  { return h.hint }
func (h hinted) Unwrap() error { return h.error }

// wrongCall is an error in how a command was called.
type wrongCall struct{ error }

func (w wrongCall) Unwrap() error { return w.error }

// failedWith is an error with an exit status of its own.
type failedWith struct {
	error
	status int
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }
