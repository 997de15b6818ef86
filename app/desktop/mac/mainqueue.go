package mac

import (
	"errors"
	"sync"
	"time"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// mainQueue runs funcs on the main thread, in order. It uses the run loop and not
// the main dispatch queue, which stands still while one of its jobs holds a menu open.
type mainQueue struct {
	target  objc.ID
	modes   objc.ID
	stopped chan struct{}

	mu   sync.Mutex
	jobs []func()
}

func newMainQueue() *mainQueue {
	q := &mainQueue{stopped: make(chan struct{})}
	q.target = newDelegate(onAction(func(objc.ID) { q.drain() }))
	q.modes = objc.Retain(cocoa.Array(cocoa.Foundation.DefaultRunLoopMode(),
		cocoa.AppKit.EventTrackingRunLoopMode(), cocoa.AppKit.ModalPanelRunLoopMode()))
	return q
}

// post returns at once. After stop it does nothing.
func (q *mainQueue) post(job func()) {
	if q.isStopped() {
		return
	}
	q.mu.Lock()
	q.jobs = append(q.jobs, job)
	q.mu.Unlock()
	q.wake()
}

func (q *mainQueue) wake() {
	objc.Pool(func() { cocoa.NSObject.PerformOnMainThread(q.target, act, 0, false, q.modes) })
}

func (q *mainQueue) after(delay time.Duration, job func()) {
	time.AfterFunc(delay, func() { q.post(job) })
}

// call waits for the job's result.
func (q *mainQueue) call(job func() error) error {
	if objc.OnMainThread() && !q.isStopped() {
		return job()
	}
	result := make(chan error, 1)
	q.post(func() { result <- job() })
	select {
	case err := <-result:
		return err
	case <-q.stopped:
		return errors.New("the app has quit")
	}
}

// drain takes one job at a time, because a job that opens the menu re-enters it.
func (q *mainQueue) drain() {
	for !q.isStopped() {
		q.mu.Lock()
		if len(q.jobs) == 0 {
			q.mu.Unlock()
			return
		}
		job := q.jobs[0]
		q.jobs[0], q.jobs = nil, q.jobs[1:]
		more := len(q.jobs) > 0
		q.mu.Unlock()
		// The run loop may have taken their wake-ups together with this job's, which may not return for long.
		if more {
			q.wake()
		}
		objc.Pool(job)
	}
}

func (q *mainQueue) stop() { close(q.stopped) }

func (q *mainQueue) isStopped() bool {
	select {
	case <-q.stopped:
		return true
	default:
		return false
	}
}
