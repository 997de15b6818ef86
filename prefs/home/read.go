package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ReadFile gives nil for a missing file. A link whose target is missing is an error, since
// the user's content is only out of reach: a new file in its place would hide that.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, BrokenLink(path)
	}
	return data, err
}

// BrokenLink is the error for a path that leads to no file, or nil if it is no link.
func BrokenLink(path string) error {
	if _, err := os.Readlink(path); err == nil {
		return fmt.Errorf("%s is a broken link: put %s back, or delete the link", Tilde(path), Tilde(linkTarget(path)))
	}
	return nil
}
