package home

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Versioned is embedded in the struct of a stored JSON file.
type Versioned struct {
	Version int `json:"version"`
}

func (v *Versioned) version() *int { return &v.Version }

type versioned interface{ version() *int }

// ReadJSON reads a file of that version. A missing file leaves the value as it is.
func ReadJSON(path string, version int, into versioned) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return decodeJSON(path, data, version, into)
}

// WriteJSON replaces a file, whatever it holds.
func WriteJSON(path string, version int, value versioned) error {
	data, err := encodeJSON(version, value)
	if err != nil {
		return err
	}
	return Write(path, data)
}

// UpdateJSON is Update for a file that ReadJSON reads. One that it can't read is left as it is.
func UpdateJSON(path string, version int, value versioned, change func() error) error {
	return Update(path, func(old []byte) ([]byte, error) {
		if old != nil {
			if err := decodeJSON(path, old, version, value); err != nil {
				return nil, fmt.Errorf("%w; the file was left as it is", err)
			}
		}
		if err := change(); err != nil {
			return nil, err
		}
		return encodeJSON(version, value)
	})
}

// decodeJSON refuses a field that it does not know: it is a slip of the pen, and the next write would lose it.
func decodeJSON(path string, data []byte, version int, into versioned) error {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var header Versioned
	err := json.Unmarshal(data, &header)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", Tilde(path), 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	}
	if err == nil && header.Version != version {
		return fmt.Errorf("%s has version %d, and this nodbar reads version %d", Tilde(path), header.Version, version)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", Tilde(path), err)
	}
	return nil
}

func encodeJSON(version int, value versioned) ([]byte, error) {
	*value.version() = version
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
