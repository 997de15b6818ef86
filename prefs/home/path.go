package home

import (
	"os"
	"strings"
)

// Tilde shortens a path under the user's home, for messages.
func Tilde(path string) string {
	if rest, ok := strings.CutPrefix(path, User()+"/"); ok {
		return "~/" + rest
	}
	return path
}

// Untilde expands a leading tilde that the shell left, as in --home=~/work.
func Untilde(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return User() + path[1:]
	}
	return path
}

// Within reports whether a clean path is dir or below it. It compares text, so
// the paths may be another host's.
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Same reports whether two paths lead to one file that exists, whether through
// links or through a file system that ignores case.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
