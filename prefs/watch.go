package prefs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/nodbar/nodbar/prefs/filewatch"
)

const (
	// pollEvery is for as long as there is nothing to watch.
	pollEvery = 2 * time.Second
	// settleTime lets an editor that writes in place finish before we read.
	settleTime = 40 * time.Millisecond
)

// Watch returns at once. From a goroutine of its own, until ctx ends, it calls
// changed with the current preferences and then after each change. While the
// file is damaged it gives the last good preferences with the error.
func (s *Store) Watch(ctx context.Context, changed func(Prefs, error)) {
	go s.watch(ctx, changed)
}

// Recheck has Watch look now. On macOS a change reaches the file only some seconds after it is made.
func (s *Store) Recheck() {
	select {
	case s.recheck <- struct{}{}:
	default:
	}
}

func (s *Store) watch(ctx context.Context, changed func(Prefs, error)) {
	var watcher *filewatch.Watcher
	var events <-chan fsnotify.Event
	var overflows <-chan error
	if w, err := filewatch.New(); err == nil {
		defer w.Close()
		watcher, events, overflows = w, w.Events, w.Errors
	}
	last, lastReport := Default(), ""
	due := time.NewTimer(0)
	defer due.Stop()
	var names [2]string
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			if event.Name == names[0] || event.Name == names[1] || event.Has(fsnotify.Remove|fsnotify.Rename) {
				due.Reset(settleTime)
			}
		case <-overflows: //nolint:errcheck // Whatever went wrong, the file is read again.
			due.Reset(settleTime)
		case <-s.recheck:
			due.Reset(0)
		case <-due.C:
			var watching bool
			names, watching = s.follow(watcher)
			if !watching {
				due.Reset(pollEvery)
			}
			p, err := s.loadOr(last)
			if report := fmt.Sprint(err); report != lastReport || !reflect.DeepEqual(p, last) {
				last, lastReport = p, report
				changed(p, err)
			}
		}
	}
}

// follow watches the folder of the file and of its target, if it is a link.
// In a crowded folder it watches the file itself, anew after each write replaces it.
func (s *Store) follow(watcher *filewatch.Watcher) (names [2]string, ok bool) {
	if watcher == nil {
		return names, false
	}
	if s.crowded {
		for _, name := range watcher.WatchList() {
			_ = watcher.Remove(name) // It may have gone with its file.
		}
		target, err := filepath.EvalSymlinks(s.path)
		return [2]string{target}, err == nil && watcher.Add(target) == nil
	}
	_ = os.MkdirAll(filepath.Dir(s.path), 0o700) // A failure shows below.
	dir, err := filepath.EvalSymlinks(filepath.Dir(s.path))
	if err != nil {
		return names, false
	}
	names[0] = filepath.Join(dir, filepath.Base(s.path))
	if names[1], err = filepath.EvalSymlinks(s.path); err != nil {
		names[1] = names[0]
		if _, err := os.Readlink(s.path); err == nil {
			return names, false // The link's target may come back.
		}
	}
	return names, watcher.Add(dir) == nil && watcher.Add(filepath.Dir(names[1])) == nil
}
