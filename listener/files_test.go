package listener

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

// TestVersion1Opens must pass in every later release: never change its files.
func TestVersion1Opens(t *testing.T) {
	storeSamples(t, "v1")
	restored, problems := load()
	if len(problems) > 0 || len(restored.Sessions) != 1 {
		t.Fatalf("got %+v, %+v", restored, problems)
	}
	session, record, memory := restored.Sessions[0], restored.Records[0], restored.Memory
	spooled := wire.ReadSpool().Reports
	entries, err := history.Read()
	must(t, err)
	for got, want := range map[*string]string{
		&session.Title.Text: "fix the menu", &session.Requests[0].Text: "go test ./...", &session.Place.ID: "/dev/ttys004",
		&session.Turn.Files[0]: "/src/app/menu.go", &session.Renamed: "Menu",
		&record.SessionID: "7c1e", &record.Dir: "/src/app", &record.Home: "/accounts/work", &record.Flags[1]: "opus",
		&memory.MutedProjects[0]: "/src/noisy", &memory.Recent[0].Agent: "claude",
		&spooled[0].Event.Summary: "Fixed.", &entries[1].By: "the menu",
	} {
		if *got != want {
			t.Errorf("got %q, want %q", *got, want)
		}
	}
}

func TestAFileThatCannotBeReadIsKeptAndReported(t *testing.T) {
	for content, why := range map[string]string{`{"version":1,"records":[{`: "unexpected end of JSON", `{"version":2}`: "has version 2", `{"version":1,"records":3}`: "must be a list"} {
		emptyHome(t)
		must(t, home.Write(recordsPath(), []byte(content)))
		a := startApp(t)
		hook("UserPromptSubmit", `{"session_id":"a","cwd":"/src"}`)
		a.waitRows("running")
		if problems := a.Snapshot().Problems; len(problems) != 1 || !strings.Contains(problems[0].Text, why) || !strings.Contains(problems[0].Text, "records.json") {
			t.Errorf("%s: the problems are %+v", content, problems)
		}
		a.stop()
		aside, _ := filepath.Glob(recordsPath() + ".unread-*")
		if data, _ := os.ReadFile(strings.Join(aside, "")); string(data) != content {
			t.Errorf("%s: kept aside as %q", content, data)
		}
	}
}

func TestAFailedWriteIsReportedAndTriedAgain(t *testing.T) {
	a := newApp(t)
	must(t, os.Mkdir(recordsPath(), 0o700))
	hook("UserPromptSubmit", `{"session_id":"a","cwd":"/src"}`)
	eventually(t, "the problem", func() bool { return len(a.Snapshot().Problems) == 1 })
	must(t, os.Remove(recordsPath()))
	hook("Stop", `{"session_id":"a"}`)
	eventually(t, "the problem to go", func() bool { return len(a.Snapshot().Problems) == 0 })
	if records, err := LoadRecords(); err != nil || len(records) != 1 {
		t.Errorf("got %+v, %v", records, err)
	}
}

func TestEveryFileIsPrivate(t *testing.T) {
	a := newApp(t)
	hook("UserPromptSubmit", `{"session_id":"a","cwd":"/src"}`)
	a.waitRows("running")
	a.stop()
	hook("Stop", `{"session_id":"a"}`)
	files := 0
	must(t, filepath.Walk(home.Dir(), func(path string, info fs.FileInfo, err error) error {
		if files++; err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	if files < 8 {
		t.Errorf("only %d files were made", files)
	}
}
