//go:build !darwin

package cli

import (
	"context"

	"github.com/nodbar/nodbar/agents"
)

// examineDesktop finds nothing: the running app reports a missing tray or notification daemon itself.
func examineDesktop(context.Context, bool) []agents.Finding { return nil }
