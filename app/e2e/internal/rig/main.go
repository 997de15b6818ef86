//go:build e2e

// Package rig runs real agents and the real nodbar for the end-to-end suite.
//
// Main installs the pinned agents, builds nodbar and its first release, and
// cuts the tests off from the network. Each test then makes a World: a fresh home
// folder, an emptied environment, a private tmux server and a mock model.
package rig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const (
	// agentsVar names the folder that the agents are installed to.
	agentsVar = "NODBAR_E2E_AGENTS"
	// binVar names a folder with the nodbar and nodbar-hook to test, in place of a fresh build.
	binVar = "NODBAR_E2E_BIN"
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
	if err := errors.Join(build(filepath.Join(dir, "bin")), buildReleaseTools(dir)); err != nil {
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

func build(bin string) error {
	if given := os.Getenv(binVar); given != "" {
		return errors.Join(os.Mkdir(bin, 0o700), runIn(given, "cp", "nodbar", "nodbar-hook", bin))
	}
	return errors.Join(
		runIn(Repo(), "go", "build", "-o", filepath.Join(bin, "nodbar"), "./app"),
		runIn(Repo(), "go", "build", "-o", filepath.Join(bin, "nodbar-hook"), "./app/nodbar-hook"),
	)
}

func runIn(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	return finish(cmd)
}

func finish(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
