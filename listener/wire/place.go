package wire

import "github.com/nodbar/nodbar/listener/proc"

// Place is the terminal that a session runs in. The hook gives Process, TTY and
// Vars; the app fills in the rest.
type Place struct {
	Process proc.ID           `json:"process,omitzero"` // the agent's
	TTY     string            `json:"tty,omitempty"`
	Vars    map[string]string `json:"vars,omitempty"`

	// ID is the same for all sessions in one terminal. Empty while it is unknown.
	ID    string  `json:"id,omitempty"`
	Name  string  `json:"name,omitempty"` // for people: "tmux %3", "iTerm2"
	Owner proc.ID `json:"owner,omitzero"` // the terminal's or multiplexer's process
}

// PlaceVariable reports whether an environment variable helps to find a terminal.
func PlaceVariable(name string) bool {
	switch name {
	case "NODBAR_TERMINAL_ID", "TERM_PROGRAM", "TMUX", "TMUX_PANE":
		return true
	}
	return false
}
