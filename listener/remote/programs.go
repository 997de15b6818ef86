package remote

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Programs is a build of nodbar for some system. Hook may be missing.
type Programs struct{ App, Hook []byte }

// ErrNoBuild says that this machine has no build for a host.
var ErrNoBuild = errors.New("there is no build of nodbar here")

// ProgramsFor finds a build for a host: this one if it runs there, or else a tarball that was shipped with it.
func ProgramsFor(host Survey) (Programs, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return Programs{}, fmt.Errorf("finding nodbar's own program: %w", err)
	}
	// A Mac app's program is signed together with its bundle, and does not run without it.
	inBundle := filepath.Base(filepath.Dir(self)) == "MacOS"
	if host.OS == runtime.GOOS && host.Arch == runtime.GOARCH && !inBundle {
		return ReadPrograms(self)
	}
	shipped, _ := os.ReadDir(filepath.Join(self, "../../Resources"))
	for _, file := range shipped {
		if file.Name() == "nodbar-"+host.OS+"-"+host.Arch+".tar.gz" {
			return ReadPrograms(filepath.Join(self, "../../Resources", file.Name()))
		}
	}
	return Programs{}, fmt.Errorf("%w for %s/%s", ErrNoBuild, host.OS, host.Arch)
}

// ReadPrograms reads a release's tarball, a folder that holds nodbar, or nodbar itself.
func ReadPrograms(path string) (programs Programs, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "nodbar")
	}
	file, err := os.Open(path)
	if err != nil {
		return Programs{}, err
	}
	defer file.Close()
	if unzipped, err := gzip.NewReader(file); err == nil {
		if programs, err = untar(tar.NewReader(unzipped)); err != nil {
			return Programs{}, fmt.Errorf("%s: %w", path, err)
		}
		return programs, nil
	}
	if programs.App, err = os.ReadFile(path); err != nil {
		return Programs{}, err
	}
	if programs.Hook, err = os.ReadFile(filepath.Join(filepath.Dir(path), "nodbar-hook")); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return programs, err
}

func untar(archive *tar.Reader) (programs Programs, err error) {
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && programs.App == nil:
			return Programs{}, errors.New("it holds no program named nodbar")
		case errors.Is(err, io.EOF):
			return programs, nil
		case err != nil || header.Typeflag != tar.TypeReg:
		case filepath.Base(header.Name) == "nodbar":
			programs.App, err = io.ReadAll(archive)
		case filepath.Base(header.Name) == "nodbar-hook":
			programs.Hook, err = io.ReadAll(archive)
		}
		if err != nil {
			return Programs{}, err
		}
	}
}
