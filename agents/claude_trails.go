package agents

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// claudeTrails tell of what fires no hook: Esc, and an answer given in the terminal.
func claudeTrails(session SessionRef) []Trail {
	trails := lineTrail(session.Transcript, claudeLine)
	if session.PID == 0 {
		return trails
	}
	return append(trails, Trail{
		Path: filepath.Join(session.Home, "sessions", strconv.Itoa(session.PID)+".json"), Whole: true,
		Read: func(data []byte) []Event { return claudeStatus(data, session.ID) },
	})
}

// claudeStatus reads the undocumented status file. It is rewritten in place, so
// it may be torn, and after /clear it tells of the process's next session.
func claudeStatus(data []byte, session string) []Event {
	file := gjson.ParseBytes(data)
	if id := file.Get("sessionId"); !gjson.ValidBytes(data) || id.Exists() && id.Str != session {
		return nil
	}
	var event Event
	if stamp := file.Get("statusUpdatedAt").Int(); stamp != 0 {
		event.At = time.UnixMilli(stamp)
	}
	switch status, reason := file.Get("status").Str, file.Get("waitingFor").Str; {
	case status == "busy":
		event.Kind = Working
	case status == "idle", status == "shell": // only a background command runs
		event.Kind = Idle
	case status == "waiting" && reason != "dialog open": // the user opened that one
		event.Kind, event.Summary = Waiting, reason
	default:
		return nil
	}
	return []Event{event}
}

func claudeLine(line []byte) []Event {
	entry := gjson.ParseBytes(line)
	switch entry.Get("type").Str {
	case "ai-title":
		return []Event{{Kind: Note, Title: Title{Text: entry.Get("aiTitle").Str, Rank: Generated}}}
	case "custom-title":
		return []Event{{Kind: Note, Title: Title{Text: entry.Get("customTitle").Str, Rank: FromUser}}}
	case "user":
	default:
		return nil
	}
	// A typed prompt is a string, so it has no first block.
	switch block := entry.Get("message.content.0"); {
	case entry.Get("isSidechain").Bool():
	case strings.HasPrefix(block.Get("text").Str, "[Request interrupted by user"):
		return []Event{{Kind: Stop, Outcome: Interrupted, At: lineTime(line)}}
	case block.Get("is_error").Bool() && (entry.Get("toolDenialKind").Exists() || entry.Get("toolUseResult").Str == "User rejected tool use"):
		return []Event{{Kind: Note, Tool: &Tool{CallID: block.Get("tool_use_id").Str, Result: Refused}, At: lineTime(line)}}
	}
	return nil
}
