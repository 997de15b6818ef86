package cli

import (
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/linux"
)

func openDesktop() (desktop.Desktop, error) { return linux.New() }
