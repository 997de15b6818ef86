package hooks

import (
	"slices"

	"github.com/nodbar/nodbar/agents"
)

// An Event is one of an agent's events, as a hook meets it.
type Event struct {
	Agent string `json:"agent"`
	// HookType is the common name, or else the vendor's. A registration may use either.
	HookType    string `json:"hookType"`
	VendorEvent string `json:"vendorEvent"`
	// Can lists the results that the agent acts on here: allow, deny, modify, context, warning, stop.
	Can []string `json:"can"`
}

// Discover lists an agent's events.
func Discover(agent *agents.Agent) []Event {
	events := make([]Event, len(agent.Hooks))
	for i, hook := range agent.Hooks {
		events[i] = Event{Agent: agent.Name, HookType: hook.Name, VendorEvent: hook.Name, Can: honoured(agent, hook)}
		if slices.Contains(Events(), hook.Kind) {
			events[i].HookType = string(hook.Kind)
		}
	}
	return events
}

// honoured asks the agent's own encoder, so that it can't disagree with what happens.
func honoured(agent *agents.Agent, hook agents.Hook) []string {
	input := []byte(`{"command":"ls"}`)
	event := agents.Event{Kind: hook.Kind, Tool: agents.NewTool(agents.Bash, input, "")}
	if hook.Kind == agents.Ask {
		event.Request = &agents.Request{Kind: agents.Permission, Choices: []agents.Choice{agents.Allow, agents.Deny}}
	}
	can := []string{}
	try := func(name string, decision agents.Decision) {
		if reply := agent.Encode(hook, event, decision); len(reply.Unhonoured) == 0 && string(reply.Stdout) != agent.Silence(hook) {
			can = append(can, name)
		}
	}
	if hook.Kind == agents.Ask {
		try("allow", agents.Decision{Choice: agents.Allow})
	}
	try("deny", agents.Decision{Choice: agents.Deny, Message: "text"})
	if hook.Kind == agents.ToolStart {
		try("modify", agents.Decision{Input: input})
	}
	try("context", agents.Decision{Context: "text"})
	try("warning", agents.Decision{Warning: "text"})
	try("stop", agents.Decision{Halt: true, Message: "text"})
	return can
}

// Unhonoured names the result that a built-in exists to give, if the agent
// acts on it at none of the registration's events.
func Unhonoured(agent *agents.Agent, r Registration) string {
	builtin, _ := new(Dispatcher).resolve(r)
	acts := func(hook agents.Hook) bool {
		return r.Wants(agent, hook) && slices.Contains(builtin.Events, hook.Kind) && slices.Contains(honoured(agent, hook), builtin.gives)
	}
	if slices.ContainsFunc(agent.Hooks, acts) {
		return ""
	}
	return builtin.gives
}
