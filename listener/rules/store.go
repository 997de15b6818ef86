package rules

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/nodbar/nodbar/prefs/home"
)

const version = 1

type file struct {
	Version int `json:"version"`
	Rules   Set `json:"rules"`
}

func filePath() string { return home.Path("rules.json") }

// Load reads the stored rules. With any error there are none.
func Load() (Set, error) {
	data, err := os.ReadFile(filePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return decode(data)
}

// Save replaces the stored rules. A file that Load can't read is left as it is.
func Save(set Set) error {
	return home.Update(filePath(), func(old []byte) ([]byte, error) {
		if _, err := decode(old); old != nil && err != nil {
			return nil, fmt.Errorf("%w; the file was left as it is", err)
		}
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err := encoder.Encode(file{version, append(Set{}, set...)})
		return out.Bytes(), err
	})
}

// decode refuses a field that it does not know, which might be a limit on its rule.
func decode(data []byte) (Set, error) {
	name := home.Tilde(filePath())
	var header struct{ Version int }
	err := json.Unmarshal(data, &header)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", name, 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	}
	if err == nil && header.Version != version {
		return nil, fmt.Errorf("%s has version %d, and this nodbar reads version %d", name, header.Version, version)
	}
	var stored file
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&stored); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return stored.Rules, nil
}
