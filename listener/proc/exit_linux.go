package proc

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// watch waits for a pidfd in the runtime's own poller. release may be called many times.
func watch(pid int, exited func()) (release func(), err error) {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "pidfd")
	raw, rawErr := file.SyscallConn()
	// Setting a deadline fails for a file that the poller did not take.
	if err := errors.Join(err, rawErr, file.SetDeadline(time.Time{})); err != nil {
		file.Close()
		return nil, err
	}
	go func() {
		defer file.Close()
		if raw.Read(readable) == nil {
			exited()
		}
	}()
	return func() { file.Close() }, nil
}

func readable(fd uintptr) bool {
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
