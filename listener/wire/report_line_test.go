package wire

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/proc"
)

func toolReport() Report {
	return Report{
		Agent: "claude", Session: HashID("one"), Tick: 1, Hook: "PreToolUse", Installed: true, Confirms: true, Namespace: "pid:[1]",
		Place: Place{Process: proc.ID{PID: 2, Start: 3}, TTY: "/dev/pts/4", Vars: map[string]string{"TMUX_PANE": "%5"}},
		Event: model.Event{
			Kind: model.ToolStart, SessionID: "one", Cwd: "/src", Transcript: "/one.jsonl",
			Tool: model.NewTool("Bash", json.RawMessage(`{"command":"make"}`), "/src"), Facts: &model.Facts{Model: "large", Context: model.Context{Window: 1000}, Doing: "Build it"},
		},
	}
}

func TestAHooksLineIsTheJSONOfItsMessage(t *testing.T) {
	for _, base := range []Report{{}, toolReport()} {
		eachField(base, func(field string, report Report) {
			message, _ := json.Marshal(Message{V: Version, Method: MethodReport, Report: &report})
			line, err := report.Line()
			var got, want any
			if err != nil || json.Unmarshal(line, &got) != nil || json.Unmarshal(message, &want) != nil || !cmp.Equal(got, want) {
				t.Errorf("with %s the line is %s (%v) and the message %s", field, line, err, message)
			}
		})
	}
}

func TestAToolCallsReportHasTheShortForm(t *testing.T) {
	report := toolReport()
	report.Event.Request = model.PermissionFor(report.Event.Tool, model.Gate)
	if _, whole := report.short(); !whole {
		t.Error("the short form leaves something out")
	}
	if !cmp.Equal(report.Event.Facts, toolReport().Event.Facts) {
		t.Errorf("the report's own facts became %+v", report.Event.Facts)
	}
}
