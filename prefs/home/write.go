package home

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// tempMark is in the name of every file that is still being written.
const tempMark = ".nodbar-tmp"

// Write replaces a file of nodbar's own, with mode 0600. A reader, or a crash,
// sees the old content or the new, never a part.
func Write(path string, data []byte) error { return replace(path, data, 0o600, true, nil) }

// WriteMode is Write with a given mode. A symbolic link is followed, so that
// it stays a link.
func WriteMode(path string, data []byte, mode fs.FileMode) error {
	return replace(path, data, mode, true, nil)
}

// WriteQuick is Write without waiting for the disk, for files that mean
// nothing after a power cut.
func WriteQuick(path string, data []byte) error { return replace(path, data, 0o600, false, nil) }

// linkTarget follows symbolic links, also to a file that does not exist yet.
func linkTarget(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	target, linkErr := os.Readlink(path)
	dir, dirErr := filepath.EvalSymlinks(filepath.Dir(path))
	switch {
	case linkErr != nil || dirErr != nil:
		return path
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(dir, target)
}

// replace calls check, if there is one, just before the new file takes the old one's place.
func replace(path string, data []byte, mode fs.FileMode, durable bool, check func() error) error {
	path = linkTarget(path)
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("writing %s: %w", Tilde(path), err)
	}
	file, err := os.CreateTemp(dir, "."+filepath.Base(path)+tempMark)
	if err != nil {
		return fmt.Errorf("writing %s: %w", Tilde(path), cause(err))
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Chmod(mode)
	}
	if err == nil && durable {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil && check != nil {
		err = check()
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
		return fmt.Errorf("writing %s: %w", Tilde(path), cause(err))
	}
	return nil
}

// cause drops the temporary file's name from an error.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Remove deletes a file, if it is there.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Sweep removes what killed writers left in a folder more than age ago.
func Sweep(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), tempMark) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) >= age {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// ErrLocked says that another process kept a lock for longer than we would wait.
var ErrLocked = errors.New("another nodbar process holds the lock")

// Lock takes the named lock in nodbar's folder, waiting at most so long: its
// holder may be frozen. The system frees a lock when its process dies.
func Lock(name string, wait time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(Dir(), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(Path(name+".lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(wait); ; time.Sleep(2 * time.Millisecond) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { file.Close() }, nil
		}
		if busy := errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR); !busy {
			file.Close()
			return nil, fmt.Errorf("locking %s: %w", Tilde(file.Name()), err)
		}
		if !time.Now().Before(deadline) {
			file.Close()
			return nil, fmt.Errorf("%s: %w", Tilde(file.Name()), ErrLocked)
		}
	}
}

// Update reads, changes and replaces a file under a lock, so that concurrent
// updates lose nothing. A missing file is read as nil. If change fails, the
// file is left as it is. So it is if an editor, which takes no lock, saves it meanwhile.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	unlock, err := Lock(filepath.Base(path), 10*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	old, err := ReadFile(path)
	if err != nil {
		return err
	}
	data, err := change(old)
	if err != nil {
		return err
	}
	return replace(path, data, 0o600, true, func() error {
		if now, _ := os.ReadFile(path); !bytes.Equal(now, old) {
			return errors.New("it changed while it was being saved, and was left as it is; try again")
		}
		return nil
	})
}
