package wire

import (
	"bytes"
	"encoding/json"
)

// WatchLines makes the replies to one watcher. From one snapshot to the next most
// rows stay as they were, so their JSON is kept. Its zero value is ready to use.
type WatchLines struct {
	rows map[string]*encodedRow // by id
	line []byte
}

type encodedRow struct {
	// seenIn is the last snapshot that had the row.
	seenIn *Snapshot
	row    *Session
	json   []byte
}

// Next gives the line of a Reply with this id and snapshot. It is good until the next call.
func (w *WatchLines) Next(id json.RawMessage, snapshot *Snapshot) ([]byte, error) {
	rest := *snapshot
	rest.Sessions = []Session{}
	frame, err := json.Marshal(Reply{ID: id, OK: true, Snapshot: &rest})
	if err != nil {
		return nil, err
	}
	// The search is from the end because the id, which comes first, may be any JSON.
	const opening = `"snapshot":{"sessions":[`
	rowsAt := bytes.LastIndex(frame, []byte(opening)) + len(opening)
	w.line = append(w.line[:0], frame[:rowsAt]...)
	for i := range snapshot.Sessions {
		row, err := w.encode(&snapshot.Sessions[i], snapshot)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			w.line = append(w.line, ',')
		}
		w.line = append(w.line, row...)
	}
	for id, kept := range w.rows {
		if kept.seenIn != snapshot {
			delete(w.rows, id)
		}
	}
	w.line = append(append(w.line, frame[rowsAt:]...), '\n')
	return w.line, nil
}

func (w *WatchLines) encode(row *Session, in *Snapshot) ([]byte, error) {
	if kept := w.rows[row.ID]; kept != nil && kept.row.sameJSON(row) {
		kept.seenIn, kept.row = in, row
		return kept.json, nil
	}
	data, err := json.Marshal(row)
	if err != nil {
		return nil, err
	}
	if w.rows == nil {
		w.rows = map[string]*encodedRow{}
	}
	w.rows[row.ID] = &encodedRow{in, row, data}
	return data, nil
}
