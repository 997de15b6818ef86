package listener

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/hookcmd"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/repo"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

// typedWithin allows for Linux, which moves a terminal's access time only every eight seconds.
const typedWithin = 10 * time.Second

// originOf looks into the process that ran a hook.
func (l *Listener) originOf(report wire.Report) state.Origin {
	process := report.Place.Process
	agent, err := agents.Find(report.Agent)
	if err != nil || !process.Alive() {
		return state.Origin{Place: l.identify(report.Place)}
	}
	args, _ := proc.Args(process.PID)
	if report.Event.Served || shared(agent, process.PID, args) {
		// Its variables and ancestors are those of whichever terminal started it.
		var origin state.Origin
		if client, err := proc.Get(report.Event.Client); err == nil {
			args, _ := proc.Args(client.PID)
			origin = l.originAt(wire.Place{Process: client.ID, TTY: client.TTY})
			origin.Flags = agent.KeptFlags(args)
		} else if errors.Is(err, proc.ErrGone) {
			// A client that has exited since, as while the app was down, ends its session. With no client, this is zero.
			origin.Place.Process.PID = report.Event.Client
		}
		origin.Server, origin.Guarded = process, true
		return origin
	}
	origin := l.originAt(report.Place)
	origin.Guarded, origin.Flags = report.Installed || agent.Runs(args), agent.KeptFlags(args)
	if agent.Roster != nil && len(origin.Ancestors) > 0 {
		if args, _ := proc.Args(origin.Ancestors[0].PID); agent.Roster.Hosts(args) {
			origin.Worker, origin.Ancestors = true, nil // Whichever session started the workers is not this one's parent.
		}
	}
	return origin
}

// placeOutsideSandbox mends the report of a hook whose sandbox numbers processes in its own way.
// hook is the pid that the kernel gives for it here, or 0 if it has gone.
func placeOutsideSandbox(report *wire.Report, hook int) {
	if report.Namespace == "" || report.Namespace == ownNamespace() {
		return
	}
	report.Event.Client = 0
	var process proc.Info
	if self, err := proc.Get(hook); err == nil {
		agent, _ := agents.Find(report.Agent) // checkReport has found it.
		event, _ := agent.Hook(report.Hook)
		process, _ = hookcmd.AgentAbove(self.Parent, event.Supervised)
	}
	report.Place.Process, report.Place.TTY = process.ID, process.TTY
}

var ownNamespace = sync.OnceValue(proc.Namespace)

// shared reports whether a process is the server that an agent's terminals share.
func shared(agent *model.Agent, pid int, args []string) bool {
	if agent.Role == nil {
		return false
	}
	if role := agent.Role(args); !role.Hosted {
		return role.Server
	}
	for _, starter := range proc.Ancestors(pid) {
		args, _ := proc.Args(starter.PID)
		if !agent.Runs(args) {
			// Only a server that terminals share outlives what started it.
			return starter.PID == 1 || starter.Name == "systemd"
		} else if agent.Role(args).Client {
			return true
		}
	}
	return false
}

func (l *Listener) originAt(place wire.Place) state.Origin {
	origin := state.Origin{Place: l.identify(place)}
	for _, ancestor := range proc.Ancestors(place.Process.PID) {
		origin.Ancestors = append(origin.Ancestors, ancestor.ID)
	}
	return origin
}

func (l *Listener) identify(place wire.Place) wire.Place {
	if l.config.Identify != nil {
		return l.config.Identify(place)
	}
	place.ID = cmp.Or(place.Vars["NODBAR_TERMINAL_ID"], place.TTY)
	if place.ID == "" && place.Process.PID != 0 {
		place.ID = "pid:" + strconv.Itoa(place.Process.PID)
	}
	return place
}

// locate looks, away from the owner's goroutine, for the clients that might show a session.
func (l *Listener) locate(effect state.Locate) {
	session := l.state.Session(effect.Session)
	agent, err := agents.Find(effect.Agent)
	if session == nil || err != nil || agent.Role == nil {
		return
	}
	account := agent.Home.Path(home.User(), session.Home)
	if l.servers.justSent(effect.Session) {
		return
	}
	project := session.Project
	go func() {
		clients := l.clientsOf(agent, account)
		moveToOwnWorktree(clients, project, account)
		_ = l.Apply(state.Located{Session: effect.Session, Clients: clients, Prompted: effect.Prompted})
	}()
}

// moveToOwnWorktree is for a project that is a worktree which the agent has made in its config folder, as
// "codex --worktree" does. Its process stays where it was started, so any client in that repository may be there.
func moveToOwnWorktree(clients []state.Client, project, account string) {
	made, found := repo.Find(project)
	if resolved, _ := filepath.EvalSymlinks(account); !found || resolved == "" || !home.Within(made.Root, resolved) {
		return
	}
	for i, client := range clients {
		if tree, _ := repo.Find(client.Dir); tree.CommonDir == made.CommonDir {
			clients[i].Dir = project
		}
	}
}

// configFolderOf goes by the process's own HOME, with which some users keep a second account apart.
func configFolderOf(agent *model.Agent, pid int) string {
	vars, _ := proc.Environ(pid, func(name string) bool { return name == agent.Home.Variable || name == "HOME" })
	return agent.Home.Path(cmp.Or(vars["HOME"], home.User()), vars[agent.Home.Variable])
}

// clientsOf lists an agent's interactive processes that use one config folder.
func (l *Listener) clientsOf(agent *model.Agent, account string) []state.Client {
	all, _ := proc.List()
	var clients []state.Client
	launchers := map[int]bool{}
	for _, process := range all {
		if process.TTY == "" {
			continue
		}
		args, _ := proc.Args(process.PID)
		if !agent.Runs(args) {
			continue
		}
		if parent, _ := proc.Args(process.Parent); slices.Equal(parent, args) {
			continue // It is a client's child, which has not yet started its own program.
		}
		role := agent.Role(args)
		theirs := configFolderOf(agent, process.PID)
		if !role.Client || theirs != account && !home.Same(theirs, account) {
			continue
		}
		client := state.Client{
			Origin: l.originAt(wire.Place{Process: process.ID, TTY: process.TTY}), Dir: role.Dir,
			SessionID: role.SessionID, Started: process.Started(), Typed: typedIn(process.TTY),
		}
		client.Guarded, client.Flags = true, agent.KeptFlags(args)
		if cwd, _ := proc.Cwd(process.PID); !filepath.IsAbs(role.Dir) {
			client.Dir = filepath.Join(cwd, role.Dir)
		}
		clients, launchers[process.Parent] = append(clients, client), true
	}
	return slices.DeleteFunc(clients, func(c state.Client) bool { return launchers[c.Place.Process.PID] })
}

func typedIn(tty string) bool {
	var stat unix.Stat_t
	return unix.Stat(tty, &stat) == nil && time.Since(time.Unix(stat.Atim.Unix())) < typedWithin
}
