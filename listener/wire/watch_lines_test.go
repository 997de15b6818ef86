package wire

import (
	"encoding/json"
	"testing"
)

func wantLine(t *testing.T, lines *WatchLines, after string, id json.RawMessage, snapshot *Snapshot) {
	t.Helper()
	want, _ := json.Marshal(Reply{ID: id, OK: true, Snapshot: snapshot})
	if got, err := lines.Next(id, snapshot); err != nil || string(got) != string(want)+"\n" {
		t.Errorf("after %s the line is %s (%v), want %s", after, got, err, want)
	}
}

func TestAWatcherSeesAChangeToAnyFieldOfARow(t *testing.T) {
	base := Session{ID: "a", Evidence: &Evidence{}, Facts: Facts{Queued: &Queued{}}, Place: Place{Vars: map[string]string{"TMUX_PANE": "%1"}}}
	var lines WatchLines
	eachField(base, func(field string, changed Session) {
		for _, row := range []Session{base, changed} {
			wantLine(t, &lines, "a change of "+field, nil, &Snapshot{Sessions: []Session{{ID: "before"}, row, {ID: "after"}}})
		}
	})
}

func TestAWatchersRowsComeAndGoAndMove(t *testing.T) {
	const mimic = `{"snapshot":{"sessions":[1]}}`
	var lines WatchLines
	for _, ids := range []string{"", "a", "ab", "ba", "bca", "c", "", "ac"} {
		snapshot := &Snapshot{Sessions: []Session{}, Requests: []Request{{Text: mimic}}, Version: mimic}
		for _, id := range ids {
			snapshot.Sessions = append(snapshot.Sessions, Session{ID: string(id), Title: mimic})
		}
		for _, id := range []json.RawMessage{nil, json.RawMessage(mimic)} {
			wantLine(t, &lines, "the rows "+ids, id, snapshot)
		}
		if len(lines.rows) != len(ids) {
			t.Errorf("with the rows %q, %d are kept", ids, len(lines.rows))
		}
	}
}
