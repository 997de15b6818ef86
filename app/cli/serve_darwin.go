package cli

import (
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/mac"
)

func openDesktop() (desktop.Desktop, error) {
	d, err := mac.New()
	if err != nil {
		return nil, err
	}
	return d, nil
}
