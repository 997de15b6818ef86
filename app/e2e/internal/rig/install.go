//go:build e2e

package rig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// pinnedOn is the day as of which npm chooses the agents' own dependencies, so that a later
// release of one can't break the install. Move it when you pin an agent that is newer.
const pinnedOn = "2026-12-25"

// Version returns the pinned version of an npm package.
func Version(pkg string) string {
	var version string
	for _, path := range append(apartPins(), pinsPath()) {
		pins, _ := readManifest(path)
		version = cmp.Or(pins.Dependencies[pkg], version)
	}
	return version
}

func pinsPath() string { return filepath.Join(Repo(), "app", "e2e", "agents", "package.json") }

type manifest struct {
	Dependencies map[string]string
}

func readManifest(path string) (manifest, error) {
	var m manifest
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m, err
}

// install runs npm unless dir already holds a finished install of these pins.
func install(dir, pinsFile string, flags ...string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Several checkouts may share the folder.
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return err
	}
	pins, err := os.ReadFile(pinsFile)
	if err != nil {
		return err
	}
	stamp := filepath.Join(dir, "installed.json")
	if have, _ := os.ReadFile(stamp); bytes.Equal(have, pins) {
		return nil
	}
	if err := os.RemoveAll(stamp); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "package.json"), pins, 0o644); err != nil {
		return err
	}
	if err := runIn(dir, "npm", append([]string{"install", "--before", pinnedOn, "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"}, flags...)...); err != nil {
		return err
	}
	if err := runInstallScripts(dir); err != nil {
		return err
	}
	return os.WriteFile(stamp, pins, 0o644)
}

// runInstallScripts isolates the agents' install scripts as a World does the agents.
// Those of Grok, OpenCode and OpenClaw would otherwise write to the user's own copies' folders.
func runInstallScripts(dir string) error {
	pins, err := readManifest(filepath.Join(dir, "package.json"))
	if err != nil {
		return err
	}
	home := filepath.Join(dir, "home")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	cmd := exec.Command("npm", append([]string{"rebuild", "--no-update-notifier"}, slices.Sorted(maps.Keys(pins.Dependencies))...)...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	cutOff(cmd)
	return finish(cmd)
}
