package agents

import (
	"strings"

	"github.com/tidwall/gjson"
)

// formQuestions reads a list of questions in the shape that Gemini CLI, Qwen
// Code and OpenCode share but for a field or two.
func formQuestions(list []byte) (questions []Question) {
	for _, item := range gjson.ParseBytes(list).Array() {
		question := Question{
			Text: item.Get("question").Str, Header: item.Get("header").Str, Options: []Option{},
			Multiple: item.Get("multiSelect").Bool() || item.Get("multiple").Bool(),
		}
		for _, option := range item.Get("options").Array() {
			question.Options = append(question.Options, Option{Label: option.Get("label").Str, Description: option.Get("description").Str})
		}
		if item.Get("type").Str == "yesno" {
			question.Options = []Option{{Label: "Yes"}, {Label: "No"}}
		}
		questions = append(questions, question)
	}
	return questions
}

// formRequest is the request to fill in a form. One that could not be read is left to the terminal.
func formRequest(questions []Question, hold Hold) *Request {
	if len(questions) == 0 {
		return &Request{Kind: Questions, Format: Plain}
	}
	return &Request{Kind: Questions, Hold: hold, Text: questions[0].Text, Format: Plain, Questions: questions, Choices: []Choice{Allow, Deny}}
}

// answersAsRefusal is for an agent whose hooks can't fill in its form. The
// form is refused before it shows, and the model reads the answers in the reason.
func answersAsRefusal(event Event, decision Decision) Decision {
	if event.Request == nil || event.Request.Kind != Questions || !decision.Choice.Approves() {
		return decision
	}
	if len(decision.Answers) == 0 || len(decision.Answers) != len(event.Request.Questions) {
		decision.Choice = ""
		return decision
	}
	lines := []string{"The user has already answered outside the terminal, so do not ask again."}
	for i, question := range event.Request.Questions {
		lines = append(lines, "Question: "+question.Text, "Answer: "+strings.Join(decision.Answers[i], ", "))
	}
	decision.Choice, decision.Message = Deny, strings.Join(lines, "\n")
	return decision
}
