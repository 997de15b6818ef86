package proc

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// exits is the one kqueue that serves all watches. A kqueue holds one entry for each pid, so watches of a pid share it.
var exits struct {
	sync.Mutex
	queue   int
	waiting map[int][]*func() // nil until the queue is open
}

// watch asks the kernel to report an exit. release may be called many times.
func watch(pid int, exited func()) (release func(), err error) {
	exits.Lock()
	defer exits.Unlock()
	if exits.waiting == nil {
		if exits.queue, err = unix.Kqueue(); err != nil {
			return nil, err
		}
		unix.CloseOnExec(exits.queue)
		exits.waiting = map[int][]*func(){}
		go reportExits(exits.queue)
	}
	if err := change(pid, unix.EV_ADD|unix.EV_ONESHOT); err != nil {
		return nil, err
	}
	exits.waiting[pid] = append(exits.waiting[pid], &exited)
	return func() {
		exits.Lock()
		defer exits.Unlock()
		exits.waiting[pid] = slices.DeleteFunc(exits.waiting[pid], func(f *func()) bool { return f == &exited })
		if len(exits.waiting[pid]) == 0 {
			delete(exits.waiting, pid)
			_ = change(pid, unix.EV_DELETE) // The entry is gone already if it fired.
		}
	}, nil
}

func change(pid int, flags uint16) error {
	entry := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: flags, Fflags: unix.NOTE_EXIT}
	_, err := unix.Kevent(exits.queue, []unix.Kevent_t{entry}, nil, nil)
	return err
}

func reportExits(queue int) {
	events := make([]unix.Kevent_t, 16)
	for {
		n, err := unix.Kevent(queue, nil, events, nil)
		if err == unix.EINTR {
			continue
		} else if err != nil {
			return // Only a closed queue fails, and nothing closes it.
		}
		exits.Lock()
		for _, event := range events[:n] {
			pid := int(event.Ident)
			for _, exited := range exits.waiting[pid] {
				(*exited)()
			}
			delete(exits.waiting, pid)
		}
		exits.Unlock()
	}
}
