package dialect

import (
	"bytes"
	"math"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/agents/model"
)

// TitleTrail reads the titles in a transcript that has them as Claude Code's does.
func TitleTrail(session model.SessionRef) []model.Trail {
	return LineTrail(session.Transcript, TitleLine)
}

// TitleLine reads one line of such a transcript.
func TitleLine(line []byte) []model.Event {
	switch gjson.GetBytes(line, "type").Str {
	case "ai-title":
		return TitleNote(gjson.GetBytes(line, "aiTitle").Str, false)
	case "custom-title":
		return TitleNote(gjson.GetBytes(line, "customTitle").Str, true)
	}
	return nil
}

// TitleNote reports a title that the agent generated, or that the user typed. An empty one gives no event.
func TitleNote(title string, fromUser bool) []model.Event {
	if title == "" {
		return nil
	}
	rank := model.Generated
	if fromUser {
		rank = model.FromUser
	}
	return []model.Event{{Kind: model.Note, Title: model.Title{Text: title, Rank: rank}}}
}

// LineTrail follows one JSON-lines file, if its path is known.
func LineTrail(path string, read func(line []byte) []model.Event) []model.Trail {
	if path == "" {
		return nil
	}
	return []model.Trail{{Path: path, Read: read}}
}

// LineTime is a transcript line's time, or zero.
func LineTime(line []byte) time.Time {
	at, _ := time.Parse(time.RFC3339, gjson.GetBytes(line, "timestamp").Str)
	return at
}

// EndOf gives up to size bytes from the end of a transcript, for agents whose
// hooks leave out the prompt or the reply. What can't be read gives nothing.
func EndOf(path string, size int64) []byte { return PartOf(path, math.MaxInt64, size) }

// PartOf gives up to size bytes from an offset, or the last ones if the file ends sooner.
func PartOf(path string, offset, size int64) []byte {
	// O_NONBLOCK, so that a pipe in the file's place can't hold the agent up.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data := make([]byte, min(size, info.Size()))
	n, _ := file.ReadAt(data, min(offset, max(info.Size()-size, 0)))
	return data[:n]
}

// NewestLines gives the last lines of a JSON-lines transcript, newest first.
func NewestLines(path string) [][]byte {
	lines := bytes.Split(EndOf(path, 256<<10), []byte("\n"))
	slices.Reverse(lines)
	return slices.DeleteFunc(lines, func(line []byte) bool {
		return !bytes.HasPrefix(line, []byte("{")) || !bytes.HasSuffix(bytes.TrimSpace(line), []byte("}"))
	})
}
