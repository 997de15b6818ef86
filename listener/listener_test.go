package listener

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

func allow(id string) wire.Command {
	return wire.Command{Verb: wire.Answer, Target: id, Decision: model.Decision{Choice: model.Allow}}
}

func TestAHeldHookGetsHeartbeatsAndThenItsAnswer(t *testing.T) {
	a := newApp(t)
	agent, _ := standIn(t)
	held := dial(t).report(report(agent, asking()))
	if ack, heartbeat := held.reply(), held.reply(); !ack.Wait || !heartbeat.Wait {
		t.Fatal("want an acknowledgement and a heartbeat")
	}
	_, err := wire.Do(allow(a.waitRequest().ID))
	must(t, err)
	reply := held.reply()
	for reply.Wait {
		reply = held.reply()
	}
	if reply.Decision == nil || reply.Decision.Choice != model.Allow {
		t.Errorf("the hook got %+v", reply)
	}
}

func TestARequestGoesWithItsHookUnlessThatLetGo(t *testing.T) {
	a := newApp(t)
	agent, _ := standIn(t)
	held := dial(t).report(report(agent, asking()))
	a.waitRows("needsInput")
	held.Close()
	a.waitRows("running")

	held = dial(t).report(report(agent, asking()))
	id := a.waitRequest().ID
	held.send(`{"method":"letGo"}`)
	eventually(t, "the request to be left to its terminal", func() bool { return !a.waitRequest().Answerable })
	if _, err := wire.Do(allow(id)); err == nil {
		t.Error("a request with no hook was allowed")
	}
}

func TestARowGoesWhenItsAgentIsKilled(t *testing.T) {
	a := newApp(t)
	agent, kill := standIn(t)
	dial(t).report(report(agent, asking()))
	a.waitRows("needsInput")
	kill()
	a.waitRows("")
	if requests := a.Snapshot().Requests; len(requests) > 0 {
		t.Errorf("left open: %+v", requests)
	}
}

func TestAnAgentsOwnProcessesMayNotAnswer(t *testing.T) {
	a := newApp(t)
	parent, err := proc.Get(os.Getppid())
	must(t, err)
	line := report(parent.ID, asking())
	line.Installed = true
	dial(t).report(line)
	id := a.waitRequest().ID
	for _, command := range []wire.Command{allow(id), {Verb: wire.AddRule, Target: id}, {Verb: wire.Send}, {Verb: wire.Vouch}} {
		if _, err := wire.Do(command); err == nil || !strings.Contains(err.Error(), "started by an agent") {
			t.Errorf("%s: got %v", command.Verb, err)
		}
	}
	dial(t).send(`{"method":"feed.permission.reply","params":{"mode":"once","request_id":"` + id + `"}}`).wantRefusal("started by an agent")
	_, err = a.Do(context.Background(), allow(id))
	must(t, err)
}

func TestARestart(t *testing.T) {
	a := newApp(t)
	agent, kill := standIn(t)
	dial(t).report(report(agent, model.Event{Kind: model.Prompt, Title: model.PromptTitle("build it")})).reply()
	dial(t).report(report(agent, asking()))
	id := a.waitRequest().ID
	a.stop()

	a = startApp(t)
	a.waitRows("needsInput build it")
	if _, err := wire.Do(allow(id)); err == nil {
		t.Error("a request from before the restart was allowed")
	}
	a.stop()
	must(t, wire.Spool(report(agent, model.Event{Kind: model.Stop, Summary: "built"})))

	a = startApp(t)
	if row := a.Snapshot().Sessions[0]; row.Summary != "built" || !row.Past || !row.Unread {
		t.Errorf("after the spool, the row is %+v", row)
	}
	a.stop()
	kill()

	snapshot := startApp(t).Snapshot()
	if len(snapshot.Sessions) != 0 || len(snapshot.Records) != 1 {
		t.Errorf("with the agent gone: %+v", snapshot)
	}
}

func TestAnEndedSessionsIDIsNotOnDisk(t *testing.T) {
	const payload = `{"session_id":"the-session-id","transcript_path":"/t/the-session-id.jsonl","cwd":"/src","prompt":"go","reason":"prompt_input_exit"}`
	onDisk := func() (found bool) {
		_ = filepath.WalkDir(home.Dir(), func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Type().IsRegular() {
				data, _ := os.ReadFile(path)
				found = found || strings.Contains(path+string(data), "the-session-id")
			}
			return nil
		})
		return found
	}
	a := newApp(t)
	hook("UserPromptSubmit", payload)
	eventually(t, "the live session to be stored", onDisk)
	hook("SessionEnd", payload)
	a.waitRows("")
	a.stop()
	if onDisk() {
		t.Error("the id is still there")
	}
}

func TestASecondInstanceNeverTakesALiveSocket(t *testing.T) {
	newApp(t)
	for _, step := range []string{"with the lock", "with its file deleted"} {
		if _, err := Listen(Config{}); !errors.Is(err, ErrRunning) {
			t.Errorf("%s: got %v", step, err)
		}
		must(t, os.Remove(home.Path("app.lock")))
	}
	_, err := wire.Fetch()
	must(t, err)
}

func TestADeletedSocketIsMadeAgain(t *testing.T) {
	a := newApp(t)
	socket, err := home.Socket()
	must(t, err)
	for _, path := range []string{socket, home.Dir(), socket} {
		eventually(t, "the deletion", func() bool { return os.RemoveAll(path) == nil })
		hook("UserPromptSubmit", `{"session_id":"a","prompt":"go"}`)
		a.waitRows("running go")
		eventually(t, "the socket", func() bool { _, err := wire.Fetch(); return err == nil })
		hook("Stop", `{"session_id":"a"}`)
		a.waitRows("finished go")
	}
}

func TestTheSocketIsMadeAgainInAFolderThatWasNotWatched(t *testing.T) {
	emptyHome(t)
	base, err := os.MkdirTemp("/tmp", "nb") // short, so that the socket is inside it
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(base) })
	link := filepath.Join(base, "link")
	leadTo := func(target string) {
		must(t, os.Symlink(target, link+".new"))
		must(t, os.Rename(link+".new", link))
	}
	must(t, os.Mkdir(filepath.Join(base, "first"), 0o700))
	must(t, os.Mkdir(filepath.Join(base, "second"), 0o700))
	leadTo("first")
	t.Setenv(home.Variable, filepath.Join(link, "n"))
	a := startApp(t)

	leadTo(os.DevNull)
	must(t, os.Remove(filepath.Join(base, "first", "n", "hooks.sock")))
	eventually(t, "the problem", func() bool {
		return slices.ContainsFunc(a.Problems().List(), func(p problem.Problem) bool { return p.Remedy == "restart nodbar" })
	})
	leadTo("second")
	eventually(t, "the socket", func() bool { _, err := wire.Fetch(); return err == nil })
}

func TestALongHomePath(t *testing.T) {
	emptyHome(t)
	t.Setenv(home.Variable, filepath.Join(t.TempDir(), strings.Repeat("long", 50)))
	a := startApp(t)
	dial(t).send(`{"terminalId":"t","event":"running"}`).reply()
	a.waitRows("running")
}

func TestWatchSeesTheLastOfManyChanges(t *testing.T) {
	newApp(t)
	script, done := dial(t), errors.New("done")
	sent := false
	err := wire.Watch(t.Context(), func(snapshot *wire.Snapshot) error {
		if !sent {
			sent = true
			script.send(strings.Repeat(`{"terminalId":"t","event":"running"}`+"\n", 100) + `{"terminalId":"t","event":"finished"}`)
		} else if len(snapshot.Sessions) == 1 && snapshot.Sessions[0].State == wire.Finished {
			return done
		}
		return nil
	})
	if !errors.Is(err, done) {
		t.Error(err)
	}
}
