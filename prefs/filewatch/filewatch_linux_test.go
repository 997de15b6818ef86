package filewatch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAWatchCanBeAddedWhileAnErrorIsUnread(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "file")
	must(os.WriteFile(path, nil, 0o600))
	watcher, err := New()
	must(err)
	must(watcher.Add(path))

	// The first event is not read yet, so the watcher learns of the move only once the file is gone.
	must(errors.Join(os.Chmod(path, 0o400), os.Rename(path, path+"~"), os.Remove(path+"~"), os.WriteFile(path, nil, 0o600)))
	<-watcher.Events
	added := make(chan error)
	go func() {
		for len(watcher.WatchList()) > 0 {
			time.Sleep(time.Millisecond)
		}
		added <- watcher.Add(path)
	}()
	select {
	case err := <-added:
		must(err)
	case <-time.After(30 * time.Second):
		t.Fatal("the watcher is stuck")
	}
	if <-watcher.Errors == nil {
		t.Error("no error says that events may have been lost")
	}
	must(watcher.Close())
	if _, open := <-watcher.Errors; open {
		t.Error("the errors are still open")
	}
}
