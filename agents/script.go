package agents

import (
	"errors"

	"github.com/tidwall/gjson"
)

// ScriptRequest is the request that a script makes with this tool call: a form
// for AskUser, a plan for LeavePlan, and for any other a permission.
func ScriptRequest(tool *Tool) (*Request, error) {
	in := gjson.ParseBytes(tool.Input)
	request := permissionFor(tool, Beside)
	switch tool.Name {
	case AskUser:
		if request = formRequest(formQuestions([]byte(in.Get("questions").Raw)), Beside); len(request.Questions) == 0 {
			return nil, errors.New(`"tool_input" needs "questions": a list, each with a "question"`)
		}
	case LeavePlan:
		request = &Request{Kind: Plan, Hold: Beside, Text: firstText(in, "plan"), Format: Plain, Choices: []Choice{Allow, AcceptEdits, Deny}}
		if request.Text == "" {
			return nil, errors.New(`"tool_input" needs a "plan"`)
		}
	}
	request.Bound()
	return request, nil
}
