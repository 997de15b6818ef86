package listener

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

// storeSamples gives a new user the files of a folder in testdata, as if they were of this boot.
func storeSamples(t *testing.T, folder string) {
	emptyHome(t)
	samples := os.DirFS(filepath.Join("testdata", folder))
	must(t, fs.WalkDir(samples, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(samples, path)
		must(t, err)
		return home.Write(home.Path(path), bytes.ReplaceAll(data, []byte("THIS-BOOT"), []byte(proc.BootID())))
	}))
}

// The app passes over a field that it does not know, so one that was renamed would be lost without a word.
func TestEveryFieldOfTheSamplesIsStillRead(t *testing.T) {
	for pattern, decode := range map[string]func(string) error{
		"sessions/*.json": func(path string) error { return home.ReadJSON(path, storedVersion, &sessionFile{}) },
		"records.json":    func(path string) error { return home.ReadJSON(path, storedVersion, &recordsFile{}) },
		"memory.json":     func(path string) error { return home.ReadJSON(path, storedVersion, &memoryFile{}) },
	} {
		paths, _ := filepath.Glob("testdata/*/" + pattern)
		if len(paths) == 0 {
			t.Errorf("there is no sample of %s", pattern)
		}
		for _, path := range paths {
			if err := decode(path); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestUnfinishedWorkOfVersion1Opens(t *testing.T) {
	storeSamples(t, "v1-unfinished")
	restored, problems := load()
	if len(problems) > 0 || len(restored.Sessions) != 1 {
		t.Fatalf("got %+v, %+v", restored, problems)
	}
	session, spooled := restored.Sessions[0], wire.ReadSpool().Reports[0]
	for got, want := range map[*string]string{
		&session.Turn.Runs[0].Scope.Part: "41aa", &session.Facts.Queue[0].Error: "the agent is suspended",
		&restored.Memory.Unreadable[0].Hook: "Stop", &session.Turn.Objector: "tests", &spooled.Objector: "tests",
		&spooled.Hook: "Stop", &spooled.Event.Facts.Reply: "Fixed.\n\nShall I push?", &spooled.Event.Jobs.List[0].ID: "bk39",
	} {
		if *got != want {
			t.Errorf("got %q, want %q", *got, want)
		}
	}
}

func TestALevelOfVersion1OutlastsARestart(t *testing.T) {
	storeSamples(t, "v1-level")
	restored, problems := load()
	if len(problems) > 0 || len(restored.Sessions) != 1 {
		t.Fatalf("got %+v, %+v", restored, problems)
	}
	_, err := state.New(proc.BootID()).Apply(now(), restored)
	must(t, err)
	if level := restored.Sessions[0].Level; level.Kind != model.Working || level.Tick != 2100 {
		t.Errorf("the level is %+v", level)
	}
}

func TestAReceiptOfVersion1IsLogged(t *testing.T) {
	storeSamples(t, "v1-unfinished")
	startApp(t)
	eventually(t, "the receipt to be taken", func() bool { return len(wire.SpooledReceipts()) == 0 })
	entries, err := history.Read()
	must(t, err)
	if !history.HasAnswer("80944de6ce22324a") || !strings.Contains(entries[0].Text, "make") {
		t.Errorf("the history is %+v", entries)
	}
}
