package listener

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"time"

	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
)

// errDone ends a connection whose last reply has been written.
var errDone = errors.New("done")

// errReplied says that a line's reply has been written, and the connection goes on.
var errReplied = errors.New("replied")

// ownUser is the only user whom the socket serves. It is a variable so that a test can connect as another.
var ownUser = os.Getuid()

// serve answers one client's lines in order. A bad line is refused, and the next is read.
func (l *Listener) serve(ctx context.Context, conn *net.UnixConn, longLines chan struct{}) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	c := &client{conn: conn, lines: bufio.NewReader(conn), longLines: longLines}
	uid, pid, err := proc.Peer(conn)
	if err != nil || uid != ownUser {
		c.refuse(nil, errors.New("this socket is for the user who runs nodbar"))
		return
	}
	c.pid = pid
	for within := lineWithin; ; within = idleFor {
		line, err := c.read(within)
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			c.refuse(nil, err)
			if !errors.Is(err, errTooLong) {
				return
			}
			continue
		case len(bytes.TrimSpace(line)) == 0:
			continue
		}
		if len(line) > longLine {
			// This thread may be the one that watched the sockets. Yielding wakes another,
			// or no hook would be heard for the milliseconds that decoding takes.
			runtime.Gosched()
		}
		message, err := wire.Parse(line)
		reply := wire.Reply{}
		if err == nil {
			reply, err = l.answer(ctx, c, message)
		}
		switch {
		case errors.Is(err, errDone):
			return
		case errors.Is(err, errReplied):
		case err != nil:
			c.refuse(message.ID, err)
		default:
			reply.ID, reply.OK = message.ID, true
			c.reply(reply)
		}
	}
}

func (l *Listener) answer(ctx context.Context, c *client, message wire.Message) (wire.Reply, error) {
	switch message.Method {
	case "":
		return wire.Reply{}, l.Apply(state.NewScripted(message.Status, l.scriptOrigin(message.PID)))
	case wire.MethodReport:
		return l.hear(ctx, c, message.Report)
	case wire.MethodLetGo, wire.MethodDelivered:
		return wire.Reply{}, errDone
	case wire.MethodStatus:
		return wire.Reply{Snapshot: l.presented(l.Snapshot())}, nil
	case wire.MethodWatch:
		l.stream(ctx, c, message.ID)
		return wire.Reply{}, errDone
	case wire.MethodCommand:
		if message.Command == nil {
			return wire.Reply{}, errors.New(`the line has no "command"`)
		}
		text, err := l.command(ctx, c, *message.Command)
		return wire.Reply{Text: text}, err
	case wire.MethodPush:
		return l.push(ctx, c, message)
	case wire.MethodPermissionReply, wire.MethodQuestionReply, wire.MethodPlanReply:
		return l.feedReply(ctx, c, message)
	}
	return wire.Reply{}, fmt.Errorf("unknown method %q", plaintext.OneLine(string(message.Method), 40))
}

// scriptOrigin describes the process whose exit ends a script's row. If that
// process has already gone, the origin is empty and the row expires instead.
func (l *Listener) scriptOrigin(pid int) state.Origin {
	process, err := proc.Get(pid)
	if err != nil {
		return state.Origin{}
	}
	return l.originAt(wire.Place{Process: process.ID, TTY: process.TTY})
}

func (l *Listener) presented(snapshot *wire.Snapshot) *wire.Snapshot {
	if l.config.Present == nil {
		return snapshot
	}
	return l.config.Present(snapshot)
}

// stream sends snapshots until the client goes, or stops reading.
func (l *Listener) stream(ctx context.Context, c *client, id json.RawMessage) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_ = c.conn.SetDeadline(time.Time{})
	go func() {
		_, _ = io.Copy(io.Discard, c.lines)
		// An empty write fails only if the client has gone, not if it has just closed its sending side.
		if _, err := c.conn.Write(nil); err != nil {
			cancel()
		}
	}()
	// No deadline: a watcher may be suspended in its shell, and holds up nobody else.
	var lines wire.WatchLines
	l.Watch(ctx, func(snapshot *wire.Snapshot) {
		line, err := lines.Next(id, l.presented(snapshot))
		if err == nil {
			_, err = c.conn.Write(line)
		}
		if err != nil {
			cancel()
		}
	})
}
