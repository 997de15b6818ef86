package claude

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/agents/dialect"
	"github.com/nodbar/nodbar/agents/model"
)

// trails are the files that show what fires no hook, such as a retry or an answer given in the terminal.
func trails(session model.SessionRef) []model.Trail {
	var files []model.Trail
	// The status comes first: a call to the model counts only while the session is known to work.
	if session.PID != 0 {
		files = append(files, model.Trail{
			Path: statusFile(session), Whole: true,
			Read: func(data []byte) []model.Event { return readStatus(data, session.ID) },
		})
	}
	if session.Transcript == "" {
		return files
	}
	own := new(calls)
	files = append(files, model.Trail{
		Path: session.Transcript,
		Read: new(progress).before(func(line []byte) []model.Event { return append(own.read(line), readLine(line)...) }),
	})
	for subagent := range strings.FieldsSeq(session.Subagents) {
		if model.ValidSessionID(subagent) {
			files = append(files, model.Trail{Path: subagentFile(session.Transcript, subagent, ".jsonl"), Read: (&calls{subagent: subagent}).read})
		}
	}
	return files
}

func subagentFile(transcript, subagent, extension string) string {
	return filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents", "agent-"+subagent+extension)
}

// beganInForeground reports whether a subagent was started so that its prompts show beside
// its hooks. The user may have sent it to the background since.
func beganInForeground(transcript, subagent string) bool {
	return model.ValidSessionID(subagent) &&
		gjson.GetBytes(dialect.PartOf(subagentFile(transcript, subagent, ".meta.json"), 0, 64<<10), "requestShape").Str == "foreground"
}

func statusFile(session model.SessionRef) string {
	return filepath.Join(session.Home, "sessions", strconv.Itoa(session.PID)+".json")
}

// readStatus reads the undocumented status file. It is rewritten in place, so
// it may be torn, and after /clear it describes the process's next session.
func readStatus(data []byte, session string) []model.Event {
	file := gjson.ParseBytes(data)
	if id := file.Get("sessionId"); !gjson.ValidBytes(data) || id.Exists() && id.Str != session {
		return nil
	}
	if event := levelOf(file); event.Level {
		return []model.Event{event}
	}
	return nil
}

// levelOf gives a Note where the file does not tell what the session does.
func levelOf(file gjson.Result) model.Event {
	event := model.Event{Kind: model.Note, Level: file.Get("status").Exists()}
	if stamp := file.Get("statusUpdatedAt").Int(); stamp != 0 {
		event.At = time.UnixMilli(stamp)
	}
	switch status, reason := file.Get("status").Str, file.Get("waitingFor").Str; {
	case file.Get("parkedJobId").Str != "": // the conversation goes on in a worker
	case status == "busy":
		event.Kind = model.Working
	case status == "idle", status == "shell": // only a background command runs
		event.Kind = model.Idle
	case status == "waiting" && reason != "dialog open": // the user opened that one, and a turn may run behind it
		event.Kind, event.Summary = model.Waiting, reason
	}
	return event
}

func readLine(line []byte) []model.Event {
	entry := gjson.ParseBytes(line)
	if entry.Get("type").Str != "user" {
		return append(dialect.TitleLine(line), readFacts(line)...)
	}
	// A typed prompt is a string, so it has no first block.
	if strings.HasPrefix(entry.Get("message.content.0.text").Str, "[Request interrupted by user") && !entry.Get("isSidechain").Bool() {
		return []model.Event{{Kind: model.Stop, Outcome: model.Interrupted, At: dialect.LineTime(line)}}
	}
	return nil
}
