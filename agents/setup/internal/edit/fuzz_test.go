package edit

import "testing"

// fuzzFormat checks any text: it is refused and left alone, or else an entry
// can be added and taken out again, which gives back the same bytes.
func fuzzFormat(f *testing.F, name string) {
	for _, c := range layouts {
		if c.format == name {
			f.Add(c.before)
			f.Add(c.after)
		}
	}
	item := value(f, `{"command": "a 'b' || c", "hooks": [{"timeout": 5}]}`)
	f.Fuzz(func(t *testing.T, src string) {
		d, err := Parse(formats[name], "config", []byte(src))
		if err != nil {
			return
		}
		if err := d.Append(stop, item); err != nil {
			if string(d.Bytes()) != src {
				t.Fatalf("a failed edit left %q", d.Bytes())
			}
			return
		}
		added := d.Bytes()
		if err := takeOut(d, stop, item); err != nil || string(d.Bytes()) != src {
			t.Fatalf("%v\nbefore %q\n added %q\n after %q", err, src, added, d.Bytes())
		}
	})
}

func FuzzJSON(f *testing.F) { fuzzFormat(f, "json") }
func FuzzYAML(f *testing.F) { fuzzFormat(f, "yaml") }
func FuzzTOML(f *testing.F) { fuzzFormat(f, "toml") }
