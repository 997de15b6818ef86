//go:build e2e

// Package rig runs real agents and the real nodbar for the end-to-end suite.
//
// Main installs the pinned agents, builds nodbar and cuts the tests off from
// the network. Each test then makes a World: a fresh home folder, an emptied
// environment, a private tmux server and a mock model.
package rig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	// agentsVar names the folder that the agents are installed to.
	agentsVar = "NODBAR_E2E_AGENTS"
	// runVar hands the run's scratch folder to the isolated copy of the test binary.
	runVar = "NODBAR_E2E_RUN"
)

// Main is the suite's TestMain.
func Main(m *testing.M) {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (int, error) {
	if os.Getenv(runVar) != "" {
		if err := raiseLoopback(); err != nil {
			return 0, fmt.Errorf("bringing up loopback: %w", err)
		}
		return m.Run(), nil
	}
	for _, program := range []string{"tmux", "node", "npm", "git", "bash"} {
		if _, err := exec.LookPath(program); err != nil {
			return 0, fmt.Errorf("the suite needs %s: %w", program, err)
		}
	}
	agents, err := filepath.Abs(cmp.Or(os.Getenv(agentsVar), filepath.Join(Repo(), ".cache", "agents")))
	if err != nil {
		return 0, err
	}
	if err := installAll(agents); err != nil {
		return 0, fmt.Errorf("installing the agents to %s: %w", agents, err)
	}
	// Short, since sockets live below it.
	dir, err := os.MkdirTemp("", "nb")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if err := build(filepath.Join(dir, "bin")); err != nil {
		return 0, err
	}
	return runIsolated(append(os.Environ(), runVar+"="+dir, agentsVar+"="+agents))
}

// Repo returns the root of the source tree that the tests run in.
func Repo() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Bin returns the path of a program built for this run: nodbar or nodbar-hook.
func Bin(name string) string { return filepath.Join(os.Getenv(runVar), "bin", name) }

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
	Version      string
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

// install runs npm unless dir already holds every pinned version.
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
	pins, err := readManifest(pinsFile)
	if err != nil {
		return err
	}
	current := true
	for pkg, version := range pins.Dependencies {
		have, _ := readManifest(filepath.Join(dir, "node_modules", pkg, "package.json"))
		current = current && have.Version == version
	}
	if current {
		return nil
	}
	data, err := os.ReadFile(pinsFile)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "package.json"), data, 0o644); err != nil {
		return err
	}
	return runIn(dir, "npm", append([]string{"install", "--no-package-lock", "--no-audit", "--no-fund"}, flags...)...)
}

func build(bin string) error {
	return errors.Join(
		runIn(Repo(), "go", "build", "-o", filepath.Join(bin, "nodbar"), "./app"),
		runIn(Repo(), "go", "build", "-o", filepath.Join(bin, "nodbar-hook"), "./app/nodbar-hook"),
	)
}

func runIn(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
