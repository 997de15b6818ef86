// Package home knows where nodbar keeps its files, and has the one way to
// write them: atomically, under a lock where several processes may write.
package home

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// Variable moves the socket, the lock and all state together.
const Variable = "NODBAR_HOME"

// maxSocketPath is macOS's limit, the lower of the two systems'.
const maxSocketPath = 103

// Dir is nodbar's folder: NODBAR_HOME, or else ~/.nodbar.
func Dir() string {
	if dir := os.Getenv(Variable); dir != "" {
		if abs, err := filepath.Abs(dir); err == nil {
			return abs
		}
		return dir
	}
	return filepath.Join(User(), ".nodbar")
}

// User is the user's home folder. With no HOME it is the root folder, where
// writes fail with a clear path, rather than the current one.
func User() string {
	if dir := os.Getenv("HOME"); dir != "" {
		return dir
	}
	return "/"
}

// Check fails where nothing says where nodbar's folder is.
func Check() error {
	if os.Getenv("HOME") == "" && os.Getenv(Variable) == "" {
		return fmt.Errorf("neither HOME nor %s is set, so nodbar's folder is unknown", Variable)
	}
	return nil
}

// Path names a file in nodbar's folder.
func Path(names ...string) string {
	return filepath.Join(append([]string{Dir()}, names...)...)
}

// HookBinary is the stable path that installed hook commands call.
func HookBinary() string { return Path("bin", "nodbar-hook") }

// Socket is the listener's address. A path too long for a socket falls back to
// a short folder under /tmp, which is refused unless it is this user's alone.
func Socket() (string, error) {
	path := Path("hooks.sock")
	if len(path) <= maxSocketPath {
		return path, nil
	}
	// Not TMPDIR: the app and the hooks must agree, and their environments differ.
	dir := "/tmp/nodbar-" + strconv.Itoa(os.Getuid())
	if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
		return "", fmt.Errorf("making a short folder for the socket: %w", err)
	}
	if err := checkPrivate(dir); err != nil {
		return "", err
	}
	sum := fnv.New64a()
	sum.Write([]byte(path))
	return filepath.Join(dir, strconv.FormatUint(sum.Sum64(), 16)+".sock"), nil
}

func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() || info.Mode().Perm() != 0o700 {
		return fmt.Errorf("%s is not a folder that only you can open; remove it, or set %s to a shorter path", dir, Variable)
	}
	return nil
}

// Prepare makes nodbar's folder, and closes it to other users.
func Prepare() error {
	if err := os.MkdirAll(Dir(), 0o700); err != nil {
		return err
	}
	return os.Chmod(Dir(), 0o700)
}
