package home

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Versioned is embedded in the struct of every stored JSON file.
type Versioned struct {
	// Version is a whole number. It is a float so that a typed 1.0 reads as 1.
	Version float64 `json:"version"`
}

func (v *Versioned) version() *float64 { return &v.Version }

type versioned interface{ version() *float64 }

// ReadJSON reads a file that users edit, as DecodeJSON does. A missing file
// leaves the value as it is.
func ReadJSON(path string, version int, into versioned) error {
	data, err := ReadFile(path)
	if data == nil || err != nil {
		return err
	}
	return DecodeJSON(path, data, version, into)
}

// ReadOwnJSON reads a file that only nodbar writes, as DecodeOwnJSON does. A
// missing file leaves the value as it is.
func ReadOwnJSON(path string, version int, into versioned) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return DecodeOwnJSON(path, data, version, into)
}

// DecodeJSON decodes the content of a file that users edit. It refuses an
// unknown or repeated field, which is probably a typing mistake and would be
// lost at the next write. The path is only for errors, which name file and line.
//
// The file must state its version, unless into has one already. After an error,
// into may be partly filled, even from a file of another version.
func DecodeJSON(path string, data []byte, version int, into versioned) error {
	return newSource(path, data).decodeFile(version, into, source.decodeStrictly)
}

// DecodeOwnJSON is DecodeJSON for a file that only nodbar writes. It ignores
// unknown fields, which a later nodbar may have added.
func DecodeOwnJSON(path string, data []byte, version int, into versioned) error {
	return newSource(path, data).decodeFile(version, into, func(s source, into any) error {
		return s.explain(json.Unmarshal(s.data, into))
	})
}

// DecodeItems decodes the items of a file's list one by one, so that a bad item
// does not spoil the others. The items are those that DecodeJSON found in data.
// It calls use with each that decodes, and returns an error, with its line, for
// each that does not or that use refuses.
func DecodeItems[T any](path string, data []byte, items []json.RawMessage, use func(T) error) (problems []error) {
	rest := source{path: path, data: data, firstLine: 1}
	rest = rest.from(max(bytes.IndexByte(data, '['), 0))
	for _, raw := range items {
		rest = rest.from(max(bytes.Index(rest.data, raw), 0))
		var item T
		if err := (source{path, raw, rest.firstLine}).decodeStrictly(&item); err != nil {
			problems = append(problems, err)
		} else if err := use(item); err != nil {
			problems = append(problems, rest.errorAt(0, err))
		}
		rest = rest.from(min(len(raw), len(rest.data)))
	}
	return problems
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
			if err := DecodeJSON(path, old, version, value); err != nil {
				return nil, fmt.Errorf("%w; the file was left as it is", err)
			}
		}
		if err := change(); err != nil {
			return nil, err
		}
		return EncodeJSON(version, value)
	})
}

// EncodeJSON gives the content that WriteJSON would write.
func EncodeJSON(version int, value versioned) ([]byte, error) {
	*value.version() = float64(version)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
