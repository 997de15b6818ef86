package hooks

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodbar/nodbar/prefs/home"
)

// resolve makes a word an absolute path, or "" where a variable hides it.
func (in *inspection) resolve(word string) string {
	for name, value := range map[string]string{"HOME": home.User(), "PWD": in.dir, "TMPDIR": os.TempDir()} {
		for _, spelling := range []string{"$" + name, "${" + name + "}"} {
			if value != "" && (word == spelling || strings.HasPrefix(word, spelling+"/")) {
				word = value + word[len(spelling):]
			}
		}
	}
	if path := absolute(word, in.dir); filepath.IsAbs(path) && word != "" && !strings.ContainsAny(word[:1], "$`") {
		return path
	}
	return ""
}

// sweeps judges a recursive action. It may reach into the project and the
// temporary folders; if total, it may not take the whole project.
func (in *inspection) sweeps(verb string, total bool, words ...string) string {
	for _, word := range words {
		path := in.resolve(word)
		if path == "" {
			if _, rest, ok := strings.Cut(word, "/"); ok && word[0] == '$' && strings.Trim(rest, "/*") == "" && !strings.Contains(word, ":?") {
				return fmt.Sprintf("%s %s, which is everything if the variable is empty", verb, word)
			}
			continue
		}
		// A link itself is harmless to delete; "link/" and "link/*" are what it points to.
		follow := strings.HasSuffix(word, "/") || oneOf(filepath.Base(word), ".", "..")
		for oneOf(filepath.Base(path), "*", "**", ".*") {
			path, follow = filepath.Dir(path), true
		}
		if follow {
			path = realPath(path)
		} else {
			path = filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
		}
		below := func(dir string) bool {
			dir = realPath(dir)
			return dir != "/" && home.Within(path, dir) && !home.Within(dir, path)
		}
		switch {
		case home.Within(realPath(home.User()), path):
			return verb + " the whole home folder"
		case home.Within(in.project, path) && (total || !home.Within(path, in.project)):
			return verb + " the whole project"
		case home.Within(path, in.project) && !home.Within(realPath(home.User()), in.project):
		case below(home.User()) || !slices.ContainsFunc([]string{os.TempDir(), "/tmp", "/var/tmp"}, below):
			return fmt.Sprintf("%s %s, outside the project", verb, word)
		}
	}
	return ""
}

// changes judges writing to, moving or deleting files.
func (in *inspection) changes(words ...string) string {
	for _, word := range words {
		path := cmp.Or(in.resolve(word), word)
		if in.protected(path) || in.protected(realPath(path)) {
			return "changes " + word + ", which is protected"
		}
	}
	return ""
}

func (in *inspection) protected(path string) bool {
	path = strings.ToLower(path) // as macOS compares names
	names := strings.Split(path, "/")
	base := names[len(names)-1]
	isDisk := func(prefix string) bool { return strings.HasPrefix(path, "/dev/"+prefix) }
	switch {
	case base == ".env" || strings.HasPrefix(base, ".env.") && !oneOf(filepath.Ext(base), ".example", ".sample", ".template", ".dist"),
		slices.Contains(names, ".git") && base != "index.lock",
		slices.ContainsFunc(names, func(name string) bool { return oneOf(name, projectDir, ".ssh", ".aws", ".gnupg") }),
		slices.ContainsFunc([]string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk"}, isDisk),
		home.Within(path, strings.ToLower(realPath(home.Dir()))):
		return true
	}
	for _, glob := range in.paths {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "**/"), "/**")
		anywhere := !strings.Contains(strings.TrimSuffix(glob, "/"), "/")
		if !anywhere {
			glob = realPath(absolute(glob, in.project))
		}
		for part := path; part != filepath.Dir(part); part = filepath.Dir(part) {
			subject := part
			if anywhere {
				subject = filepath.Base(part)
			}
			if ok, _ := filepath.Match(strings.ToLower(filepath.Clean(glob)), subject); ok {
				return true
			}
		}
	}
	return false
}
