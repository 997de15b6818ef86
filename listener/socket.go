package listener

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/agents/setup"
	"github.com/nodbar/nodbar/listener/rules"
	"github.com/nodbar/nodbar/listener/wake"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/filewatch"
	"github.com/nodbar/nodbar/prefs/home"
)

// socket is the listening end, which is made again if its file is deleted.
type socket struct {
	path string

	mutex    sync.Mutex
	listener *net.UnixListener // nil once closed
	file     os.FileInfo
}

func openSocket() (*socket, error) {
	s := &socket{}
	return s, s.bind()
}

// bind replaces a dead socket. The app's lock keeps two instances from doing
// so at once; dialling first covers a lock file that was deleted.
func (s *socket) bind() (err error) {
	if conn, err := wire.Dial(); err == nil {
		conn.Close()
		return ErrRunning
	}
	if s.path, err = home.Socket(); err != nil {
		return err
	}
	os.Remove(s.path)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: s.path, Net: "unix"})
	if err != nil {
		return fmt.Errorf("opening the socket: %w", err)
	}
	listener.SetUnlinkOnClose(false)
	_ = os.Chmod(s.path, 0o600) // its folder is already closed to others
	if s.listener != nil {
		s.listener.Close()
	}
	s.listener = listener
	s.file, _ = os.Stat(s.path)
	return nil
}

func (s *socket) ours() bool {
	file, err := os.Stat(s.path)
	return err == nil && os.SameFile(file, s.file)
}

func (s *socket) intact() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.ours()
}

// mend also reports whether the socket had been lost.
func (s *socket) mend() (lost bool, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.listener == nil || s.ours() {
		return false, nil
	}
	return true, s.bind()
}

func (s *socket) current() *net.UnixListener {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.listener
}

func (s *socket) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.listener == nil {
		return
	}
	if s.ours() {
		os.Remove(s.path)
	}
	s.listener.Close()
	s.listener = nil
}

// accept serves connections until the context ends, and waits for them.
func (l *Listener) accept(ctx context.Context) {
	defer context.AfterFunc(ctx, l.socket.close)()
	var open sync.WaitGroup
	defer open.Wait()
	slots, longLines := make(chan struct{}, maxConnections), make(chan struct{}, maxLongLines)
	for listener := l.socket.current(); listener != nil; listener = l.socket.current() {
		conn, err := listener.AcceptUnix()
		if err != nil {
			if !errors.Is(err, net.ErrClosed) {
				time.Sleep(10 * time.Millisecond) // out of descriptors, until some client ends
			}
			continue
		}
		select {
		case slots <- struct{}{}:
			open.Go(func() {
				l.serve(ctx, conn, longLines)
				<-slots
			})
		default:
			(&client{conn: conn}).refuse(nil, fmt.Errorf("nodbar already has %d connections, which is the limit", maxConnections))
			conn.Close()
		}
	}
}

// keepFolder makes the socket again when it is deleted, hears what hooks leave in
// the spool when they can't get through, and notices edits of the rules and the connections.
func (l *Listener) keepFolder(ctx context.Context) {
	const remedy = "restart nodbar"
	watcher, err := filewatch.New()
	if err != nil {
		l.complain("socket", fmt.Errorf("watching nodbar's folder: %w", err), remedy)
		return
	}
	defer watcher.Close()
	path, spool := l.socket.path, wire.SpoolDir()
	edits := editWatch{files: map[string]func(){
		rules.Path():        l.store.rulesEdited.Send,
		setup.RecordPath():  func() { l.servers.connectionsEdited.Send(); l.accountsChanged.Send() },
		hooks.Global().Path: l.readFilesAgain,
		hooks.TrustPath():   l.readFilesAgain,
	}}
	for {
		folderErr := os.MkdirAll(spool, 0o700)
		lost, err := l.socket.mend()
		err = errors.Join(folderErr, err, watcher.Add(spool), watcher.Add(home.Dir()), watcher.Add(filepath.Dir(path)))
		l.complain("socket", err, remedy)
		var again <-chan time.Time
		if err != nil || !l.socket.intact() { // What is not watched, or went before it was, brings no event.
			again = time.After(time.Second)
		}
		if lost {
			l.readFilesAgain() // The whole folder may have gone.
		}
		l.replaySpool()
		l.store.flush()
		edits.follow(watcher)
		l.store.rulesEdited.Send()
		for news := false; !news; {
			select {
			case event := <-watcher.Events:
				edits.notice(watcher, event.Name)
				// kqueue reports no events for a socket, so on macOS it is made again when a hook next spools a report.
				spooled := filepath.Dir(event.Name) == spool && event.Has(fsnotify.Create|fsnotify.Write)
				news = spooled || event.Name == spool || event.Has(fsnotify.Remove|fsnotify.Rename|fsnotify.Write) && !l.socket.intact()
			case <-again:
				news = true
			case <-edits.retry:
				edits.follow(watcher)
			case <-watcher.Errors: //nolint:errcheck // Whichever events were lost, everything is checked again.
				news = true
			case <-ctx.Done():
				return
			}
		}
		// If the whole folder is being deleted, let that finish before making it again.
		if wake.Sleep(ctx, 40*time.Millisecond) != nil {
			return
		}
	}
}
