// Package listener knows what is true now. It hears hooks and scripts on the
// socket, follows agents' processes and files, and feeds all of that to the
// state machine, which one goroutine owns.
package listener

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nodbar/nodbar/listener/internal/trail"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

// ErrRunning says that another instance has the socket.
var ErrRunning = problem.New("nodbar is already running", "see what it knows with: nodbar status")

var errStopped = errors.New("nodbar is stopping")

// Config is what the app lends to the listener. Each field may be nil.
type Config struct {
	// Identify names the terminal of a process.
	Identify  func(wire.Place) wire.Place
	Terminals Terminals
	Hosts     Hosts
	// Present adds to a snapshot what only the app's views know, before it goes to a client. It may be nil.
	Present func(*wire.Snapshot) *wire.Snapshot
	// Reload reads the preferences, the hosts, the phone's settings and the user's hooks again.
	Reload func()
	// FromRelay takes a message from the relay of a laptop that is linked to this machine.
	FromRelay func(message string) error
}

// Terminals acts on the terminal of one of this machine's sessions. Each method says what it did.
type Terminals interface {
	Jump(context.Context, wire.Session) (string, error)
	Send(ctx context.Context, session wire.Session, text string) (string, error)
}

// Hosts are the other machines whose sessions are shown here.
type Hosts interface {
	// View gives a snapshot with their rows added. It must not change its argument.
	View(*wire.Snapshot) *wire.Snapshot
	// Has reports whether an id names a session, request or rule of theirs.
	Has(id string) bool
	// Do has the host that has a command's target carry it out.
	Do(context.Context, wire.Command) (string, error)
	// MarkAllRead does not wait for any host.
	MarkAllRead(context.Context)
}

// Listener is the running app, without its desktop. Its methods are safe for concurrent use.
type Listener struct {
	config   Config
	started  time.Duration
	unlock   func()
	socket   *socket
	store    *store
	trails   *trail.Follower
	servers  *servers
	pushes   rateLimit
	problems problem.Registry

	jobs    chan func()
	stopped chan struct{}
	close   func()
	owner   // touched only by jobs
}

// Listen takes the socket and restores the saved state. Apply the
// user's state.Settings, then call Serve, or else Close.
func Listen(config Config) (*Listener, error) {
	if err := home.Prepare(); err != nil {
		return nil, fmt.Errorf("preparing nodbar's folder: %w", err)
	}
	unlock, err := lock()
	if err != nil {
		return nil, err
	}
	l := &Listener{config: config, started: proc.Tick(), unlock: unlock, servers: newServers(), jobs: make(chan func()), stopped: make(chan struct{})}
	if l.socket, err = openSocket(); err != nil {
		unlock()
		return nil, err
	}
	l.owner, l.store, l.close = newOwner(), newStore(l), sync.OnceFunc(l.shutDown)
	l.trails = trail.NewFollower(l.traced, func(err error) { l.complain("trails", err, "a turn that ends with no hook may show as running") })
	l.problems.OnChange = l.Refresh
	go l.own()
	restored, problems := load()
	_ = l.Apply(restored)
	l.store.endRulesExcept(restored.Sessions)
	l.problems.Set("load", problems...)
	return l, nil
}

// lock makes this process the one that writes the state's files. The wait lets
// an instance that has just been ended give them up.
func lock() (unlock func(), err error) {
	unlock, err = home.Lock("app", 500*time.Millisecond)
	if errors.Is(err, home.ErrLocked) {
		return nil, ErrRunning
	} else if err != nil {
		return nil, fmt.Errorf("locking nodbar's folder: %w", err)
	}
	return unlock, nil
}

// Serve answers the socket's clients until the context ends, then saves the state and closes the listener.
func (l *Listener) Serve(ctx context.Context) error {
	defer l.Close()
	l.replaySpool()
	l.do(l.startWatching)
	l.listRules()
	var running sync.WaitGroup
	running.Go(func() { l.store.run(ctx) })
	running.Go(func() { l.store.flush(); l.keepFolder(ctx) })
	running.Go(func() { l.keepRulesListed(ctx) })
	running.Go(func() { l.keepServersJoined(ctx) })
	l.accept(ctx)
	running.Wait()
	return nil
}

// Close saves the state and gives up the socket. Serve does it for itself.
func (l *Listener) Close() { l.close() }

func (l *Listener) shutDown() {
	l.socket.close()
	l.worktrees.close()
	l.trails.Close()
	l.store.flush()
	l.do(l.stopWatching)
	close(l.stopped)
	l.unlock()
}

// Apply gives the state one input, such as state.Settings or state.Focused.
func (l *Listener) Apply(input state.Input) error {
	_, err := l.run(input)
	return err
}

// Problems is where every part of the app reports what is wrong. Each snapshot lists them.
// Do not report from the goroutine that owns the state: a change waits for it.
func (l *Listener) Problems() *problem.Registry { return &l.problems }

// complain reports an error as a source's problem. A nil error clears it.
func (l *Listener) complain(source string, err error, remedy string) {
	if err != nil {
		err = problem.WithHint(err, "%s", remedy)
	}
	l.problems.Report(source, err)
}
