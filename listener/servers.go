package listener

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/setup"
	"github.com/nodbar/nodbar/listener/wake"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/filewatch"
	"github.com/nodbar/nodbar/prefs/home"
)

// After a sign that a server starts, it is dialled at doubling waits from firstDial to lastDial. Then it is left alone.
const (
	firstDial = 50 * time.Millisecond
	lastDial  = 6400 * time.Millisecond
)

// account is one config folder of an agent that has a server.
type account struct {
	agent *model.Agent
	dir   string
}

// servers are the agents' own servers, which nodbar joins as a further client.
type servers struct {
	// connectionsEdited says that an agent may have been connected or removed.
	connectionsEdited wake.Signal
	// heard has the accounts whose hooks ran, and whose server may have been missed.
	heard chan account

	mutex sync.Mutex
	// asking has, by session id, the link through which a session's requests come.
	asking map[string]*serverLink
	// sent has when a session last got a prompt through its server.
	sent map[string]time.Time
}

func newServers() *servers {
	return &servers{connectionsEdited: wake.New(), heard: make(chan account, 16), asking: map[string]*serverLink{}, sent: map[string]time.Time{}}
}

func (s *servers) linkOf(session string) *serverLink {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.asking[session]
}

func (s *servers) setAsking(session string, link *serverLink, asks bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if asks {
		s.asking[session] = link
	} else if s.asking[session] == link {
		delete(s.asking, session)
	}
}

func (s *servers) forget(link *serverLink) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.asking, func(_ string, other *serverLink) bool { return other == link })
}

func (s *servers) noteSent(session string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.sent, func(_ string, at time.Time) bool { return time.Since(at) > typedWithin })
	s.sent[session] = time.Now()
}

// justSent reports whether a session's prompt came from nodbar, so that recent typing says nothing of its terminal.
func (s *servers) justSent(session string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return time.Since(s.sent[session]) < typedWithin
}

// willAsk reports whether the server that ran a hook also sends nodbar that session's requests.
// If it does not, a prompt is the occasion to look for the server.
func (s *servers) willAsk(report wire.Report) bool {
	if link := s.linkOf(report.Session); link != nil && link.server == report.Place.Process {
		return true
	}
	if report.Event.Kind != model.Prompt || !report.Installed {
		return false
	}
	if agent, err := agents.Find(report.Agent); err == nil && agent.Server != nil {
		select {
		case s.heard <- account{agent, agent.Home.Path(home.User(), report.Home)}:
		default:
		}
	}
	return false
}

// keepServersJoined joins the server of each connected account, and of any other whose hooks are heard.
func (l *Listener) keepServersJoined(ctx context.Context) {
	type keeper struct {
		stop  context.CancelFunc
		nudge wake.Signal
	}
	keepers := map[account]keeper{}
	var running sync.WaitGroup
	defer running.Wait()
	keep := func(a account) account {
		for other, k := range keepers {
			if other.agent == a.agent && samePath(other.dir, a.dir) {
				k.nudge.Send()
				return other
			}
		}
		ctx, stop := context.WithCancel(ctx)
		k := keeper{stop, wake.New()}
		keepers[a] = k
		running.Go(func() { l.keepJoined(ctx, a, k.nudge) })
		return a
	}
	var connected map[account]bool
	for l.servers.connectionsEdited.Send(); ; {
		select {
		case a := <-l.servers.heard:
			keep(a)
		case <-l.servers.connectionsEdited:
			before := connected
			connected = map[account]bool{}
			for _, a := range connectedAccounts() {
				connected[keep(a)] = true
			}
			for a := range before {
				if !connected[a] {
					keepers[a].stop()
					delete(keepers, a)
				}
			}
		case <-ctx.Done():
			return
		}
	}
}

func connectedAccounts() (accounts []account) {
	for _, agent := range agents.All() {
		if agent.Server != nil {
			for _, dir := range setup.ConnectedHomes(agent) {
				accounts = append(accounts, account{agent, dir})
			}
		}
	}
	return accounts
}

// keepJoined stays joined to one account's server whenever that runs.
func (l *Listener) keepJoined(ctx context.Context, a account, nudge wake.Signal) {
	signs, stopWatching := wake.New(), func() {}
	defer func() { stopWatching() }()
	for wait := firstDial; ctx.Err() == nil; wait = min(2*wait, 2*lastDial) {
		// The watch comes before the dial, so that no start falls between the two.
		stopWatching()
		stopWatching = watchForServer(a, signs)
		if link, err := l.dialServer(ctx, a); err == nil {
			stopWatching()
			began := time.Now()
			link.run(ctx)
			if time.Since(began) > lastDial {
				wait = firstDial
			}
			stopWatching = watchForServer(a, signs)
		}
		var again <-chan time.Time
		if wait <= lastDial {
			again = time.After(wait)
		}
		select {
		case <-again:
		case <-signs:
			wait = firstDial / 2
			_ = wake.Sleep(ctx, 4*firstDial) // A start changes several files.
		case <-nudge:
		case <-ctx.Done():
		}
	}
}

// watchForServer sends a signal when an account's server may be starting.
// Where its folders can't be watched, the next prompt's hook has to tell.
func watchForServer(a account, signs wake.Signal) (stop func()) {
	watcher, err := filewatch.New()
	if err != nil {
		return func() {}
	}
	for _, folder := range a.agent.Server.Folders {
		// The config folder is busy with other files, so it is watched only until the server has made its own.
		if err := watcher.Add(filepath.Join(a.dir, folder)); errors.Is(err, fs.ErrNotExist) {
			_ = watcher.Add(a.dir)
		}
	}
	go func() {
		for {
			select {
			case event, open := <-watcher.Events:
				if !open {
					return
				}
				ours := filepath.Dir(event.Name) != filepath.Clean(a.dir) || slices.Contains(a.agent.Server.Folders, filepath.Base(event.Name))
				if ours && event.Has(fsnotify.Create) {
					signs.Send()
				}
			case err := <-watcher.Errors:
				if err == nil {
					return // It was closed.
				}
				signs.Send() // Whichever events were lost, the server is dialled.
			}
		}
	}()
	return func() { watcher.Close() }
}
