package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/prefs/home"
)

// A Keeper puts back setup's own files, the record and the hook program, when nodbar's
// folder is deleted under a running app. It never changes an agent's config.
type Keeper struct {
	known []connection // as they were last recorded
}

// NewKeeper knows the connections that are recorded now.
func NewKeeper() *Keeper {
	if r, err := loadRecord(); err == nil {
		return &Keeper{r.Connections}
	}
	return &Keeper{} // Mend reports a damaged record.
}

// Mend also lists the files in which a change may break a connection.
func (k *Keeper) Mend() (watched []string, err error) {
	watched = []string{recordPath(), home.HookBinary()}
	// Taking the lock also waits for a setup that is half done.
	unlock, err := lock()
	if err != nil {
		return watched, err
	}
	defer unlock()
	if gone(recordPath()) {
		err = k.restore()
	}
	r, damaged := loadRecord()
	if damaged != nil {
		return watched, damaged
	}
	if !gone(recordPath()) { // It may have been deleted again meanwhile.
		k.known = r.Connections
	}
	// An update that was under way when the folder went has saved the record again, but not the program.
	if len(r.Connections) > 0 && gone(filepath.Dir(home.HookBinary())) {
		err = errors.Join(err, installHook())
	}
	for _, c := range r.Connections {
		for _, f := range c.Files {
			watched = append(watched, filepath.Join(c.Home, f.Path))
		}
		if agent, err := agents.Find(c.Agent); err == nil {
			p := newPlan(agent, c)
			p.vendorFindings()
			watched = append(watched, p.consulted...)
		}
	}
	return watched, err
}

// restore also serves hooks that came with the user's dotfiles, or that outlived the folder while the app was down.
func (k *Keeper) restore() error {
	// The user may have disconnected an agent just before the deletion.
	if k.known = slices.DeleteFunc(k.known, hooksRemoved); len(k.known) > 0 {
		return errors.Join((&record{Connections: k.known}).save(), installHook())
	}
	if slices.ContainsFunc(agents.All(), hasUnrecordedHooks) {
		return installHook()
	}
	return nil
}

func hooksRemoved(c connection) bool {
	agent, err := agents.Find(c.Agent)
	if err != nil {
		return false
	}
	removed, err := newPlan(agent, c).removals()
	return err == nil && removed.all
}

func gone(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
