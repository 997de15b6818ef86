package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

// ErrDown says that no app is listening.
var ErrDown = problem.New("nodbar is not running", "start it with: nodbar")

// refusal is an error that the app sent in a reply.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// Refused reports whether an error is the app's own reply, rather than a failure to reach it.
func Refused(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused
}

// patience is how long a command waits for the app, which may be driving a terminal.
const patience = 20 * time.Second

// socketBuffer is more than either system buffers by default.
const socketBuffer = 256 << 10

// Conn is a connection to the listener.
type Conn struct {
	*stream
	lines *bufio.Reader
}

// Dial connects to the listener. It never blocks.
func Dial() (*Conn, error) {
	path, err := home.Socket()
	if err != nil {
		return nil, err
	}
	stream, err := connect(path)
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrDown
	} else if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", home.Tilde(path), err)
	}
	return &Conn{stream, bufio.NewReader(stream)}, nil
}

// Send writes one message. It gives up if the app takes none of it for as long as is left until the deadline.
func (c *Conn) Send(message Message, deadline time.Time) error {
	message.V = Version
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return c.write(append(line, '\n'), time.Until(deadline))
}

// Report sends a hook's report, and reads the first reply. It gives up on an
// app that shows no sign of life for so long.
func (c *Conn) Report(report *Report, within time.Duration) (Reply, error) {
	line, err := report.Line()
	if err != nil {
		return Reply{}, err
	}
	if err := c.write(line, within); err != nil {
		return Reply{}, err
	}
	// An app that has taken more than a socket can hold is awake, and needs time to parse it.
	return c.Receive(time.Now().Add(within + AckWithin*time.Duration(len(line)/socketBuffer)))
}

// Receive reads one reply before the deadline, which may be zero for none.
// A reply that refuses is returned as an error: see Refused.
func (c *Conn) Receive(deadline time.Time) (Reply, error) {
	c.deadline = deadline
	line, err := c.lines.ReadBytes('\n')
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return Reply{}, errors.New("nodbar is running but does not answer")
	} else if err != nil {
		return Reply{}, fmt.Errorf("nodbar closed the connection: %w", err)
	}
	if string(line) == `{"ok":true}`+"\n" {
		return Reply{OK: true}, nil // spares a status hook the decoder's start-up
	}
	var reply Reply
	if err := json.Unmarshal(line, &reply); err != nil {
		return Reply{}, fmt.Errorf("reading nodbar's reply: %w", err)
	}
	if !reply.OK {
		return reply, refusal{problem.New(reply.Error, reply.Hint)}
	}
	return reply, nil
}

// Call sends one message and reads its reply.
func Call(message Message) (Reply, error) { return call(message, patience) }

func call(message Message, patience time.Duration) (Reply, error) {
	conn, err := Dial()
	if err != nil {
		return Reply{}, err
	}
	defer conn.Close()
	deadline := time.Now().Add(patience)
	if err := conn.Send(message, deadline); err != nil {
		return Reply{}, err
	}
	return conn.Receive(deadline)
}

var errNoSnapshot = errors.New("nodbar's reply has no snapshot")

// Fetch asks the app what is true now.
func Fetch() (*Snapshot, error) {
	reply, err := Call(Message{Method: MethodStatus})
	if err == nil && reply.Snapshot == nil {
		err = errNoSnapshot
	}
	return reply.Snapshot, err
}

// Watch calls each with a snapshot now and after every change, until the
// context ends, the app stops or each fails.
func Watch(ctx context.Context, each func(*Snapshot) error) error {
	conn, err := Dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := conn.Send(Message{Method: MethodWatch}, time.Now().Add(patience)); err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); ; deadline = (time.Time{}) {
		reply, err := conn.Receive(deadline)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return err
		case reply.Snapshot == nil:
			return errNoSnapshot
		}
		if err := each(reply.Snapshot); err != nil {
			return err
		}
	}
}
