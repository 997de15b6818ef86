//go:build !darwin

package cli

import "github.com/nodbar/nodbar/agents"

// examineDesktop finds nothing: the running app reports a missing tray or notification daemon itself.
func examineDesktop() []agents.Finding { return nil }
