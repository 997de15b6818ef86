package proc

import (
	"sync"
	"sync/atomic"
	"time"
)

// OnExit calls f once, on another goroutine, when the process exits; at once if it is gone already.
// After stop returns, f is not called unless that call had begun. A watch costs no thread.
func OnExit(id ID, f func()) (stop func()) { return onExit(id, f, watch) }

func onExit(id ID, f func(), watch func(pid int, exited func()) (func(), error)) (stop func()) {
	var over atomic.Bool
	exited := func() {
		if over.CompareAndSwap(false, true) {
			go f()
		}
	}
	release, err := watch(id.PID, exited)
	if err != nil {
		release = poll(id, exited)
	}
	// Looking only once the watch is set proves that it is on this process, and not on an heir to its pid.
	if !id.Alive() {
		exited()
		release()
	}
	return func() {
		over.Store(true)
		release()
	}
}

// poll is the last resort, for when the kernel refuses a watch: it is older than Linux 5.3, or out of descriptors.
func poll(id ID, exited func()) (release func()) {
	done := make(chan struct{})
	go func() {
		tick := time.NewTicker(500 * time.Millisecond)
		defer tick.Stop()
		for id.Alive() {
			select {
			case <-done:
				return
			case <-tick.C:
			}
		}
		exited()
	}()
	return sync.OnceFunc(func() { close(done) })
}
