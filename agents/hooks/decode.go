package hooks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/prefs/home"
)

const (
	formatVersion = 1
	byteOrderMark = "\ufeff"
)

func encodeRegistry(registrations []Registration) ([]byte, error) {
	return marshal(struct {
		Version int            `json:"version"`
		Hooks   []Registration `json:"hooks"`
	}{formatVersion, append([]Registration{}, registrations...)}, "  ")
}

// decodeRegistry returns the sound registrations along with what is wrong with
// the rest, so that one mistake does not switch off a guard.
//
// It reads with gjson, which knows where each value is, needs no reflection
// in a process that has just started, and lets a repeated key be noticed.
func decodeRegistry(path string, data []byte) ([]Registration, error) {
	return decodeWith(path, data, (*Registration).setField, (*Registration).wellFormed)
}

func decodeWith(path string, data []byte, set func(*Registration, string, gjson.Result) error, finish func(*Registration) error) ([]Registration, error) {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	at := func(offset int, err error) error {
		line := 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
		return fmt.Errorf("%s:%d: %w", home.Tilde(path), line, err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	if offset, err := checkSyntax(data); err != nil {
		return nil, at(offset, err)
	}
	root := gjson.Parse(string(data))
	if version := root.Get("version"); version.Exists() && (version.Type != gjson.Number || version.Num != formatVersion) {
		return nil, at(version.Index, fmt.Errorf("the version is %s, and this nodbar reads version %d", version.Raw, formatVersion))
	}
	var list gjson.Result
	offset, err := eachField(root, func(name string, value gjson.Result) error {
		switch {
		case name == "hooks" && value.IsArray():
			list = value
		case name == "hooks":
			return errors.New(`must be a list`)
		case name != "version":
			return errors.New(`is not a field of the file, which has "version" and "hooks"`)
		}
		return nil
	})
	var problems []error
	if err != nil {
		problems = append(problems, at(offset, err))
	}
	// One allocation, filled in place: fresh memory is most of what this costs a new process.
	registrations := make([]Registration, 0, strings.Count(list.Raw, `"id"`))
	list.ForEach(func(_, entry gjson.Result) bool {
		earlier := len(registrations)
		registrations = append(registrations, Registration{})
		r := &registrations[earlier]
		offset, err := eachField(entry, func(name string, value gjson.Result) error { return set(r, name, value) })
		if err == nil {
			offset, err = entry.Index, finish(r)
		}
		if err == nil && indexOf(registrations[:earlier], r.ID) >= 0 {
			err = fmt.Errorf("the id %q is used twice", r.ID)
		}
		if err != nil {
			problems, registrations = append(problems, at(offset, err)), registrations[:earlier]
		}
		return true
	})
	return registrations, errors.Join(problems...)
}

func checkSyntax(data []byte) (offset int, err error) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return max(bytes.IndexRune(data, utf8.RuneError), 0), errors.New("the file is not UTF-8 text")
	}
	if gjson.ValidBytes(data) {
		return 0, nil
	}
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage)))
	if !ok {
		return 0, errors.New("the file is not JSON")
	}
	offset = max(int(syntax.Offset)-1, 0)
	switch before := bytes.TrimSpace(data[:offset]); {
	case data[offset] == '/' || data[offset] == '#':
		return offset, errors.New("JSON has no comments")
	case bytes.HasSuffix(before, []byte(",")) && strings.IndexByte("]}", data[offset]) >= 0:
		return len(before), errors.New("JSON has no comma after the last item")
	}
	return offset, syntax
}

// eachField stops at the first field that is refused or repeated, and returns where it is.
func eachField(object gjson.Result, visit func(name string, value gjson.Result) error) (offset int, err error) {
	if !object.IsObject() {
		return object.Index, errors.New("expected an object, in { }")
	}
	seen := make([]string, 0, 16)
	object.ForEach(func(key, value gjson.Result) bool {
		if slices.Contains(seen, key.Str) {
			err = errors.New("is given twice")
		} else {
			seen, err = append(seen, key.Str), visit(key.Str, value)
		}
		if err != nil {
			offset, err = value.Index, fmt.Errorf("%q %w", key.Str, err)
		}
		return err == nil
	})
	return offset, err
}

func (r *Registration) setField(name string, value gjson.Result) error {
	valid, want := value.Type == gjson.String, "text in quotes"
	whole := value.Type == gjson.Number && value.Num == math.Trunc(value.Num) && math.Abs(value.Num) <= math.MaxInt32
	switch name {
	case "id":
		r.ID = value.Str
	case "agent":
		r.Agent = value.Str
	case "hookType":
		r.HookType = value.Str
	case "matcher":
		r.Matcher = value.Str
	case "handler":
		r.Handler = Handler(value.Str)
	case "target":
		r.Target = value.Str
	case "onFailure":
		r.OnFailure = FailurePolicy(value.Str)
	case "priority":
		r.Priority, valid, want = new(int(value.Num)), whole, "a whole number"
	case "retries":
		r.Retries, valid, want = int(value.Num), whole, "a whole number"
	case "timeout":
		r.Timeout, valid, want = value.Num, value.Type == gjson.Number, "a number of seconds"
	case "enabled":
		r.Enabled, valid, want = new(value.Bool()), value.IsBool(), "true or false"
	case "args":
		valid, want = value.IsArray(), "a list of texts in quotes"
		for _, arg := range value.Array() {
			r.Args, valid = append(r.Args, arg.Str), valid && arg.Type == gjson.String
		}
	default:
		return errors.New("is not a field of a hook")
	}
	if !valid {
		return errors.New("must be " + want)
	}
	return nil
}

func indexOf(registrations []Registration, id string) int {
	for i := range registrations {
		if registrations[i].ID == id {
			return i
		}
	}
	return -1
}
