package wire

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nodbar/nodbar/agents/model"
)

func TestAHooksLineIsTheJSONOfItsMessage(t *testing.T) {
	for _, event := range []model.Event{
		{Kind: model.ToolStart, SessionID: "one", Tool: &model.Tool{Name: "Bash"}},
		{Facts: &model.Facts{Model: "large"}},
		{Request: &model.Request{Text: "make", Questions: []model.Question{{}}}},
		{Jobs: &model.Jobs{}},
	} {
		report := Report{Agent: "codex", Event: event, Confirms: true}
		line, err := report.Line()
		if err != nil {
			t.Fatal(err)
		}
		message, _ := json.Marshal(Message{V: Version, Method: MethodReport, Report: &report})
		var got, want any
		if json.Unmarshal(line, &got) != nil || json.Unmarshal(message, &want) != nil || !cmp.Equal(got, want) {
			t.Errorf("the line is %s and the message %s", line, message)
		}
	}
}
