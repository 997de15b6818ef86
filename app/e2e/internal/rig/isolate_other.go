//go:build e2e && !linux

package rig

import (
	"errors"
	"os/exec"
)

// Elsewhere the agents could be neither cut off from the network and the
// user's keychain nor surely ended, so no test runs.
var errNeedsLinux = errors.New("the end-to-end suite runs only on Linux")

func runIsolated([]string) (int, error) { return 0, errNeedsLinux }
func cutOff(*exec.Cmd)                  {}
func raiseLoopback() error              { return errNeedsLinux }
func descendants(int) []Process         { return nil }
func withHome(string) []Process         { return nil }
func end(func() []Process)              {}
