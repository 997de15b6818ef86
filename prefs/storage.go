package prefs

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"

	"howett.net/plist"

	"github.com/nodbar/nodbar/prefs/home"
)

// storage is where the domain's values are kept.
type storage interface {
	// read gives every key, with values typed as package plist decodes them.
	read() (map[string]any, error)
	// write sets these keys and leaves the others alone.
	write(values map[string]any) error
}

// systemStorage is set where a system service owns the file, which must then
// never be replaced behind it.
var systemStorage func() (storage, error)

// plistFile is the path of a plist that nodbar reads and replaces itself.
type plistFile string

func (f plistFile) read() (map[string]any, error) {
	data, err := home.ReadFile(string(f))
	if err != nil {
		return nil, fmt.Errorf("reading the preferences: %w", err)
	}
	values, _, err := f.decode(data)
	return values, err
}

func (f plistFile) write(values map[string]any) error {
	return home.Update(string(f), func(old []byte) ([]byte, error) {
		all, format, err := f.decode(old)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, values)
		if format == plist.BinaryFormat {
			return plist.Marshal(all, format)
		}
		data, err := plist.MarshalIndent(all, plist.XMLFormat, "\t")
		return append(data, '\n'), err
	})
}

// decode copies a damaged file aside. It does not move it: the user may be in
// the middle of editing it, and a fresh file would silently reset everything.
func (f plistFile) decode(data []byte) (map[string]any, int, error) {
	values, format, err := parsePlist(data)
	if err == nil {
		return values, format, nil
	}
	sum := sha256.Sum256(data)
	damaged := &DamagedError{Path: string(f), Copy: fmt.Sprintf("%s.damaged-%x", f, sum[:4]), Cause: err}
	if _, err := os.Stat(damaged.Copy); err != nil && home.Write(damaged.Copy, data) != nil {
		damaged.Copy = ""
	}
	return nil, 0, damaged
}

// parsePlist takes nil for a file that does not exist.
func parsePlist(data []byte) (values map[string]any, format int, err error) {
	if data == nil {
		return map[string]any{}, plist.XMLFormat, nil
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, 0, errors.New("it is empty")
	}
	// The decoder indexes out of range on some broken binary files.
	defer func() {
		if recover() != nil {
			err = errors.New("it is not a valid property list")
		}
	}()
	var root any
	if format, err = plist.Unmarshal(data, &root); err != nil {
		return nil, 0, err
	}
	values, ok := root.(map[string]any)
	if !ok {
		return nil, 0, errors.New("it is not a property list that holds a dictionary")
	}
	return values, format, nil
}

// DamagedError is a preferences file that does not parse. It is left in place.
type DamagedError struct {
	Path  string
	Copy  string // where a copy is kept; empty if none could be written
	Cause error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("%s is damaged and was left as it is: %v", home.Tilde(e.Path), e.Cause)
}

func (e *DamagedError) Unwrap() error { return e.Cause }

// Hint says what to do next.
func (e *DamagedError) Hint() string {
	hint := "mend the file, or delete it to start from the defaults"
	if e.Copy != "" {
		hint += "; a copy is kept as " + home.Tilde(e.Copy)
	}
	return hint
}
