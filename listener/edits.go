package listener

import (
	"os"
	"path/filepath"
	"time"

	"github.com/nodbar/nodbar/prefs/filewatch"
)

// lookForTarget is how often a link that leads nowhere is tried again.
const lookForTarget = time.Second

// An editWatch notices edits of files in nodbar's folder, also of one that is a link, as into a repository of dotfiles.
type editWatch struct {
	// files has, by path, what to do after an edit.
	files map[string]func()
	// targets has where each link among them leads, or "" while that is missing.
	targets map[string]string
	// retry says when to follow the links again. It is nil unless a target is missing.
	retry <-chan time.Time
}

// follow watches the folder of each link's target. A link that now leads elsewhere counts as edited.
// So does every file the first time, since it may have changed before the watch began.
func (e *editWatch) follow(watcher *filewatch.Watcher) {
	before := e.targets
	e.targets, e.retry = map[string]string{}, nil
	for path, edited := range e.files {
		if _, notLink := os.Readlink(path); notLink == nil {
			target, err := filepath.EvalSymlinks(path)
			if err != nil || watcher.Add(filepath.Dir(target)) != nil {
				target, e.retry = "", time.After(lookForTarget)
			}
			e.targets[path] = target
		}
		if before == nil || e.targets[path] != before[path] {
			edited()
		}
	}
}

// notice takes the name of a file or folder that has changed.
func (e *editWatch) notice(watcher *filewatch.Watcher, name string) {
	for path, edited := range e.files {
		if target := e.targets[path]; name == path || target != "" && (name == target || name == filepath.Dir(target)) {
			e.follow(watcher)
			edited()
		}
	}
}
