package home

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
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
	data, err := EncodeJSON(version, value)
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
		return EncodeJSON(version, value)
	})
}

// decodeJSON refuses a field that it does not know: it is a slip of the pen, and the next write would lose it.
func decodeJSON(path string, data []byte, version int, into versioned) error {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var header Versioned
	err := json.Unmarshal(data, &header)
	at := func(offset int64) string {
		return fmt.Sprintf("%s:%d", Tilde(path), 1+bytes.Count(data[:min(max(int(offset)-1, 0), len(data))], []byte("\n")))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: %w", at(syntax.Offset), err)
	}
	if err == nil && header.Version != version {
		return fmt.Errorf("%s has version %d, and this nodbar reads version %d", Tilde(path), header.Version, version)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%s: %q can't be this %s", at(wrong.Offset), wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
	} else if err != nil {
		return fmt.Errorf("%s: %w", Tilde(path), err)
	}
	return nil
}

// EncodeJSON gives the content that WriteJSON would write.
func EncodeJSON(version int, value versioned) ([]byte, error) {
	*value.version() = version
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
