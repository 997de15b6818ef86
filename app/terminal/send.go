package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
)

// typeLine types one line into a session's pane and submits it. It refuses unless atPrompt agrees and
// the session's process reads keys in the foreground of that pane, so that the text cannot reach a shell.
func typeLine(ctx context.Context, p wire.Place, text string, atPrompt func() error) error {
	ready := func() error { return cmp.Or(atPrompt(), checkForeground(p)) }
	if err := checkText(text); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, actLimit)
	defer cancel()
	s := locate(p)
	if err := ready(); err != nil {
		return err
	}
	if s.kind == nil {
		return errors.New("the session's terminal is not known")
	}
	if s.wrapper != "" {
		return fmt.Errorf("the agent runs inside %s, which might pass the text to something else", s.wrapper)
	}
	// Finding the pane can take long, as when macOS asks for permission, so the agent is checked after that.
	write, err := s.kind.keyboard(ctx, s)
	if err != nil {
		return s.blame(err)
	}
	if err := ready(); err != nil {
		return err
	}
	if err := write(text); err != nil {
		return s.blame(err)
	}
	// The delay counts from when the agent has read the text, which on a busy machine may be late.
	_ = pause(ctx, enterDelay/5)
	read := await(ctx, readLimit, func() bool { return !unread(s.process.TTY) })
	if err = pause(ctx, enterDelay); err == nil {
		if err = ready(); err != nil && s.kind.submits {
			return nil // The agent has taken the text, and begun to work.
		}
	}
	if err == nil && !read {
		err = errors.New("the agent has not read it") // If it exits, its shell will.
	}
	if err == nil {
		err = s.blame(write(enter))
	}
	if err != nil {
		return fmt.Errorf("the text was typed but not submitted: %w", err)
	}
	return nil
}

func checkText(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("there is no text to type")
	}
	if !utf8.ValidString(text) {
		return errors.New("the text is not valid UTF-8")
	}
	for _, r := range text {
		if unicode.IsControl(r) {
			return fmt.Errorf("the text holds the control character %q; only one line of plain text can be typed", r)
		}
	}
	return nil
}

func checkForeground(p wire.Place) error {
	agent, err := proc.Get(p.Process.PID)
	switch {
	case p.Process.PID == 0:
		return errors.New("the session's process is not known")
	case err != nil || agent.ID != p.Process:
		return errors.New("the agent has exited")
	case agent.TTY == "":
		return errors.New("the agent has no terminal")
	case p.TTY != "" && agent.TTY != p.TTY:
		return fmt.Errorf("the agent is on %s, not on %s", agent.TTY, p.TTY)
	case agent.Stopped:
		return errors.New("the agent is suspended")
	case agent.Group != agent.Foreground:
		return errors.New("the agent is not in the foreground of its terminal")
	}
	if editor := editorOf(agent); editor != "" {
		return fmt.Errorf("the agent has opened %s, which would get the text", editor)
	}
	return checkReadsKeys(agent.TTY)
}

// editorOf names an editor or pager that the agent has started. It shares the agent's process group,
// so the terminal's foreground does not show that it has the keyboard.
func editorOf(agent proc.Info) string {
	editors := strings.Fields("vi vim vim.basic vim.tiny nvim nano pico emacs emacsclient hx micro kak ed editor less more")
	chosen, _ := proc.Environ(agent.PID, func(name string) bool { return name == "EDITOR" || name == "VISUAL" })
	for _, command := range chosen {
		program, _, _ := strings.Cut(command, " ")
		editors = append(editors, filepath.Base(program))
	}
	all, _ := proc.List()
	for _, p := range all {
		if p.Group == agent.Group && slices.Contains(editors, p.Name) &&
			slices.ContainsFunc(proc.Ancestors(p.PID), func(a proc.Info) bool { return a.ID == agent.ID }) {
			return p.Name
		}
	}
	return ""
}
