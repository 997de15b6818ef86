package wire

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/prefs/home"
)

func spool(t *testing.T, session string, tick int, event model.Event) {
	t.Helper()
	event.SessionID = session
	if err := Spool(Report{Agent: "claude", Session: HashID(session), Tick: time.Duration(tick), Event: event}); err != nil {
		t.Fatal(err)
	}
}

func TestABusySessionKeepsItsStartAndItsEnd(t *testing.T) {
	t.Setenv(home.Variable, t.TempDir())
	spool(t, "quiet", 1, model.Event{})
	for tick := 2; tick <= 1000; tick++ {
		spool(t, "busy", tick, model.Event{Summary: strings.Repeat("x", 200)})
	}
	reports := ReadSpool().Reports
	if n := len(reports); n > maxSpoolFile/200 || reports[0].Tick != 1 || reports[1].Tick != 2 || reports[n-1].Tick != 1000 {
		t.Errorf("%d reports, from %+v to %+v", n, reports[0], reports[n-1])
	}
}

func TestClearingKeepsWhatCameSinceTheReading(t *testing.T) {
	t.Setenv(home.Variable, t.TempDir())
	spool(t, "quiet", 1, model.Event{Kind: model.Prompt})
	spool(t, "goes on", 2, model.Event{Kind: model.Prompt})
	spool(t, "ends", 3, model.Event{Kind: model.Prompt})
	backlog := ReadSpool()
	spool(t, "goes on", 4, model.Event{Kind: model.Stop})
	spool(t, "ends", 5, model.Event{Kind: model.SessionEnd})
	backlog.Clear()
	rest := ReadSpool()
	if left := rest.Reports; len(left) != 2 || left[0].Tick != 4 || left[1].Tick != 5 {
		t.Errorf("left: %+v", left)
	}
	rest.Clear()
	if files, err := os.ReadDir(SpoolDir()); err != nil || len(files) > 0 {
		t.Errorf("the spool still has %v (%v)", files, err)
	}
}

func TestALongReplyDoesNotCostItsStop(t *testing.T) {
	t.Setenv(home.Variable, t.TempDir())
	spool(t, "a", 1, model.Event{Kind: model.Stop, Facts: &model.Facts{Reply: strings.Repeat("x", maxSpoolFile)}})
	spool(t, "a", 2, model.Event{Kind: model.Idle})
	if reports := ReadSpool().Reports; len(reports) != 2 || !strings.Contains(reports[0].Event.Facts.Reply, "left out") {
		t.Errorf("got %d reports", len(reports))
	}
}

func TestTheSpoolHoldsOnlySoManySessions(t *testing.T) {
	t.Setenv(home.Variable, t.TempDir())
	for i := range maxSpoolFiles + 10 {
		spool(t, fmt.Sprint(i), i, model.Event{})
	}
	if n := len(ReadSpool().Reports); n != maxSpoolFiles {
		t.Errorf("%d reports", n)
	}
}

func TestAnEndTakesTheSessionsIDOffTheDisk(t *testing.T) {
	t.Setenv(home.Variable, t.TempDir())
	if err := home.Write(SessionFile(HashID("the-id")), []byte("the-id")); err != nil {
		t.Fatal(err)
	}
	spool(t, "the-id", 1, model.Event{Kind: model.Prompt})
	spool(t, "the-id", 2, model.Event{Kind: model.SessionEnd, Transcript: "the-id.jsonl", UserExit: true})
	_, err := os.Stat(SessionFile(HashID("the-id")))
	if reports := ReadSpool().Reports; err == nil || strings.Contains(fmt.Sprint(reports), "the-id") || len(reports) != 2 || !reports[1].Event.UserExit {
		t.Errorf("the session's file: %v; the spool: %+v", err, reports)
	}
}
