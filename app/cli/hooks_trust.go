package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/app/internal/ownhooks"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

type hooksTrust struct {
	Yes       bool `short:"y" help:"Do not ask."`
	Revoke    bool `help:"Stop this project's hooks from running."`
	NoConnect bool `help:"Leave the agents' own config files alone."`
}

func (hooksTrust) Help() string {
	return "Trust is for the file's present content, and ends when anyone else changes it. It does not cover the scripts that the file names."
}

func (t *hooksTrust) Run(c *console) error {
	registry, err := hooksHere()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(registry, func(file hooks.Contents) bool { return file.Project != "" }) {
		return errors.New("there is no .nodbar/hooks.json of a project in this folder or above it")
	}
	questions := newQuestioner(c)
	for i, file := range registry {
		name := plaintext.Visible(home.Tilde(file.Path))
		switch {
		case file.Project == "":
		case t.Revoke:
			if err = file.Distrust(); err == nil {
				fmt.Fprintf(c.out, "The hooks in %s no longer run.\n", name)
			}
		case file.Err != nil && (len(file.Registrations) == 0 || !errors.Is(file.Err, hooks.ErrEmptied)):
			// An emptied record of trust is no obstacle: trusting replaces it.
			err = file.Err
		case file.Trusted:
			fmt.Fprintf(c.out, "%s is already trusted.\n", name)
		default:
			err = t.review(c, questions, file, registry[:i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *hooksTrust) review(c *console, questions *questioner, file hooks.Contents, outer hooks.Registry) error {
	name := plaintext.Visible(home.Tilde(file.Path))
	fmt.Fprintf(c.out, "%s has these hooks, which would run as you, outside any agent's sandbox:\n\n", name)
	if err := printHooks(c.out, ownhooks.List(hooks.Registry{file}, ownhooks.All)); err != nil {
		return err
	}
	fmt.Fprintln(c.out)
	for _, replaced := range outer.Active() {
		if slices.ContainsFunc(file.Registrations, func(r hooks.Registration) bool { return r.ID == replaced.ID }) {
			fmt.Fprintf(c.out, "It replaces your hook %q in this project.\n", replaced.ID)
		}
	}
	if !t.Yes {
		if answer := questions.ask("Trust them? [y/N]"); answer != consentGiven && answer != consentUnasked {
			return problem.New("the answer was not yes, so the hooks stay untrusted", "to trust them without a question, add --yes")
		}
	}
	if err := file.Trust(); err != nil {
		return err
	}
	return hookReport{NoConnect: t.NoConnect}.report(c, "Trusted", "in", file.File, file.Registrations...)
}
