package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"time"

	"github.com/nodbar/nodbar/prefs/home"
)

const (
	fileName    = "hooks.json"
	projectDir  = ".nodbar"
	maxFileSize = 1 << 20
)

// A File is one registry of hooks, which need not exist yet.
type File struct {
	Path string
	// Project is the folder that it belongs to. It is empty for the global file.
	Project string
}

// Global returns the user's own registry, which holds in every folder.
func Global() File { return File{Path: home.Path(fileName)} }

// Project returns the registry of the project around an absolute folder: the
// nearest that exists within its Git repository, or else a new one at the
// repository's root. The home folder's is the global one.
func Project(dir string) File {
	root := projectRoot(dir)
	if files := projectFiles(dir); len(files) > 0 {
		if nearest := files[len(files)-1]; home.Within(nearest.Project, root) || !exists(filepath.Join(root, ".git")) {
			return nearest
		}
	}
	if isGlobal(root) {
		return Global()
	}
	return projectFile(root)
}

func projectFile(dir string) File {
	return File{Path: filepath.Join(dir, projectDir, fileName), Project: dir}
}

// projectRoot does not take a home folder kept in Git for a project.
func projectRoot(dir string) string {
	for root := dir; root != home.User() && root != filepath.Dir(root); root = filepath.Dir(root) {
		if exists(filepath.Join(root, ".git")) && !isShared(root) {
			return root
		}
	}
	return dir
}

// isShared holds for a folder such as /tmp, where Codex's sandbox can leave an empty .git behind.
func isShared(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&os.ModeSticky != 0 && info.Mode()&0o002 != 0
}

// projectFiles lists the registries in and above a folder, outermost first.
func projectFiles(dir string) []File {
	var files []File
	for dir = filepath.Clean(dir); filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if exists(dir+"/"+projectDir+"/"+fileName) && !isGlobal(dir) {
			files = append(files, projectFile(dir))
		}
	}
	slices.Reverse(files)
	return files
}

// isGlobal reports whether a folder's .nodbar is nodbar's own, or would be without NODBAR_HOME.
func isGlobal(dir string) bool {
	own := filepath.Join(dir, projectDir)
	return dir == home.User() || own == home.Dir() || home.Same(dir, home.User()) || home.Same(own, home.Dir())
}

// exists holds for a broken link too.
func exists(path string) bool {
	var stat syscall.Stat_t
	return syscall.Lstat(path, &stat) == nil
}

// readSmall gives nil for a missing file. It refuses pipes and devices, which
// a cloned repository can link to, since reading one might never end.
func readSmall(path string) ([]byte, error) {
	// Plain system calls spare a new process the start of os.File's poller.
	var stat syscall.Stat_t
	err := syscall.Lstat(path, &stat)
	isLink := err == nil && stat.Mode&syscall.S_IFMT == syscall.S_IFLNK
	if isLink {
		err = syscall.Stat(path, &stat)
	}
	switch {
	case errors.Is(err, syscall.ENOENT) && isLink:
		return nil, home.BrokenLink(path)
	case errors.Is(err, syscall.ENOENT):
		return nil, nil
	case err != nil:
		return nil, &fs.PathError{Op: "stat", Path: path, Err: err}
	case stat.Mode&syscall.S_IFMT != syscall.S_IFREG || stat.Size > maxFileSize:
		return nil, fmt.Errorf("%s is not a regular file of at most 1 MiB", home.Tilde(path))
	}
	if fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0); err == nil {
		defer syscall.Close(fd)
		data := make([]byte, stat.Size+1)
		if n, err := syscall.Read(fd, data); err == nil && int64(n) == stat.Size {
			return data[:n], nil
		}
	}
	return os.ReadFile(path) // it changed meanwhile, or this says what is wrong
}

// Contents is a registry as it was when read.
type Contents struct {
	File
	// Registrations are the valid ones. Err says what is wrong with the rest, by file and line.
	Registrations []Registration
	Err           error
	// Trusted is false for a project's file until the user has trusted this very content.
	Trusted bool

	data []byte
}

// Read reads the file. A missing one is empty.
func (f File) Read() Contents {
	c := Contents{File: f}
	if c.data, c.Err = readSmall(f.Path); c.Err != nil {
		return c
	}
	var trustErr error
	c.Trusted, trustErr = f.trusts(c.data)
	c.Registrations, c.Err = decodeRegistry(f.Path, c.data)
	c.Err = cmp.Or(c.Err, trustErr)
	for i := range c.Registrations {
		c.Registrations[i].Project = f.Project
	}
	return c
}

// A Registry is the files that apply in one folder: the global one, then those
// of the projects around it, outermost first.
type Registry []Contents

// Load reads the registries that exist for an absolute folder.
func Load(dir string) Registry { return load("", dir) }

// load reads the registries for both folders. Either may be empty.
func load(origin, dir string) Registry {
	files := append([]File{Global()}, projectFiles(origin)...)
	for _, file := range projectFiles(dir) {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	var registry Registry
	for _, file := range files {
		if contents := file.Read(); contents.data != nil || contents.Err != nil {
			registry = append(registry, contents)
		}
	}
	return registry
}

// Active returns the registrations of the trusted files. One replaces any of
// the same id in a file further out.
func (r Registry) Active() []Registration {
	var active []Registration
	for _, file := range r {
		if file.Trusted && len(r) == 1 {
			return slices.Clip(file.Registrations)
		} else if file.Trusted {
			active = slices.DeleteFunc(active, func(outer Registration) bool { return indexOf(file.Registrations, outer.ID) >= 0 })
			active = append(active, file.Registrations...)
		}
	}
	return active
}

// Add stores a registration, and returns it with an id if it had none.
// Adding the same one again changes nothing.
func (f File) Add(r Registration) (Registration, error) {
	r.Project = ""
	if r.ID == "" {
		r.ID = r.defaultID()
	}
	return r, f.edit(true, func(all []Registration) ([]Registration, error) { return f.add(all, r) })
}

func (f File) add(all []Registration, r Registration) ([]Registration, error) {
	if err := r.wellFormed(); err != nil {
		return all, err
	}
	switch i := indexOf(all, r.ID); {
	case i < 0:
		return append(all, r), nil
	case reflect.DeepEqual(all[i], r):
		return all, nil
	}
	return all, fmt.Errorf("%s already has a different hook %q; change it with set, or choose another id", home.Tilde(f.Path), r.ID)
}

// Remove deletes the registration of that id.
func (f File) Remove(id string) error {
	return f.edit(true, func(all []Registration) ([]Registration, error) {
		i := indexOf(all, id)
		if i < 0 {
			return nil, f.missing(id)
		}
		return slices.Delete(all, i, i+1), nil
	})
}

// Set changes the registration of that id. If change fails, nothing is stored.
func (f File) Set(id string, change func(*Registration) error) error {
	return f.edit(true, func(all []Registration) ([]Registration, error) {
		i := indexOf(all, id)
		if i < 0 {
			return nil, f.missing(id)
		}
		if err := change(&all[i]); err != nil {
			return nil, err
		}
		all[i].ID = id
		return all, all[i].wellFormed()
	})
}

func (f File) missing(id string) error {
	return fmt.Errorf("%s has no hook %q", home.Tilde(f.Path), id)
}

// edit changes the file under a lock. With keepTrust, a file that was new or
// trusted is still trusted afterwards. An untrusted one never becomes trusted.
func (f File) edit(keepTrust bool, change func([]Registration) ([]Registration, error)) error {
	if _, err := readSmall(f.Path); err != nil {
		return err
	}
	// This lock covers the file and its trust together.
	unlock, err := home.Lock("hooks-edit", time.Minute)
	if err != nil {
		return err
	}
	defer unlock()
	var vouched []byte
	err = home.Update(f.Path, func(old []byte) ([]byte, error) {
		all, err := decodeRegistry(f.Path, old)
		if err != nil && !errors.Is(err, ErrEmptied) {
			return nil, fmt.Errorf("%w; the file was left as it is", err)
		}
		trusted, err := f.trusts(old)
		if err != nil && !errors.Is(err, ErrEmptied) {
			return nil, err
		}
		if all, err = change(all); err != nil {
			return nil, err
		}
		data, err := encodeRegistry(all)
		if err == nil && trusted && keepTrust {
			// Both are trusted for now, so that no hook is skipped while the file is replaced.
			vouched, err = data, f.trust(old, data)
		}
		return data, err
	})
	if err != nil || vouched == nil {
		return err
	}
	return f.trust(vouched)
}
