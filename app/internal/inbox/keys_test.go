package inbox

import (
	"slices"
	"testing"
)

func TestDecode(t *testing.T) {
	for input, want := range map[string][]string{
		"yé \r\x7f\x03":                       {"y", "é", "space", "enter", "backspace", "ctrl+c"},
		"\x1b[A\x1bOB\x1b[6~\x1b[4~":          {"up", "down", "pgdown", "end"},
		"\x1b\x1b[A":                          {"esc", "up"},
		"\x1b[200~y\r\x1b[Ay\x1b[201~n":       {"pasted y\n\x1b[Ay", "n"},
		"\x1by\x1b[?2004;1$y\x1b[1;5a\xffq":   {"q"}, // Alt-y, a terminal's report, an unknown key, a stray byte
		"\x1b[12\x03":                         {"ctrl+c"},
		"\x1b[200~a paste that has not ended": nil,
	} {
		// The keys are the same wherever a read ends.
		for cut := range len(input) {
			keys, rest := decode([]byte(input[:cut]))
			more, _ := decode(append(rest, input[cut:]...))
			var got []string
			for _, key := range append(keys, more...) {
				if key.key == "" {
					key.key = "pasted " + key.pasted
				}
				got = append(got, key.key)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%q cut at %d: got %q, want %q", input, cut, got, want)
			}
		}
	}
}
