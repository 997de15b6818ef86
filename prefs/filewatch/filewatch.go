// Package filewatch gives a watcher of files whose reader may also add and remove watches.
package filewatch

import "github.com/fsnotify/fsnotify"

// A Watcher is fsnotify's, but for its Errors. fsnotify holds its lock until an error is
// received, as after a watched file is renamed and deleted, which is how editors save.
// A reader that called Add just then would wait for that lock for ever.
type Watcher struct {
	*fsnotify.Watcher
	// Errors says that events may have been lost. Those that come while one is unread are dropped.
	Errors <-chan error
}

// New starts a watcher. Close ends it, and closes its channels.
func New() (*Watcher, error) {
	watcher, err := fsnotify.NewWatcher() //nolint:forbidigo // This is the one place.
	if err != nil {
		return nil, err
	}
	unread := make(chan error, 1)
	go func() {
		defer close(unread)
		for err := range watcher.Errors {
			select {
			case unread <- err:
			default:
			}
		}
	}()
	return &Watcher{watcher, unread}, nil
}
