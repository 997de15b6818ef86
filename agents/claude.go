package agents

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var _ = register(Agent{
	Name:     "claude",
	Label:    "Claude Code",
	Programs: []string{"claude"},
	Home:     Home{Dir: ".claude", Variable: "CLAUDE_CONFIG_DIR"},
	Config:   claudeConfig,
	Hooks: []Hook{
		{Name: "SessionStart", Kind: SessionStart, Since: "1.0.62"},
		{Name: "UserPromptSubmit", Kind: Prompt, Since: "1.0.54"},
		{Name: "PreToolUse", Kind: ToolStart},
		{Name: "PermissionRequest", Kind: Ask, Since: "2.0.45"},
		{Name: "PostToolUse", Kind: ToolEnd},
		{Name: "PostToolUseFailure", Kind: ToolEnd, Since: "2.0.56"},
		{Name: "Notification", Kind: Waiting},
		{Name: "Stop", Kind: Stop},
		{Name: "StopFailure", Kind: Stop, Since: "2.1.78"},
		{Name: "SubagentStop", Kind: Idle, Since: "1.0.41"},
		{Name: "SessionEnd", Kind: SessionEnd, Since: "1.0.85"},
		{Name: "SubagentStart", Kind: Note, Since: "2.0.43", Optional: true},
		{Name: "PreCompact", Kind: Note, Since: "1.0.48", Optional: true},
	},
	Dialect: claudeCodeDialect{},
	Trails:  claudeTrails,
	// Cursor and Grok run these hooks too. Only the payload can tell: Claude Code
	// itself has their variables when it runs in their terminal.
	Impostor: func(_ func(string) string, payload []byte) bool {
		return slices.ContainsFunc(gjson.GetManyBytes(payload, "cursor_version", "conversation_id", "hookEventName"), gjson.Result.Exists)
	},
	Launch: Launch{
		Resume: []string{"--resume", sessionID},
		// --settings, --mcp-config and --agents are left out: their JSON may hold secrets.
		Keep: []string{
			"--model=", "--fallback-model=", "--effort=", "--agent=", "--permission-mode=", "--add-dir=...", "--plugin-dir=",
			"--tools=...", "--allowedTools=...", "--allowed-tools=...", "--disallowedTools=...", "--disallowed-tools=...",
			"--dangerously-skip-permissions", "--allow-dangerously-skip-permissions", "--restricted", "--setting-sources=",
			"--autocompact=", "--disable-slash-commands", "--chrome", "--no-chrome", "--ide", "--verbose", "--ax-screen-reader",
		},
		Inline: func(config []byte) []string { return []string{"--settings", string(config)} },
		Subcommands: []string{
			"accept-program", "agents", "attach", "auth", "auto-mode", "config", "doctor", "gateway", "import", "install", "kill", "logs",
			"mcp", "plugin", "plugins", "purge", "respawn", "rm", "setup-token", "stop", "ultrareview", "update", "upgrade",
		},
	},
	Source:  "payloads recorded from @anthropic-ai/claude-code 2.1.358; its changelog and older packages for each event's first version",
	RunWith: "2.1.358",
})

// claudeCodeDialect is claudeDialect with what only Claude Code itself does.
type claudeCodeDialect struct{}

func (claudeCodeDialect) Decode(hook Hook, payload []byte) (Event, error) {
	p, event, err := claudeDialect{}.decode(hook, payload)
	if err != nil {
		return Event{}, err
	}
	if p.Title != "" {
		event.Title = Title{Text: p.Title, Rank: Generated}
	}
	switch tool := event.Tool; {
	case hook.Kind == Waiting && p.Notice == "idle_prompt":
		event.Kind = Idle
	case hook.Kind == Waiting && event.Kind != Waiting:
		event.Kind = Ignored
	case hook.Name == "StopFailure":
		event.Summary = cmp.Or(event.Summary, gjson.GetBytes(payload, "error").Str)
	case tool == nil:
	case hook.Kind == Ask:
		event.Request = claudeRequest(tool, p)
	case hook.Name == "PostToolUseFailure" && gjson.GetBytes(payload, "is_interrupt").Bool():
		tool.Result = Unknown
	case hook.Name == "PostToolUse" && tool.Result == Unknown:
		output := gjson.ParseBytes(tool.Output)
		if tool.Name != Bash || !output.Get("interrupted").Bool() && !output.Get("backgroundTaskId").Exists() {
			tool.Result = Passed
		}
	}
	return event, nil
}

func questionsOf(tool *Tool) []Question {
	return formQuestions([]byte(gjson.GetBytes(tool.Input, "questions").Raw))
}

func claudeRequest(tool *Tool, p claudePayload) *Request {
	hold := Beside
	if p.AgentID != "" {
		hold = Hiding // a background subagent's prompt shows only once the hook has returned
	}
	switch tool.Name {
	case AskUser:
		return formRequest(questionsOf(tool), hold)
	case LeavePlan:
		plan := gjson.GetBytes(tool.Input, "plan").Str
		request := &Request{Kind: Plan, Hold: hold, Text: plan, Format: Plain, Cut: plan == "", Choices: []Choice{Allow, AcceptEdits, Deny}}
		// In some versions a plan also asks leave to run kinds of command.
		for _, asked := range gjson.GetBytes(tool.Input, "allowedPrompts").Array() {
			request.Text += "\nAlso allows " + asked.Get("tool").Str + " to: " + asked.Get("prompt").Str
		}
		return request
	}
	request := permissionFor(tool, hold)
	if request.lasting, request.Grants = claudeGrants(p.Suggestions); len(request.lasting) > 0 {
		request.Choices = []Choice{Allow, Always, Deny}
	}
	return request
}

// claudeAbility is what Claude Code acts on at each event.
func claudeAbility(hook Hook, event Event, decision Decision) ability {
	switch hook.Name {
	case "SessionStart", "PostToolUseFailure", "SubagentStart":
		return canAddContext | canWarn
	case "UserPromptSubmit", "PostToolUse":
		return canDeny | canAddContext | canWarn | canHalt
	case "PreToolUse":
		return canDeny | canRewrite | canAddContext | canWarn | canHalt
	case "PermissionRequest":
		if decision.Choice.Approves() {
			return canRewrite | canWarn
		}
		return canDeny | canHalt | canWarn
	case "Stop":
		return canDeny | canWarn | canHalt
	case "SubagentStop":
		return onceMore(event) | canWarn
	}
	return 0
}

// onceMore lets a hook send a subagent back, but not in a loop.
func onceMore(event Event) ability {
	if event.Continued {
		return 0
	}
	return canDeny
}

func (claudeCodeDialect) Encode(hook Hook, event Event, decision Decision) Reply {
	decision, unhonoured := claudeAbility(hook, event, decision).narrow(offered(hook, event, decision))
	if hook.Kind != Ask {
		return replyOf(claudeReplyTo(hook, decision), unhonoured)
	}
	out := claudeReply{SystemMessage: decision.Warning}
	switch {
	case decision.Choice == Deny || decision.Halt:
		answer := &claudeAnswer{Behavior: Deny, Message: decision.reason(), Interrupt: decision.Halt}
		out.Specific = &claudeEvent{Name: hook.Name, Decision: answer}
	case decision.Choice != "":
		if answer := claudeApproval(event, decision); answer != nil {
			out.Specific = &claudeEvent{Name: hook.Name, Decision: answer}
		}
	}
	return replyOf(out, unhonoured)
}

// offered drops an approval that the event did not ask for. On an ordinary tool
// call, one would skip the agent's own prompt.
func offered(hook Hook, event Event, decision Decision) Decision {
	if decision.Choice.Approves() && (hook.Kind != Ask || event.Request == nil || !slices.Contains(event.Request.Choices, decision.Choice)) {
		decision.Choice = ""
	}
	return decision
}

// claudeApproval is nil for a form that lacks answers. Claude Code ignores the
// approval of a form or a plan unless it carries the tool's input.
func claudeApproval(event Event, decision Decision) *claudeAnswer {
	answer := &claudeAnswer{Behavior: Allow, Input: decision.Input}
	switch request := event.Request; {
	case request.Kind == Questions:
		var input map[string]json.RawMessage
		if len(decision.Answers) != len(request.Questions) || json.Unmarshal(event.Tool.Input, &input) != nil {
			return nil
		}
		answers := map[string]string{}
		for i, question := range request.Questions {
			answers[question.Text] = strings.Join(decision.Answers[i], ", ")
		}
		input["answers"], _ = json.Marshal(answers) // text always encodes,
		answer.Input, _ = json.Marshal(input)       // as does what was just decoded
	case request.Kind == Plan:
		mode := claudeUpdate{Type: "setMode", Mode: "default", Destination: "session"}
		if decision.Choice == AcceptEdits {
			mode.Mode = "acceptEdits"
		}
		answer.Input, answer.Permissions = event.Tool.Input, []claudeUpdate{mode}
	case decision.Choice == Always:
		answer.Permissions = request.lasting
	}
	return answer
}
