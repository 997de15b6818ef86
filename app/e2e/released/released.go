//go:build e2e

// Package released gives tests the source of the first release, with which every later one must work.
package released

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Commit is the first release.
const Commit = "74db8ac"

// Unpack writes the first release's source into dir, from the history of the repository at repo.
func Unpack(repo, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	archive := filepath.Join(dir, Commit+".tar")
	for _, cmd := range []*exec.Cmd{
		exec.Command("git", "-C", repo, "archive", "--output", archive, Commit),
		exec.Command("tar", "-C", dir, "-xf", archive),
	} {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
	}
	return os.Remove(archive)
}
