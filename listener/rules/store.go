package rules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/prefs/home"
)

const version = 1

type file struct {
	home.Versioned
	Rules Set `json:"rules"`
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
		return home.EncodeJSON(version, &file{Rules: append(Set{}, set...)})
	})
}

// decode refuses a field that it does not know, which might be a limit on its rule.
func decode(data []byte) (Set, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	at := func(offset int, err error) error {
		line := 1 + bytes.Count(data[:offset], []byte("\n"))
		return fmt.Errorf("%s:%d: %s", home.Tilde(filePath()), line, strings.TrimPrefix(err.Error(), "json: "))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return nil, at(max(int(syntax.Offset)-1, 0), syntax)
	}
	if found := gjson.GetBytes(data, "version"); found.Type != gjson.Number || found.Num != version {
		return nil, at(found.Index, fmt.Errorf("the file has version %s, and this nodbar reads version %d", cmp.Or(found.Raw, "none"), version))
	}
	var shape struct {
		Version float64
		Rules   []json.RawMessage
	}
	if err := decodeStrictly(data, &shape); err != nil {
		return nil, at(0, err)
	}
	var set Set
	for _, raw := range shape.Rules {
		var rule Rule
		if err := decodeStrictly(raw, &rule); err != nil {
			return nil, at(bytes.Index(data, raw), fmt.Errorf("in this rule: %s", strings.TrimPrefix(err.Error(), "json: ")))
		}
		set = append(set, rule)
	}
	return set, nil
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
