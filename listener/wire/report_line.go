package wire

import (
	"encoding/json"

	"github.com/nodbar/nodbar/agents/model"
)

// In a new process, encoding/json takes time to prepare for every type that it could meet.
// So a hook sends its report in these forms, which give the same JSON as a Message.
type (
	reportMessage struct {
		V      int        `json:"v"`
		Method Method     `json:"method"`
		Report leanReport `json:"report"`
	}
	leanReport struct {
		*Report
		Event leanEvent `json:"event"`
	}
	// leanEvent has the large parts that few events carry behind interfaces, which need no preparing while nil.
	leanEvent struct {
		*model.Event
		Facts   any `json:"facts,omitempty"`
		Request any `json:"request,omitempty"`
		Jobs    any `json:"jobs,omitempty"`
	}
)

// Line is the report as a hook sends it.
func (r Report) Line() ([]byte, error) {
	r.dropLongCommand()
	event := leanEvent{&r.Event, ifSet(r.Event.Facts), ifSet(r.Event.Request), ifSet(r.Event.Jobs)}
	line, err := json.Marshal(reportMessage{Version, MethodReport, leanReport{&r, event}})
	return append(line, '\n'), err
}

// ifSet gives a nil interface for a nil pointer, so that JSON leaves it out.
func ifSet[T any](pointer *T) any {
	if pointer == nil {
		return nil
	}
	return pointer
}

// MaxToolCommand is the longest command that the app looks into for test runs. A request has its own, whole text.
const MaxToolCommand = 4 << 10

func (r *Report) dropLongCommand() {
	if tool := r.Event.Tool; tool != nil && len(tool.Command) > MaxToolCommand {
		r.Event.Tool = new(*tool)
		r.Event.Tool.Command = ""
	}
}
