package home

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALongHomeGetsAShortSocketOfItsOwn(t *testing.T) {
	sockets := map[string]bool{}
	for _, dir := range []string{"/short", "/" + strings.Repeat("a", 200), "/" + strings.Repeat("b", 200)} {
		t.Setenv(Variable, dir)
		path, err := Socket()
		must(t, err)
		if sockets[path] = true; len(path) > maxSocketPath {
			t.Errorf("%s is too long", path)
		}
	}
	if len(sockets) != 3 || !sockets["/short/hooks.sock"] {
		t.Errorf("got %v", sockets)
	}
}

func TestTheSocketsFolderMustBePrivate(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o700))
	must(t, checkPrivate(dir))
	must(t, os.Symlink(dir, dir+"/link"))
	if checkPrivate(dir+"/link") == nil {
		t.Error("a link was taken")
	}
	if must(t, os.Chmod(dir, 0o755)); checkPrivate(dir) == nil {
		t.Error("an open folder was taken")
	}
}

func TestWriteKeepsALink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.WriteFile(target, []byte("old"), 0o644))
	must(t, os.Symlink(target, link))
	must(t, Write(link, []byte("new")))
	data, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	entries, _ := os.ReadDir(dir)
	if _, err := os.Readlink(link); err != nil || string(data) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("link: %v, content: %q, mode: %v, files: %d", err, data, info.Mode(), len(entries))
	}
}

func TestABrokenLinkIsReportedAndNotWrittenThrough(t *testing.T) {
	t.Setenv(Variable, t.TempDir())
	folder, link := filepath.Join(t.TempDir(), "dotfiles"), Path("hosts.json")
	must(t, os.Symlink(filepath.Join(folder, "mine.json"), link))
	var file struct{ Versioned }
	for _, err := range []error{ReadJSON(link, 1, &file), UpdateJSON(link, 1, &file, func() error { return nil })} {
		if err == nil || !strings.Contains(err.Error(), "hosts.json is a broken link") || !strings.Contains(err.Error(), "dotfiles/mine.json") {
			t.Errorf("got %v", err)
		}
	}
	if _, err := os.Stat(folder); err == nil {
		t.Error("the target's folder was made")
	}
}

func TestUpdatesLoseNothing(t *testing.T) {
	t.Setenv(Variable, t.TempDir())
	var updates sync.WaitGroup
	for range 20 {
		updates.Go(func() {
			if err := Update(Path("count"), func(old []byte) ([]byte, error) { return append(old, 'x'), nil }); err != nil {
				t.Error(err)
			}
		})
	}
	updates.Wait()
	failure := errors.New("failure")
	err := Update(Path("count"), func([]byte) ([]byte, error) { return nil, failure })
	if data, _ := os.ReadFile(Path("count")); len(data) != 20 || !errors.Is(err, failure) {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestALockIsWaitedForOnlySoLong(t *testing.T) {
	t.Setenv(Variable, t.TempDir())
	unlock, err := Lock("a", 0)
	must(t, err)
	defer unlock()
	if _, err := Lock("a", time.Millisecond); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
}

func TestWriteKeepsABrokenLink(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink("target", dir+"/link"))
	must(t, Write(dir+"/link", []byte("new")))
	if data, _ := os.ReadFile(dir + "/target"); string(data) != "new" {
		t.Errorf("the target holds %q", data)
	}
}

func TestUpdateKeepsWhatAnEditorSavesMeanwhile(t *testing.T) {
	t.Setenv(Variable, t.TempDir())
	err := Update(Path("file"), func([]byte) ([]byte, error) {
		return []byte("ours"), os.WriteFile(Path("file"), []byte("theirs"), 0o600)
	})
	if data, _ := os.ReadFile(Path("file")); string(data) != "theirs" || err == nil {
		t.Errorf("got %q, %v", data, err)
	}
}
