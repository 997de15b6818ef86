package terminal

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

func openTTY(tty string) (int, error) {
	return unix.Open(tty, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}

// checkReadsKeys refuses a tty that collects whole lines. An agent at its prompt takes each key as it comes.
// One that is quitting, or runs headless, does not, and its shell would run the line afterwards.
func checkReadsKeys(tty string) error {
	var mode *unix.Termios
	fd, err := openTTY(tty)
	if err == nil {
		defer unix.Close(fd)
		mode, err = unix.IoctlGetTermios(fd, getTermios)
	}
	if err != nil {
		return fmt.Errorf("the mode of the agent's terminal %s can't be read: %w", tty, err)
	}
	if mode.Lflag&unix.ICANON != 0 {
		return errors.New("the agent is not reading keys: it is quitting, or runs without a prompt")
	}
	return nil
}

// unread reports whether input waits on a tty. It uses select, since macOS cannot poll a device.
func unread(tty string) bool {
	fd, err := openTTY(tty)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	if fd >= unix.FD_SETSIZE {
		return false
	}
	var set unix.FdSet
	set.Set(fd)
	n, err := unix.Select(fd+1, &set, nil, nil, &unix.Timeval{})
	return err == nil && n > 0
}
