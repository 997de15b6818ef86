package remote

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
)

// A login is a local process through which the user works on a host, such as an ssh in a terminal.
type login struct {
	place   wire.Place
	started time.Time
}

// logins finds them among this machine's processes, the newest first.
func (h Host) logins() []login {
	var found []login
	all, _ := proc.List()
	for _, p := range all {
		if p.TTY == "" || p.Group != p.Foreground || !h.mayLogIn(p.Name) {
			continue
		}
		if args, _ := proc.Args(p.PID); len(args) > 0 && h.logsIn(args) {
			found = append(found, login{wire.Place{Process: p.ID}, p.Started()})
		}
	}
	slices.SortFunc(found, func(a, b login) int { return b.started.Compare(a.started) })
	return found
}

// mayLogIn takes the kernel's name for a program, which may be cut short.
func (h Host) mayLogIn(name string) bool {
	if h.SSH == "" {
		return name != "" && strings.HasPrefix(filepath.Base(h.Pipe[0]), name)
	}
	return name == "ssh" || name == "mosh-client"
}

func (h Host) logsIn(args []string) bool {
	switch {
	case h.SSH == "":
		// The last word that is no flag names the container, pod or machine.
		for _, word := range slices.Backward(h.Pipe) {
			if !strings.HasPrefix(word, "-") {
				return slices.Contains(args[1:], word)
			}
		}
		return false
	case filepath.Base(args[0]) == "mosh-client":
		return slices.ContainsFunc(strings.Fields(strings.Join(args[1:], " ")), h.sameMachine)
	}
	for i := 1; i < len(args); i++ {
		flags, isFlag := strings.CutPrefix(args[i], "-")
		if !isFlag {
			return h.sameMachine(args[i])
		}
		switch at := strings.IndexAny(flags, "BbcDEeFIiJLlmOoPpQRSWw"); {
		case at >= 0 && flags[at] == 'W': // only a hop on the way to another host
			return false
		case at >= 0 && at == len(flags)-1:
			i++ // the flag's value
		}
	}
	return false
}

func (h Host) sameMachine(destination string) bool {
	machine := func(text string) string {
		text = strings.TrimPrefix(text, "ssh://")
		return text[strings.LastIndex(text, "@")+1:]
	}
	return strings.EqualFold(machine(destination), machine(h.SSH))
}

// showing picks the logins behind those that a host has seen, by when each began:
// addresses and ports change on the way, but ages do not. Logins that began at
// about the same time can't be told apart, so there may be several.
func showing(logins []login, age time.Duration) []login {
	const (
		clockError   = time.Second
		slowestLogin = 2 * time.Minute
		together     = 3 * time.Second
	)
	began := time.Now().Add(-age)
	var found []login
	for _, l := range logins {
		lead := began.Sub(l.started)
		if lead > -clockError && lead < slowestLogin && (found == nil || found[0].started.Sub(l.started) < together) {
			found = append(found, l)
		}
	}
	return found
}
