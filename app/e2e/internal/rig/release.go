//go:build e2e

package rig

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/nodbar/nodbar/app/e2e/released"
)

// FirstRelease returns a folder with the first release's nodbar and nodbar-hook,
// which give their commit as their version.
func FirstRelease() (binDir string) { return filepath.Join(os.Getenv(runVar), "first") }

// Bundler returns the path of the program that makes the release archives.
func Bundler() string { return filepath.Join(os.Getenv(runVar), "bundle") }

// buildReleaseTools builds the first release and the bundler into the run's folder.
// Both need modules that nodbar does not, and a test has no network to fetch them.
func buildReleaseTools(runDir string) error {
	source := filepath.Join(runDir, "first-source")
	if err := released.Unpack(Repo(), source); err != nil {
		return err
	}
	buildFirst := func(name, pkg string) error {
		// With -trimpath the build cache serves, though the folder is new.
		return runIn(source, "go", "build", "-trimpath", "-buildvcs=false", "-o", filepath.Join(runDir, "first", name),
			"-ldflags", "-X github.com/nodbar/nodbar/app/cli.version="+released.Commit, pkg)
	}
	return errors.Join(
		buildFirst("nodbar", "./app"),
		buildFirst("nodbar-hook", "./app/nodbar-hook"),
		runIn(Repo(), "go", "build", "-o", filepath.Join(runDir, "bundle"), "./scripts/bundle"),
	)
}

// UsePrograms puts a folder first on the PATH of the commands and panes started from now on.
func (w *World) UsePrograms(binDir string) {
	w.T.Helper()
	w.Setenv("PATH", binDir+":"+strings.TrimSuffix(w.Run("printenv", "PATH"), "\n"))
}
