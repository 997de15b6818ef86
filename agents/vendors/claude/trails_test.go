package claude

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/vendors/internal/trailtest"
	"github.com/nodbar/nodbar/prefs/home"
)

func TestClaudeTranscript(t *testing.T) {
	want := []string{"Note c-one", "Note call_0009 refused", "Note call_0010 refused", "Stop interrupted", "Note My name"}
	if got := trailtest.Events(t, "../../testdata/claude/transcript-2.1.358.jsonl", trails(model.SessionRef{Transcript: "/t.jsonl"})[0].Read); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if events := readLine([]byte(`{"type":"user","message":{"content":"[Request interrupted by user]"}}`)); events != nil {
		t.Errorf("a typed prompt was read as %+v", events)
	}
}

func TestClaudeStatusFile(t *testing.T) {
	for fields, want := range map[string]string{
		`"sessionId":"s","status":"busy"}`:                                     "Working",
		`"sessionId":"s","status":"idle"}`:                                     "Idle",
		`"sessionId":"s","status":"shell"}`:                                    "Idle",
		`"sessionId":"s","status":"waiting","waitingFor":"permission prompt"}`: "Waiting permission prompt",
		`"sessionId":"s","status":"waiting","waitingFor":"dialog open"}`:       "Note",
		`"sessionId":"s","status":"idle","parkedJobId":"j"}`:                   "Note",
		`"sessionId":"s","status":"waiting"`:                                   "",
		`"sessionId":"next","status":"idle"}`:                                  "",
	} {
		var got string
		for _, event := range readStatus([]byte(`{"statusUpdatedAt":1798187708313,`+fields), "s") {
			got += trailtest.InWords(event)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestAStatusFileWithNoTimeStillCounts(t *testing.T) {
	events := readStatus([]byte(`{"sessionId":"s","status":"idle"}`), "s")
	if len(events) != 1 || events[0].Kind != model.Idle {
		t.Errorf("got %+v", events)
	}
}

func TestOnlyASubagentThatSaysSoBeganInTheForeground(t *testing.T) {
	transcript := filepath.Join(t.TempDir(), "one.jsonl")
	for subagent, about := range map[string]string{"front": `{"requestShape":"foreground"}`, "back": `{"requestShape":"background"}`, "old": `{"agentType":"Explore"}`} {
		if err := home.Write(strings.TrimSuffix(transcript, ".jsonl")+"/subagents/agent-"+subagent+".meta.json", []byte(about)); err != nil {
			t.Fatal(err)
		}
	}
	for _, subagent := range []string{"front", "back", "old", "missing", ""} {
		if got := beganInForeground(transcript, subagent); got != (subagent == "front") {
			t.Errorf("%q: got %v", subagent, got)
		}
	}
}
