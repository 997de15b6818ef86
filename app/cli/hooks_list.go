package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/agents/shell"
	"github.com/nodbar/nodbar/app/internal/ownhooks"
	"github.com/nodbar/nodbar/prefs/problem"
)

// hookScope chooses a registry.
type hookScope struct {
	Global  bool `xor:"scope" help:"Your own hooks, for every folder: ~/.nodbar/hooks.json."`
	Project bool `xor:"scope" help:"This project's hooks: its .nodbar/hooks.json."`
}

func (s hookScope) admits(file hooks.File) bool {
	return !s.Global && file.Project != "" || !s.Project && file.Project == ""
}

// file is the registry to add to: the project's, unless told otherwise.
func (s hookScope) file() (hooks.File, error) {
	if s.Global {
		return hooks.Global(), nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return hooks.File{}, err
	}
	file := hooks.Project(dir)
	if s.Project && file.Project == "" {
		return file, problem.New("the home folder is no project", "run this in a project's folder, or use --global")
	}
	return file, nil
}

func hooksHere() (hooks.Registry, error) {
	dir, err := os.Getwd()
	return hooks.Load(dir), err
}

// hookIsFor also holds for an entry that only switches off another, and so names no agent.
func hookIsFor(r hooks.Registration, agent string) bool {
	return agent == hooks.Any || r.Agent == agent || r.Agent == hooks.Any || r.Agent == ""
}

type hooksList struct {
	hookScope
	JSON bool `help:"Print JSON."`
}

// Run lists the valid hooks even when a file has faults, then fails.
func (l *hooksList) Run(c *console, parent *hooksCommand) error {
	registry, err := hooksHere()
	if err != nil {
		return err
	}
	listed := ownhooks.List(registry, func(file hooks.File, r hooks.Registration) bool {
		return l.admits(file) && hookIsFor(r, parent.agent())
	})
	fault := errors.Join(ownhooks.Faults(slices.DeleteFunc(registry, func(file hooks.Contents) bool { return !l.admits(file.File) }), listed)...)
	switch {
	case l.JSON:
		err = c.printJSON(struct {
			Hooks []ownhooks.Listed `json:"hooks"`
		}{listed})
	case len(listed) > 0:
		err = printHooks(c.out, listed)
		if slices.ContainsFunc(listed, func(row ownhooks.Listed) bool { return row.State == ownhooks.Untrusted }) {
			fmt.Fprintln(c.out, "\nUntrusted hooks do not run. Review them with: nodbar hooks trust")
		}
	case fault == nil:
		fmt.Fprintln(c.out, "No hooks are registered.")
	}
	return cmp.Or(err, fault)
}

// printHooks cuts nothing short, since people trust a project on what it shows.
func printHooks(out io.Writer, listed []ownhooks.Listed) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSCOPE\tSTATE\tPRIORITY\tAGENT\tEVENT\tHANDLER")
	for _, row := range listed {
		event, handler := cmp.Or(row.HookType, "-"), "-"
		if row.Matcher != "" {
			event += "(" + row.Matcher + ")"
		}
		if row.Target != "" {
			handler = strings.TrimSpace(fmt.Sprintf("%s: %s %s", row.Handler, row.Target, shell.Quote(row.Args...)))
		}
		cells := []string{row.ID, row.Scope, row.State, fmt.Sprint(row.Order()), cmp.Or(row.Agent, "-"), event, handler}
		for i, cell := range cells {
			cells[i] = strings.NewReplacer("\n", "⟨U+000A⟩", "\t", "⟨U+0009⟩").Replace(plaintext.Visible(cell))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}
