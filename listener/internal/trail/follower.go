// Package trail follows the files in which agents tell what their hooks do not.
// It watches each file itself, never its folder: under kqueue that would take a
// descriptor for every transcript in it.
package trail

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/prefs/filewatch"
)

// A file that does not exist yet is looked for at doubling waits, from
// firstRetry to lastRetry, after each of its session's events. Then it is left alone.
const (
	firstRetry = 25 * time.Millisecond
	lastRetry  = 3200 * time.Millisecond
)

// Follower reads files as they change, on a goroutine of its own.
type Follower struct {
	each   func(session string, event model.Event, tick time.Duration)
	failed func(error)
	wake   chan struct{}
	done   chan struct{}

	mutex  sync.Mutex
	orders map[string]order // by session
	nudged map[string]bool

	watcher  *filewatch.Watcher
	sessions map[string][]*reader
	files    map[string]*file
	// missing has the files that are still being looked for.
	missing map[string]*file
}

type order struct {
	trails []model.Trail
	since  time.Duration
}

type file struct {
	readers []*reader
	watched bool
	wait    time.Duration
	retry   time.Time
}

// NewFollower calls each with every event that it reads, and failed when a file can't be watched.
func NewFollower(each func(session string, event model.Event, tick time.Duration), failed func(error)) *Follower {
	f := &Follower{
		each: each, failed: failed, wake: make(chan struct{}, 1), done: make(chan struct{}),
		orders: map[string]order{}, nudged: map[string]bool{},
		sessions: map[string][]*reader{}, files: map[string]*file{}, missing: map[string]*file{},
	}
	go f.run()
	return f
}

// Close ends the following.
func (f *Follower) Close() { close(f.done) }

// Follow replaces a session's trails. since is the tick of its last hook. It never blocks.
func (f *Follower) Follow(session string, trails []model.Trail, since time.Duration) {
	f.tell(func() { f.orders[session] = order{trails, since} })
}

// Nudge says that a session is active, so that a file of its that was missing may now exist.
func (f *Follower) Nudge(session string) { f.tell(func() { f.nudged[session] = true }) }

func (f *Follower) tell(change func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	change()
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *Follower) run() {
	var err error
	if f.watcher, err = filewatch.New(); err != nil {
		f.failed(fmt.Errorf("watching agents' files: %w", err))
		return
	}
	defer f.watcher.Close()
	// One timer serves all missing files, so that an event costs the same however many there are.
	var retry <-chan time.Time
	for {
		select {
		case <-f.wake:
			f.takeOrders()
		case event := <-f.watcher.Events:
			f.changed(event)
		case <-f.watcher.Errors: //nolint:errcheck // Whichever events were lost, every file is read again.
			for _, file := range f.files {
				f.read(file)
			}
		case <-retry:
			retry = nil
			f.lookForMissing()
		case <-f.done:
			return
		}
		if retry == nil && len(f.missing) > 0 {
			retry = time.After(firstRetry)
		}
	}
}

func (f *Follower) takeOrders() {
	f.mutex.Lock()
	orders, nudged := maps.Clone(f.orders), slices.Collect(maps.Keys(f.nudged))
	clear(f.orders)
	clear(f.nudged)
	f.mutex.Unlock()
	for session, order := range orders {
		f.replace(session, order)
	}
	for _, session := range nudged {
		for _, reader := range f.sessions[session] {
			if file := f.files[reader.Path]; !file.watched {
				f.lookFor(reader.Path, file)
			}
		}
	}
}

// replace keeps a session's place in each file that it still follows.
func (f *Follower) replace(session string, order order) {
	old := f.sessions[session]
	delete(f.sessions, session)
	for _, trail := range order.trails {
		trail.Path = filepath.Clean(trail.Path)
		if !filepath.IsAbs(trail.Path) {
			continue
		}
		r := &reader{Trail: trail, session: session, since: order.since}
		if i := slices.IndexFunc(old, func(o *reader) bool { return o.Path == trail.Path }); i >= 0 && !trail.Whole {
			*r = *old[i] // with its Read, which may remember earlier lines
		}
		f.sessions[session] = append(f.sessions[session], r)
		if f.files[r.Path] == nil {
			f.files[r.Path] = &file{}
		}
		file := f.files[r.Path]
		file.readers = append(file.readers, r)
		if file.watched {
			f.readOne(r)
		} else {
			f.lookFor(r.Path, file)
		}
	}
	for _, r := range old {
		file := f.files[r.Path]
		file.readers = slices.DeleteFunc(file.readers, func(other *reader) bool { return other == r })
		if len(file.readers) == 0 {
			_ = f.watcher.Remove(r.Path) // fails only if it was never watched
			delete(f.files, r.Path)
			delete(f.missing, r.Path)
		}
	}
}

func (f *Follower) changed(event fsnotify.Event) {
	file := f.files[event.Name]
	switch {
	case file == nil:
	case event.Op == fsnotify.Write:
		f.read(file)
	default: // it may have been replaced
		_ = f.watcher.Remove(event.Name)
		file.watched = false
		f.lookFor(event.Name, file)
	}
}

func (f *Follower) lookFor(path string, file *file) {
	file.wait = firstRetry
	f.try(path, file)
}

func (f *Follower) lookForMissing() {
	now := time.Now()
	for path, file := range f.missing {
		if !file.retry.After(now) {
			file.wait *= 2
			f.try(path, file)
		}
	}
}

func (f *Follower) try(path string, file *file) {
	if f.attach(path, file) || file.wait > lastRetry {
		delete(f.missing, path)
	} else {
		file.retry, f.missing[path] = time.Now().Add(file.wait), file
	}
}

// attach reads a file only once it is watched, so that no change falls between the two.
func (f *Follower) attach(path string, file *file) bool {
	if !regular(path) {
		return false
	}
	if err := f.watcher.Add(path); err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			f.failed(fmt.Errorf("watching an agent's file: %w", err))
		}
		return false
	}
	file.watched = true
	f.read(file)
	return true
}

func (f *Follower) read(file *file) {
	for _, reader := range file.readers {
		f.readOne(reader)
	}
}

func (f *Follower) readOne(r *reader) {
	r.read(func(event model.Event, tick time.Duration) { f.each(r.session, event, tick) })
}
