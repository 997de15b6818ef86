//go:build e2e

// Package e2e runs nodbar against real agents, in tmux, with a mock model.
package e2e

import (
	"testing"

	"github.com/nodbar/nodbar/app/e2e/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
