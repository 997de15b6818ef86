package edit

import (
	"errors"
	"strconv"
	"strings"
	"testing"
)

var formats = map[string]Format{"json": JSON, "yaml": YAML, "toml": TOML}

var stop = []string{"hooks", "Stop"}

func value(t testing.TB, text string) *Node {
	t.Helper()
	n := new(Node)
	if err := n.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return n
}

func parse(t testing.TB, format Format, src string) *Doc {
	t.Helper()
	d, err := Parse(format, "config", []byte(src))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, src)
	}
	return d
}

// takeOut removes the list's last item that equals item, and what was made for it.
func takeOut(d *Doc, path []string, item *Node) error {
	items := d.Get(path...).Items
	for i := len(items) - 1; i >= 0; i-- {
		if items[i].Equal(item) {
			return errors.Join(d.Remove(append(path[:len(path):len(path)], strconv.Itoa(i))), d.Tidy())
		}
	}
	return errors.New("the item is not in the list")
}

// layouts are files before and after {"c": "x"} is appended to hooks.Stop.
var layouts = []struct{ format, name, before, after string }{
	{"json", "empty file", "", "{\n  \"hooks\": {\n    \"Stop\": [\n      {\n        \"c\": \"x\"\n      }\n    ]\n  }\n}\n"},
	{"json", "only a comment", "// c", "// c\n{\n  \"hooks\": {\n    \"Stop\": [\n      {\n        \"c\": \"x\"\n      }\n    ]\n  }\n}"},
	{"json", "empty object", "{ }", "{\n  \"hooks\": {\n    \"Stop\": [\n      {\n        \"c\": \"x\"\n      }\n    ]\n  }\n}"},
	{"json", "minified", `{"a":1}`, `{"a":1,"hooks":{"Stop":[{"c":"x"}]}}`},
	{"json", "one line", `{"hooks": {"Stop": [1, ]}}`, `{"hooks": {"Stop": [1, {"c": "x"}, ]}}`},
	{"json", "null", `{"hooks":null}`, `{"hooks":{"Stop":[{"c":"x"}]}}`},
	{"json", "duplicate keys", `{"hooks":{"Stop":[]},"hooks":{}}`, `{"hooks":{"Stop":[]},"hooks":{"Stop":[{"c":"x"}]}}`},
	{"json", "escaped key", `{"hoo\u006bs":{"Stop":[/**/]}}`, `{"hoo\u006bs":{"Stop":[{"c":"x"}/**/]}}`},
	{"json", "BOM, CRLF, tabs, comment",
		bom + "{\r\n\t\"hooks\": {\"Stop\": [\r\n\t\t1 // mine\r\n\t]}\r\n}\r\n",
		bom + "{\r\n\t\"hooks\": {\"Stop\": [\r\n\t\t1, // mine\r\n\t\t{\r\n\t\t\t\"c\": \"x\"\r\n\t\t}\r\n\t]}\r\n}\r\n"},

	{"yaml", "empty file", "", "hooks:\n  Stop:\n    - c: \"x\"\n"},
	{"yaml", "only a marker", "---\n# c\n", "---\n# c\nhooks:\n  Stop:\n    - c: \"x\"\n"},
	{"yaml", "no final newline", "a: 1", "a: 1\nhooks:\n  Stop:\n    - c: \"x\""},
	{"yaml", "end marker", "a: 1\n...\n", "a: 1\nhooks:\n  Stop:\n    - c: \"x\"\n...\n"},
	{"yaml", "empty braces", "hooks: {} # none\nb: 2\n", "hooks: # none\n  Stop:\n    - c: \"x\"\nb: 2\n"},
	{"yaml", "empty list", "hooks:\n    Stop: []\n", "hooks:\n    Stop:\n      - c: \"x\"\n"},
	{"yaml", "nothing", "hooks:\n\nb: 2\n", "hooks:\n  Stop:\n    - c: \"x\"\n\nb: 2\n"},
	{"yaml", "tilde", "hooks: ~\n", "hooks:\n  Stop:\n    - c: \"x\"\n"},
	{"yaml", "unindented list", "hooks:\n  Stop:\n  - a: 1\n    b: 2\n\n# next\nb: 2\n", "hooks:\n  Stop:\n  - a: 1\n    b: 2\n  - c: \"x\"\n\n# next\nb: 2\n"},
	{"yaml", "flow", "é: {hooks: 1}\nhooks: {é: 'it''s', Stop: [a b]}\n", "é: {hooks: 1}\nhooks: {é: 'it''s', Stop: [a b, {c: \"x\"}]}\n"},
	{"yaml", "block scalar that looks like a comment", "a: |\n  x\n  # y\n", "a: |\n  x\n  # y\nhooks:\n  Stop:\n    - c: \"x\"\n"},
	{"yaml", "block scalar that keeps blank lines", "a: |+\n  x\n\n", "a: |+\n  x\n\nhooks:\n  Stop:\n    - c: \"x\"\n"},
	{"yaml", "block scalar with no final newline", "a: |\n  x", "hooks:\n  Stop:\n    - c: \"x\"\na: |\n  x"},
	{"yaml", "anchors elsewhere", "a: &a {b: 1}\nhooks:\n  <<: *a\n", "a: &a {b: 1}\nhooks:\n  <<: *a\n  Stop:\n    - c: \"x\"\n"},
	{"yaml", "BOM and CRLF", bom + "a: 1\r\n", bom + "a: 1\r\nhooks:\r\n  Stop:\r\n    - c: \"x\"\r\n"},

	{"toml", "empty file", "", "[[hooks.Stop]]\nc = \"x\"\n"},
	{"toml", "no final newline", "a = 1 # c", "a = 1 # c\n\n[[hooks.Stop]]\nc = \"x\""},
	{"toml", "tables", "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\nb = 1\n[z]\n", "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\nb = 1\n[z]\n\n[[hooks.Stop]]\nc = \"x\"\n"},
	{"toml", "empty table", "[ hooks ]\n", "[ hooks ]\n\n[[hooks.Stop]]\nc = \"x\"\n"},
	{"toml", "inline table", "hooks = { a.b = 1 }\n", "hooks = { a.b = 1, Stop = [{c = \"x\"}] }\n"},
	{"toml", "empty array", "hooks.\"Stop\" = [ ]\n", "hooks.\"Stop\" = [{c = \"x\"}]\n"},
	{"toml", "array", "[hooks]\nStop = [\n\t'''\n]''', # c\n]\n", "[hooks]\nStop = [\n\t'''\n]''', # c\n\t{c = \"x\"},\n]\n"},
	{"toml", "BOM and CRLF", bom + "a = 1979-05-27 07:32:00\r\n", bom + "a = 1979-05-27 07:32:00\r\n\r\n[[hooks.Stop]]\r\nc = \"x\"\r\n"},
}

func TestAppendAndTakeOut(t *testing.T) {
	for _, c := range layouts {
		t.Run(c.format+"/"+c.name, func(t *testing.T) {
			d, item := parse(t, formats[c.format], c.before), value(t, `{"c": "x"}`)
			if err := d.Append(stop, item); err != nil || string(d.Bytes()) != c.after {
				t.Fatalf("after Append: %v\n got %q\nwant %q", err, d.Bytes(), c.after)
			}
			if err := takeOut(d, stop, item); err != nil || string(d.Bytes()) != c.before || len(d.Marks) > 0 {
				t.Fatalf("after removal: %v, marks %v\n got %q\nwant %q", err, d.Marks, d.Bytes(), c.before)
			}
		})
	}
}

func TestSetAndUnset(t *testing.T) {
	for _, c := range []struct{ format, path, before, after string }{
		{"json", "f.on", `{"f": {"on": 0.10 /* c */}}`, `{"f": {"on": true /* c */}}`},
		{"yaml", "f.on", "f:\n  'on':   no # c\n", "f:\n  'on':   true # c\n"},
		{"yaml", "f.on", "f:\n  a: 1\ng: 2\n", "f:\n  a: 1\n  \"on\": true\ng: 2\n"},
		{"toml", "f.k", "[f]\nk = false # c\n", "[f]\nk = true # c\n"},
		{"toml", "f.k", "[f] # c\n\n[g]\n", "[f] # c\nk = true\n\n[g]\n"},
		{"toml", "f.k", "[f]\n  a = 1\n[f.g]\nb = 2\n", "[f]\n  a = 1\n  k = true\n[f.g]\nb = 2\n"},
		{"toml", "f.k", "f.a = 1\nb = 2\n", "f.a = 1\nf.k = true\nb = 2\n"},
		{"toml", "f.k", "[f.g]\n", "f.k = true\n[f.g]\n"},
		{"toml", "f.k", "a = 1\n", "a = 1\n\n[f]\nk = true\n"},
		{"toml", "k", "a = 1\n\n[t]\n", "a = 1\nk = true\n\n[t]\n"},
		{"toml", "k", "# about t\n[t]\n", "k = true\n# about t\n[t]\n"},
		{"toml", "k", "#:schema s\n[t]\n", "#:schema s\nk = true\n[t]\n"},
	} {
		d, path := parse(t, formats[c.format], c.before), strings.Split(c.path, ".")
		if err := d.Set(path, value(t, "true")); err != nil || string(d.Bytes()) != c.after {
			t.Errorf("after Set: %v\n got %q\nwant %q", err, d.Bytes(), c.after)
		}
		if err := errors.Join(d.Unset(path), d.Tidy()); err != nil || string(d.Bytes()) != c.before {
			t.Errorf("after Unset: %v\n got %q\nwant %q", err, d.Bytes(), c.before)
		}
	}
}

func TestReplaceKeepsThePosition(t *testing.T) {
	for format, c := range map[string][2]string{
		"json": {`{"l": [{"h": [1]}, 2]}`, `{"l": [{"h": []}, 2]}`},
		"yaml": {"l:\n- h:\n  - 1\n- 2\n", "l:\n- h: []\n- 2\n"},
		"toml": {"[[l]]\n[[l.h]]\na = 1\n\n[[l]]\n", "[[l]]\nh = []\n\n[[l]]\n"},
	} {
		d := parse(t, formats[format], c[0])
		if err := d.Replace([]string{"l", "0"}, value(t, `{"h": []}`)); err != nil || string(d.Bytes()) != c[1] {
			t.Errorf("%v\n got %q\nwant %q", err, d.Bytes(), c[1])
		}
	}
}

func TestRemovalKeepsCommentsBesideTheEntry(t *testing.T) {
	d := parse(t, JSON, "{\"l\": [\n  1, // one\n  2 // two\n]}")
	if err := d.Remove([]string{"l", "1"}); err != nil || string(d.Bytes()) != "{\"l\": [\n  1 // one\n  // two\n]}" {
		t.Errorf("%v: %q", err, d.Bytes())
	}
}

func TestErrorsNameFileAndLine(t *testing.T) {
	for _, c := range []struct{ format, src, want string }{
		{"json", "{\n\"a\": 1\n\"b\": 2\n}", `config:3: invalid character '"' after object value`},
		{"json", "{\n\"a\": 1\n", "config:2: parsing object after value: unexpected EOF"},
		{"json", "\n[]", "config:2: the file holds a list where a map of settings was expected"},
		{"json", "{\n\"hooks\": []}", `config:2: "hooks" is a list where a map was expected`},
		{"json", "{\"hooks\":\n{\"Stop\": \"x\"}}", `config:2: "hooks.Stop" is text where a list was expected`},
		{"json", "\xff\xfe{\x00}\x00", "config:1: the file is UTF-16"},
		{"json", "{\n\"a\": \"\xe9\"}", "config:2: the file is not UTF-8"},
		{"json", strings.Repeat("[", 1<<20), "config:1: the file holds more than"},
		{"yaml", "a: 1\nb: c: d\n", "config:2: mapping values are not allowed"},
		{"yaml", "a: 1\n\na: 2\n", `config:3: mapping key "a" already defined`},
		{"yaml", "a: 1\n---\nb: 2\n", "config:2: a second YAML document"},
		{"yaml", "a: &a {}\nhooks: *a\n", `config:2: "hooks" is shared with another part`},
		{"yaml", "hooks: &a\n  b: 1\nc: *a\n", `config:1: cannot change "hooks" without changing something else`},
		{"yaml", "a: &a {hooks: {}}\n<<: *a\n", `config:2: "hooks" is shared with another part`},
		{"yaml", "a: 1\rb: 2\r", "config:1: a line ends in a lone carriage return"},
		{"toml", "a = 1\nb = \n", "config:2: "},
		{"toml", "a = 1\n\na = 2\n", "config:3: key a is already defined"},
		{"toml", "a = 1\nhooks = 2\n", `config:2: "hooks" is a number where a map was expected`},
	} {
		d, err := Parse(formats[c.format], "config", []byte(c.src))
		if err == nil {
			if err = d.Append(stop, value(t, `{"c": "x"}`)); string(d.Bytes()) != c.src {
				t.Errorf("a failed edit changed %q to %q", c.src, d.Bytes())
			}
		}
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s %.40q:\n got %v\nwant %s", c.format, c.src, err, c.want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	item, err := Value(map[string]string{"a: b #\"": "'\"\\ $(x) <&> #{y}\n\t\x7f\u2028\u0085 é 😀"})
	if err != nil {
		t.Fatal(err)
	}
	for name, format := range formats {
		d := parse(t, format, "")
		if err := d.Append(stop, item); err != nil {
			t.Fatal(name, err)
		}
		if got := parse(t, format, string(d.Bytes())).Get("hooks", "Stop", "0"); !got.Equal(item) {
			t.Errorf("%s: wrote %s", name, d.Bytes())
		}
	}
}
