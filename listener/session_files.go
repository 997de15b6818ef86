package listener

import (
	"encoding/json"
	"hash/crc32"
	"math"
	"os"
	"time"

	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

// progressWithin is how long a turn's progress may wait for the disk.
const progressWithin = 200 * time.Millisecond

// sessionFiles writes each live session's file. One tool call changes a session several times, and
// replacing a file costs more than all else that an event does. So a change that is only
// progress (see [state.Session.WithoutProgress]) waits for those that follow. No other does.
type sessionFiles struct {
	boot string
	// rest has, for each session that was written while it ran, a checksum of all but its progress.
	rest map[string]uint32
	// behind has the sessions whose progress waits, and catchUp says when it has waited long enough.
	behind  map[string]bool
	catchUp *time.Timer
}

func newSessionFiles() sessionFiles {
	return sessionFiles{boot: proc.BootID(), rest: map[string]uint32{}, behind: map[string]bool{}, catchUp: time.NewTimer(math.MaxInt64)}
}

func (f *sessionFiles) save(session *state.Session, withProgress bool) error {
	id := session.ID
	rest, runs := restOf(session)
	if written, ran := f.rest[id]; !withProgress && runs && ran && rest == written {
		if len(f.behind) == 0 {
			f.catchUp.Reset(progressWithin)
		}
		f.behind[id] = true
		return nil
	}
	f.forget(id)
	data, err := json.Marshal(sessionFile{Versioned: home.Versioned{Version: storedVersion}, Boot: f.boot, Session: session})
	if err == nil {
		err = home.WriteQuick(wire.SessionFile(id), data)
	}
	if err == nil && runs {
		f.rest[id] = rest
	}
	return err
}

// restOf sums up all but the progress of a session that runs and asks nothing. It reports false for any other.
func restOf(session *state.Session) (checksum uint32, runs bool) {
	if session.Turn.Phase != wire.Running || len(session.Requests) > 0 {
		return 0, false
	}
	data, err := json.Marshal(session.WithoutProgress())
	return crc32.ChecksumIEEE(data), err == nil
}

func (f *sessionFiles) remove(id string) error {
	f.forget(id)
	return os.RemoveAll(wire.SessionFile(id))
}

func (f *sessionFiles) forget(id string) {
	delete(f.rest, id)
	delete(f.behind, id)
}
