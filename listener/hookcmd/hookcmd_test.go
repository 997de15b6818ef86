package hookcmd

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

const request = `{"session_id":"a","cwd":"/src","tool_name":"Bash","tool_input":{"command":"make"}}`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func emptyHome(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv(home.Variable, "")
	must(t, home.Prepare())
}

func run(t *testing.T, agent, event string, stdin io.Reader) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	if status := Run(agent, event, stdin, &out, &errs); status != 0 {
		t.Fatalf("exit status %d: %s", status, &errs)
	}
	return out.String(), errs.String()
}

// pretendApp has its replies ready before the hook asks, so that a slow machine changes nothing.
func pretendApp(t *testing.T, replies string, hangUp bool) {
	path, err := home.Socket()
	must(t, err)
	listener, err := net.Listen("unix", path)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, replies)
		if _, _ = bufio.NewReader(conn).ReadBytes('\n'); !hangUp {
			<-t.Context().Done()
		}
	}()
}

func TestNoAnswerIsNeverAllow(t *testing.T) {
	awayLimit = 300 * time.Millisecond
	defer func() { awayLimit = wire.AwayLimit }()
	const hold = `{"ok":true,"hold":true}` + "\n"
	for name, c := range map[string]struct {
		replies string
		hangUp  bool
	}{
		"frozen":                   {"", false},
		"killed at once":           {"", true},
		"killed while holding":     {hold, true},
		"frozen while holding":     {hold, false},
		"killed within its answer": {hold + `{"ok":true,"decision":{"choice":"allow"}}`, true},
		"it speaks nonsense":       {"allow\n", false},
		"it refuses":               {`{"ok":false,"decision":{"choice":"allow"}}` + "\n", false},
		"a choice not on offer":    {`{"ok":true,"decision":{"choice":"bypass"}}` + "\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			emptyHome(t)
			pretendApp(t, c.replies, c.hangUp)
			if out, _ := run(t, "claude", "PermissionRequest", strings.NewReader(request)); out != "" {
				t.Errorf("the agent was told %s", out)
			}
		})
	}
}

func TestAnEventThatIsNotAcknowledgedIsSpooled(t *testing.T) {
	emptyHome(t)
	t.Setenv("TMUX_PANE", "%3")
	t.Setenv("API_KEY", "secret")
	run(t, "claude", "UserPromptSubmit", strings.NewReader(`{"session_id":"a","prompt":"app down"}`))
	pretendApp(t, "", false)
	run(t, "claude", "UserPromptSubmit", strings.NewReader(`{"session_id":"a","prompt":"app frozen"}`))
	spooled := wire.ReadSpool().Reports
	if len(spooled) != 2 || spooled[0].Event.Summary != "app down" || spooled[1].Event.Summary != "app frozen" {
		t.Fatalf("got %+v", spooled)
	}
	if vars := spooled[0].Place.Vars; vars["TMUX_PANE"] != "%3" || vars["API_KEY"] != "" {
		t.Errorf("TMUX_PANE is %q, and API_KEY is %q", vars["TMUX_PANE"], vars["API_KEY"])
	}
}

func TestABadPayloadNeverFailsTheAgent(t *testing.T) {
	emptyHome(t)
	for payload, why := range map[string]string{"": "payload", "{": "payload", "[]": "payload", strings.Repeat("[", 600): "nests"} {
		for _, agent := range agents.All() {
			hook := agent.Hooks[0]
			if out, errs := run(t, agent.Name, hook.Name, strings.NewReader(payload)); out != agent.Silence(hook) || !strings.Contains(errs, why) {
				t.Errorf("%s with %.10q: printed %q and %q", agent.Name, payload, out, errs)
			}
		}
	}
	if status := Run("claude", "NoSuchEvent", nil, io.Discard, io.Discard); status != 1 {
		t.Errorf("an unknown event exits with %d", status)
	}
}

func TestAnAgentThatLeavesItsInputOpen(t *testing.T) {
	emptyHome(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	defer writer.Close()
	_, err = writer.WriteString(request)
	must(t, err)
	if _, errs := run(t, "claude", "PreToolUse", reader); errs != "" || len(wire.ReadSpool().Reports) != 1 {
		t.Errorf("not reported: %s", errs)
	}
}

func TestDisable(t *testing.T) {
	emptyHome(t)
	t.Setenv(DisableVariable, "1")
	if run(t, "claude", "PreToolUse", strings.NewReader(request)); len(wire.ReadSpool().Reports) != 0 {
		t.Error("it was reported")
	}
}

func TestAnInstalledHookUsesItsOwnFolder(t *testing.T) {
	emptyHome(t)
	dir, self := t.TempDir(), os.Args[0]
	defer func() { os.Args[0] = self }()
	os.Args[0] = filepath.Join(dir, "bin", "nodbar-hook")
	must(t, os.WriteFile(filepath.Join(dir, "connections.json"), nil, 0o600))
	run(t, "claude", "PreToolUse", strings.NewReader(request))
	if spooled := wire.ReadSpool().Reports; home.Dir() != dir || len(spooled) != 1 {
		t.Errorf("in %s: %+v", home.Dir(), spooled)
	}
}

// decided gives what is reported, and what the agent is told, when the user's hooks have decided this.
func decided(t *testing.T, agentName, eventName string, decision model.Decision) (wire.Report, model.Decision) {
	agent, err := agents.Find(agentName)
	must(t, err)
	hook, err := agent.Hook(eventName)
	must(t, err)
	event, err := agent.Decode(hook, []byte(request))
	must(t, err)
	report := wire.Report{Event: event}
	decision = (&call{agent: agent, hook: hook}).applyUserHooks(event, decision, &report)
	return report, decision
}

func TestAReportTellsWhatTheAgentWillDo(t *testing.T) {
	deny := model.Decision{Choice: model.Deny, Message: "no"}
	if report, _ := decided(t, "claude", "Stop", deny); report.Event.Kind != model.Note {
		t.Errorf("a turn that goes on is reported as %s", report.Event.Kind)
	}
	if report, _ := decided(t, "claude", "PreToolUse", deny); report.Event.Kind != model.ToolEnd || report.Event.Tool.Result != model.Refused {
		t.Errorf("a blocked tool is reported as %+v", report.Event)
	}
	if report, _ := decided(t, "claude", "PermissionRequest", deny); report.Decided != model.Deny {
		t.Errorf("a denied request is reported as %+v", report)
	}
	objection := model.Decision{Objector: "tests", Warning: "still failing"}
	if report, _ := decided(t, "claude", "Stop", objection); report.Event.Kind != model.Stop || report.Objector != "tests" {
		t.Errorf("a turn that a hook still objects to is reported as %+v", report)
	}
	rewrite := model.Decision{Input: json.RawMessage(`{"command":"make clean"}`)}
	if report, _ := decided(t, "claude", "PermissionRequest", rewrite); report.Event.Request.Text != "make clean" {
		t.Errorf("the user would approve %q", report.Event.Request.Text)
	}
	report, told := decided(t, "rovodev", string(model.Stop), deny)
	if report.Event.Kind != model.Stop || !strings.Contains(report.Warning, "can't act on a hook's denial") || told.Warning == "" {
		t.Errorf("a denial that can't be honoured is reported as %+v", report)
	}
}
