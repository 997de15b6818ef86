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
)

// ErrDown says that no app is listening.
var ErrDown error = &Refusal{"nodbar is not running", "start it with: nodbar"}

// patience is how long a command waits for the app, which may be driving a terminal.
const patience = 20 * time.Second

// Conn is a connection to the listener. It is made without package net, whose
// start-up a hook would pay for at every tool call.
type Conn struct {
	file  *os.File
	lines *bufio.Reader
}

// Dial connects to the listener. It never blocks.
func Dial() (*Conn, error) {
	path, err := home.Socket()
	if err != nil {
		return nil, err
	}
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, fmt.Errorf("making a socket: %w", err)
	}
	if err = syscall.SetNonblock(fd, true); err == nil {
		err = syscall.Connect(fd, &syscall.SockaddrUnix{Name: path})
	}
	if err != nil {
		syscall.Close(fd)
		if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
			return nil, ErrDown
		}
		return nil, fmt.Errorf("connecting to %s: %w", home.Tilde(path), err)
	}
	file := os.NewFile(uintptr(fd), home.Tilde(path))
	return &Conn{file, bufio.NewReader(file)}, nil
}

// Close ends the connection, and any Receive that waits on it.
func (c *Conn) Close() error { return c.file.Close() }

// Send writes one message before the deadline.
func (c *Conn) Send(message Message, deadline time.Time) error {
	message.V = Version
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if err := c.file.SetWriteDeadline(deadline); err != nil {
		return err
	}
	_, err = c.file.Write(append(line, '\n'))
	return err
}

// Receive reads one reply before the deadline, which may be zero for none.
// A reply that refuses is returned as a *Refusal.
func (c *Conn) Receive(deadline time.Time) (Reply, error) {
	if err := c.file.SetReadDeadline(deadline); err != nil {
		return Reply{}, err
	}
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
		return reply, &Refusal{reply.Error, reply.Hint}
	}
	return reply, nil
}

// Call sends one message and reads its reply.
func Call(message Message) (Reply, error) {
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

// Do has the app carry out a command, and gives what the app says of it.
func Do(command Command) (string, error) {
	reply, err := Call(Message{Method: MethodCommand, Command: &command})
	return reply.Text, err
}

// RefuseAgents fails if this process descends from an agent that the app
// tracks. With the app down, none is tracked.
func RefuseAgents() error {
	if _, err := Do(Command{Verb: Vouch}); !errors.Is(err, ErrDown) {
		return err
	}
	return nil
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
