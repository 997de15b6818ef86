package listener

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func push(event string, seconds float64) string {
	return fmt.Sprintf(`{"method":"feed.push","params":{"event":{"_source":"deploy","session_id":"1",%s},"wait_timeout_seconds":%g}}`, event, seconds)
}

const pushedCommand = `"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"make deploy"}`

func TestAScriptAsksAndIsAnswered(t *testing.T) {
	for _, c := range []struct{ event, text, method, reply, want string }{
		{pushedCommand, "make deploy", "permission", `"mode":"once"`, `{"kind":"permission","mode":"once"}`},
		{
			`"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":"{\"command\":\"ls\"}"`, "ls",
			"permission", `"mode":"deny","feedback":"not now"`, `{"kind":"permission","mode":"deny","feedback":"not now"}`,
		},
		{
			`"hook_event_name":"AskUserQuestion","tool_input":{"questions":[{"question":"Where?","options":[{"label":"eu"}]}]}`, "Where?",
			"question", `"selections":["eu"]`, `{"kind":"question","selections":["eu"],"answers":[["eu"]]}`,
		},
		{`"hook_event_name":"ExitPlanMode","tool_input":{"plan":"1. Ship"}`, "1. Ship", "exit_plan", `"mode":"autoAccept"`, `{"kind":"exit_plan","mode":"autoAccept"}`},
	} {
		t.Run(c.method, func(t *testing.T) {
			a := newApp(t)
			script := dial(t).send(push(c.event, 60))
			must(t, script.CloseWrite())
			request := a.waitRequest()
			if request.Text != c.text {
				t.Errorf("the text is %q", request.Text)
			}
			reply := func(method, params string) *peer {
				return dial(t).send(fmt.Sprintf(`{"method":"feed.%s.reply","params":{"request_id":%q,%s}}`, method, request.ID, params))
			}
			reply(map[bool]string{true: "question", false: "permission"}[c.method == "permission"], c.reply).wantRefusal("answer it with feed." + c.method)
			reply(c.method, `"mode":"sure"`).wantRefusal(`no mode "sure"`)
			if got := reply(c.method, c.reply).reply(); !got.OK {
				t.Fatalf("got %+v", got)
			}
			want := fmt.Sprintf(`{"status":"resolved","request_id":%q,"decision":%s}`, request.ID, c.want)
			if got := string(script.reply().Result); got != want {
				t.Errorf("the script got %s, want %s", got, want)
			}
		})
	}
}

func TestAPushTimesOut(t *testing.T) {
	a := newApp(t)
	script := dial(t).send(push(pushedCommand, 1.2))
	must(t, script.CloseWrite()) // as nc does: it is still there
	if got := string(script.reply().Result); !strings.HasPrefix(got, `{"status":"timed_out"`) || strings.Contains(got, "decision") {
		t.Errorf("the script got %s", got)
	}
	a.waitRows("idle")
}

func TestAPushGoesWithItsScript(t *testing.T) {
	a := newApp(t)
	script := dial(t).send(push(pushedCommand, 600))
	a.waitRows("needsInput")
	script.Close()
	a.waitRows("idle")
}

func TestAPushThatDoesNotWaitTellsOfAState(t *testing.T) {
	a := newApp(t)
	if got := string(dial(t).send(push(`"hook_event_name":"Stop"`, 0)).reply().Result); got != `{"status":"acknowledged"}` {
		t.Errorf("the script got %s", got)
	}
	a.waitRows("finished")
}

func TestRateLimit(t *testing.T) {
	var limit rateLimit
	now := time.Now()
	got := []bool{limit.allow(now, 2), limit.allow(now, 2), limit.allow(now.Add(999*time.Millisecond), 2), limit.allow(now.Add(time.Second), 2)}
	if fmt.Sprint(got) != "[true true false true]" {
		t.Errorf("got %v", got)
	}
}
