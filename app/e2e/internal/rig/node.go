//go:build e2e

package rig

import (
	"strconv"
	"strings"
)

// needNode fails the test at once where an agent would die at start with an obscure error.
func (w *World) needNode(major int) {
	w.T.Helper()
	version := strings.TrimSpace(w.Run("node", "--print", "process.versions.node"))
	first, _, _ := strings.Cut(version, ".")
	if have, _ := strconv.Atoi(first); have < major {
		w.T.Fatalf("this agent needs Node %d or later, and the node on PATH is %s", major, version)
	}
}
