package agents

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// told lists in words the events that a trail reads in a recorded file.
func told(t *testing.T, path string, read func([]byte) []Event) (words []string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		for _, event := range read(line) {
			if event.At.IsZero() && event.Title.Text == "" {
				t.Errorf("%+v has no time, so it would count as new", event)
			}
			words = append(words, inWords(event))
		}
	}
	return words
}

func inWords(event Event) string {
	words := fmt.Sprintln(event.Kind, event.Outcome, event.Summary, event.Title.Text)
	if event.Tool != nil {
		words += fmt.Sprintln(event.Tool.CallID, event.Tool.Result)
	}
	return strings.Join(strings.Fields(words), " ")
}

func TestClaudeTranscript(t *testing.T) {
	want := []string{"Note call_0009 refused", "Note call_0010 refused", "Stop interrupted", "Note My name"}
	if got := told(t, "testdata/claude/transcript-2.1.358.jsonl", claudeLine); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if events := claudeLine([]byte(`{"type":"user","message":{"content":"[Request interrupted by user]"}}`)); events != nil {
		t.Errorf("a typed prompt was read as %+v", events)
	}
}

func TestClaudeStatusFile(t *testing.T) {
	for fields, want := range map[string]string{
		`"sessionId":"s","status":"busy"}`:                                     "Working",
		`"sessionId":"s","status":"idle"}`:                                     "Idle",
		`"sessionId":"s","status":"shell"}`:                                    "Idle",
		`"sessionId":"s","status":"waiting","waitingFor":"permission prompt"}`: "Waiting permission prompt",
		`"sessionId":"s","status":"waiting","waitingFor":"dialog open"}`:       "",
		`"sessionId":"s","status":"waiting"`:                                   "",
		`"sessionId":"next","status":"idle"}`:                                  "",
	} {
		var got string
		for _, event := range claudeStatus([]byte(`{"statusUpdatedAt":1798187708313,`+fields), "s") {
			got += inWords(event)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}
