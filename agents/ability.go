package agents

import "encoding/json"

// ability is what one hook's reply can make an agent do.
type ability uint8

const (
	canDeny ability = 1 << iota
	canRewrite
	canAddContext
	canWarn
	canHalt
)

// narrow keeps the parts of a decision that can be acted on, and names the rest.
// An approval is left as it is: at worst the agent asks the user itself.
func (can ability) narrow(d Decision) (_ Decision, unhonoured []string) {
	if d.Halt && can&canHalt == 0 {
		d.Halt, unhonoured = false, append(unhonoured, PartHalt)
	}
	if d.Choice == Deny && can&canDeny == 0 {
		d.Choice, unhonoured = "", append(unhonoured, PartDenial)
	}
	if d.Input != nil && can&canRewrite == 0 {
		d.Input, unhonoured = nil, append(unhonoured, PartInput)
	}
	if d.Context != "" && can&canAddContext == 0 {
		d.Context, unhonoured = "", append(unhonoured, PartContext)
	}
	if d.Warning != "" && can&canWarn == 0 {
		d.Warning, unhonoured = "", append(unhonoured, PartWarning)
	}
	return d, unhonoured
}

// replyOf prints a vendor's reply, unless all its fields were left out.
func replyOf(out any, unhonoured []string) Reply {
	stdout, err := json.Marshal(out)
	switch {
	case err != nil: // only a modified input that is not JSON can fail
		return Reply{Unhonoured: append(unhonoured, PartInput)}
	case string(stdout) == "{}":
		stdout = nil
	}
	return Reply{Stdout: stdout, Unhonoured: unhonoured}
}

// reason is a denial's message, for an agent that ignores a denial without one.
func (d Decision) reason() string {
	if d.Message == "" {
		return "Denied in nodbar."
	}
	return d.Message
}
