package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Factory's Droid uses Claude Code's hook format, but has no event for a
// request, a failed tool or a failed turn. Its transcript has the last two.
var _ = register(Agent{
	Name:     "factory",
	Label:    "Factory Droid",
	Programs: []string{"droid"},
	Home:     Home{Dir: ".factory", Variable: "FACTORY_HOME_OVERRIDE", Below: ".factory"},
	Config:   Config{Files: factoryFiles},
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart},
		{Name: "UserPromptSubmit", Kind: Prompt},
		{Name: "PreToolUse", Kind: ToolStart, Gate: true},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "Notification", Kind: Waiting},
		{Name: "Stop", Kind: Stop},
		{Name: "SessionEnd", Kind: SessionEnd},
	},
	Dialect: factoryDialect{},
	Trails: func(session SessionRef) []Trail {
		if session.Transcript == "" {
			return nil
		}
		return []Trail{{Path: session.Transcript, Read: factoryLine}}
	},
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		Keep:   []string{"--auto=", "--use-spec", "--disable-builtin-skills"},
	},
	Source:  "the npm package droid 0.215.0",
	RunWith: "headless, 0.215.0",
})

// factoryFiles follows the user. Once hooks.json exists Droid ignores the hooks
// in settings.json, so making that file would switch the user's own off.
func factoryFiles(w Wiring) []File {
	files := nestedHooks("settings.json", time.Second)(w)
	for _, path := range []string{"hooks.json", "hooks/hooks.json"} {
		if _, err := os.Stat(filepath.Join(w.Home, path)); err == nil {
			files[0].Path = path
			for i := range files[0].Entries {
				files[0].Entries[i].Path = files[0].Entries[i].Path[1:] // its events are at the top
			}
			break
		}
	}
	return files
}

type factoryDialect struct{}

func (factoryDialect) Decode(hook Hook, payload []byte) (Event, error) {
	event, err := claudeDialect{}.Decode(hook, payload)
	switch {
	case err != nil:
	case hook.Kind == Waiting && gjson.GetBytes(payload, "notification_type").Str == "idle_prompt":
		// Droid sends this in place of Stop when the user interrupts.
		event.Kind, event.Outcome, event.Summary = Stop, Interrupted, ""
	case hook.Kind == ToolStart && event.Tool != nil && event.Tool.Name == AskUser:
		event.Request = terminalQuestion(event.Tool)
	case hook.Kind == ToolEnd && event.Tool != nil && event.Tool.Name == Bash:
		if strings.HasSuffix(gjson.ParseBytes(event.Tool.Output).Str, "[Process exited with code 0]") {
			event.Tool.Result = Passed
		}
	case hook.Kind == Stop:
		var text string
		lines := newestLines(event.Transcript)
		if event.Outcome, text = factoryEnding(lines); event.Outcome == "" && factoryCommandFailed(lines) {
			event.Outcome = Errors
		}
		event.Summary = cmp.Or(text, event.Summary)
	}
	return event, err
}

// factoryEnding reads the last message. When the turn died it is an error that only the user sees.
func factoryEnding(newest [][]byte) (Outcome, string) {
	for _, line := range newest {
		message := gjson.GetBytes(line, "message")
		if !message.Exists() || message.Get("hookEventName").Exists() {
			continue
		}
		text := message.Get(`content.#(type=="text").text`).Str
		switch {
		case message.Get("role").Str == "assistant":
			return "", text
		case message.Get("visibility").Str == "user_only" && text != "":
			reason, _, _ := strings.Cut(text, "\n")
			return Failed, reason
		}
		break
	}
	return "", ""
}

// factoryCommandFailed reads back to the turn's prompt.
func factoryCommandFailed(newest [][]byte) bool {
	for _, line := range newest {
		message := gjson.GetBytes(line, "message")
		if message.Get("role").Str != "user" || message.Get("visibility").Exists() {
			continue
		}
		if !message.Get(`content.#(type=="tool_result")`).Exists() {
			break
		}
		if message.Get(`content.#(is_error==true)#|#(content%"Error: Command failed*")`).Exists() {
			return true
		}
	}
	return false
}

func factoryLine(line []byte) []Event {
	entry := gjson.ParseBytes(line)
	if title := entry.Get("title").Str; entry.Get("type").Str == "session_start" && title != "" && title != "New Session" {
		rank := Generated
		if entry.Get("isSessionTitleManuallySet").Bool() {
			rank = FromUser
		}
		return []Event{{Kind: Note, Title: Title{Text: title, Rank: rank}}}
	}
	return nil
}

func (factoryDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	var can ability
	switch hook.Kind {
	case SessionStart:
		can = canAddContext
	case Prompt, ToolEnd:
		can = canDeny | canAddContext | canWarn | canHalt
	case ToolStart:
		can = canDeny | canRewrite | canWarn | canHalt
	case Stop:
		can = canDeny | canWarn | canHalt
	}
	return claudeReplyWithin(can, hook, event, decision)
}
