package agents

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents/shell"
	"github.com/tidwall/gjson"
)

var _ = register(Agent{
	Name:     "codex",
	Label:    "Codex",
	Programs: []string{"codex"},
	Home:     Home{Dir: ".codex", Variable: "CODEX_HOME"},
	Config:   codexConfig,
	// Codex passes over events that it does not know, so none needs a version.
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart},
		{Name: "UserPromptSubmit", Kind: Prompt},
		{Name: "PreToolUse", Kind: ToolStart},
		{Name: "PermissionRequest", Kind: Ask},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "Stop", Kind: Stop},
		{Name: "Interrupt", Kind: Stop},
		{Name: "SubagentStop", Kind: Idle},
		{Name: "SessionEnd", Kind: SessionEnd},
		{Name: "SubagentStart", Kind: Note, Optional: true},
		{Name: "PreCompact", Kind: Note, Optional: true},
		{Name: "notify", Kind: Stop}, // all that a Codex from before hooks has
	},
	Dialect: codexDialect{},
	Trails:  codexTrails,
	Role:    codexRole,
	Launch: Launch{
		Resume: []string{"resume", sessionID},
		// --config is left out: its values may hold secrets.
		Keep: []string{
			"--model=", "-m=", "--profile=", "-p=", "--oss", "--local-provider=", "--sandbox=", "-s=", "--ask-for-approval=", "-a=",
			"--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--add-dir=", "--enable=", "--disable=",
			"--search", "--no-alt-screen", "--no-daemon",
		},
		Subcommands: codexSubcommands,
	},
	Source:  "payloads recorded from @openai/codex 0.177.3, and the hook schemas in it",
	RunWith: "0.177.3",
})

type codexDialect struct{}

func (codexDialect) Decode(hook Hook, payload []byte) (Event, error) {
	if hook.Name == "notify" {
		return codexNotice(payload)
	}
	event, err := claudeDialect{}.Decode(hook, payload)
	if err != nil {
		return Event{}, err
	}
	event.UserExit = false // its SessionEnd gives no reason
	switch tool := event.Tool; {
	case hook.Kind == SessionStart:
		// A resumed session's start tells nothing of its terminal.
		if source := gjson.GetBytes(payload, "source").Str; source != "resume" && source != "compact" {
			if event.Began = codexBegan(event.SessionID); event.Began.IsZero() {
				event.Began = rolloutBegan(event.Transcript)
			}
		}
	case tool == nil:
	case hook.Kind == Ask:
		event.Request = codexRequest(event, readCodexTurn(event.Transcript))
	case hook.Kind == ToolStart && tool.Name == AskUser:
		// Outside plan mode Codex may refuse the tool, and must not wait for nothing.
		hold := NoHold
		if readCodexTurn(event.Transcript).planning {
			hold = Hiding
		}
		event.Request = formRequest(questionsOf(tool), hold)
	case hook.Kind == ToolEnd && tool.Name == Edit && strings.Contains(gjson.ParseBytes(tool.Output).Str, "Success. Updated"):
		tool.Result = Passed // a command's result is only in the rollout
	}
	return event, nil
}

func codexNotice(payload []byte) (Event, error) {
	var p struct {
		Type    string   `json:"type"`
		Session string   `json:"thread-id"`
		Cwd     string   `json:"cwd"`
		Prompts []string `json:"input-messages"`
		Reply   string   `json:"last-assistant-message"`
	}
	if err := readPayload(payload, &p); err != nil || p.Type != "agent-turn-complete" {
		return Event{Kind: Ignored}, err
	}
	event := Event{SessionID: p.Session, Cwd: p.Cwd, Summary: p.Reply}
	if len(p.Prompts) > 0 {
		event.Title = PromptTitle(p.Prompts[0])
	}
	return event, nil
}

// codexBegan reads a session's start from its id, a version 7 UUID. So the
// first hook has it, though that comes only with the first prompt.
func codexBegan(id string) time.Time {
	if len(id) != 36 || id[14] != '7' {
		return time.Time{}
	}
	millis, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	if err != nil || millis > time.Now().Add(time.Hour).UnixMilli() {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}

// codexRequest is nil where Codex's own reviewer decides, and nobody is asked.
// The payload does not tell that, nor all that a command asks for: the rollout does.
func codexRequest(event Event, turn codexTurn) *Request {
	if turn.reviewed {
		return nil
	}
	tool := event.Tool
	request := permissionFor(tool, Hiding)
	if !turn.known {
		request.Hold = NoHold
	}
	// The payload's cwd is the call's, which may not be the session's.
	elsewhere := event.Cwd != "" && turn.cwd != "" && filepath.Clean(event.Cwd) != filepath.Clean(turn.cwd)
	switch tool.Name {
	case Edit:
		request.Escalated = true // Codex asks about a patch only if the sandbox would refuse it
		if elsewhere {
			request.Text = "*** In " + event.Cwd + "\n" + request.Text
		}
	case Bash:
		// Only a call that is seen to stay in the sandbox may be answered by a rule.
		calls := slices.DeleteFunc(slices.Clone(turn.calls), func(call codexCall) bool { return call.Command != tool.Command })
		request.Escalated = request.Escalated || request.Reason != "" || len(calls) == 0
		if len(calls) == 0 {
			calls = turn.calls // a hook rewrote the command, so it may be any of these
		}
		for _, call := range calls {
			request.Escalated = request.Escalated || call.Sandbox != "" && call.Sandbox != "use_default"
			if !usualShell(call.Shell) {
				request.Text = shell.Quote(call.Shell, "-c", request.Text)
			}
			if len(call.Permissions) > 0 {
				request.Text += "\n# with the permissions " + gjson.GetBytes(call.Permissions, "@ugly").Raw
			}
		}
		if elsewhere {
			request.Text = "cd " + shell.Quote(event.Cwd) + " && " + request.Text
		}
	}
	return request
}

func usualShell(path string) bool {
	dir, name := filepath.Split(path)
	return path == "" || slices.Contains([]string{"", "/bin/", "/usr/bin/"}, dir) && slices.Contains([]string{"sh", "bash", "zsh"}, name)
}

// codexAbility matters more than most: Codex voids a whole reply over one field that it lacks.
func codexAbility(hook Hook, event Event) ability {
	switch hook.Name {
	case "SessionStart":
		return canAddContext | canWarn | canHalt
	case "UserPromptSubmit", "PostToolUse":
		return canDeny | canAddContext | canWarn | canHalt
	case "PreToolUse":
		return canDeny | canRewrite | canAddContext | canWarn
	case "PermissionRequest":
		return canDeny | canWarn
	case "Stop":
		return canDeny | canWarn | canHalt
	case "SubagentStop":
		return onceMore(event) | canWarn
	case "SubagentStart":
		return canAddContext | canWarn
	case "Interrupt", "PreCompact":
		return canWarn
	}
	return 0
}

func (codexDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	decision = offered(hook, event, answersAsRefusal(event, decision))
	decision, unhonoured := codexAbility(hook, event).narrow(decision)
	if decision.Halt && hook.Kind == ToolEnd {
		// Codex puts the reason in place of the tool's result, and goes on.
		unhonoured = append(unhonoured, PartHalt)
	}
	out := claudeReplyTo(hook, decision)
	if out.Specific != nil && out.Specific.Input != nil {
		// Codex takes a new input only with this word, and still asks for approval afterwards.
		out.Specific.Permission = Allow
	}
	return replyOf(out, unhonoured)
}
