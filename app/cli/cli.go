// Package cli is nodbar's command line. Each command registers itself from its own file.
//
// Results go to standard output and errors to standard error. Only Main prints
// errors: with one prefix, saying what failed and where, then a hint if there
// is one. The exit status is 0, 1 for a failure, or 2 for a wrong call.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/app/internal/build"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

// Version is the release, or else the commit, that this binary was built from.
func Version() string { return build.Version() }

// console is what a command runs with. A command is a kong struct with a
// method Run(*console) error, and may have Help() string for its examples.
type console struct {
	ctx      context.Context
	in       io.Reader
	out, err io.Writer
}

// The groups of commands in the help.
const (
	daily     = "Sessions and requests"
	configure = "Setting up"
	scripting = "Running and scripting"
)

type command struct {
	name, help, group string
	make              func() any
	tags              []string
}

var commands []command

// register adds a command, from its file:
//
//	var _ = register[statusCommand]("status", daily, "Show sessions and requests.")
//
// It is refused to agents' processes, unless access.go lists it as harmless.
func register[T any](name, group, help string, tags ...string) struct{} {
	commands = append(commands, command{name, help, group, func() any { return new(T) }, tags})
	return struct{}{}
}

// Main runs the command line and gives its exit status.
func Main(args []string) int {
	c := &console{ctx: context.Background(), in: os.Stdin, out: os.Stdout, err: os.Stderr}
	err := run(c, args)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	c.printFailures(err)
	if failure, ok := errors.AsType[failedWith](err); ok {
		return failure.status
	}
	if _, ok := errors.AsType[wrongCall](err); ok {
		return 2
	}
	return 1
}

func (c *console) printFailures(err error) {
	for _, failure := range problem.Each(err) {
		fmt.Fprintln(c.err, "nodbar:", plaintext.Visible(failure.Error()))
		if hint := problem.HintOf(failure); hint != "" {
			fmt.Fprintln(c.err, "hint:", plaintext.Visible(hint))
		}
	}
}

func run(c *console, args []string) error {
	parser, err := newParser(c)
	if err != nil {
		return err
	}
	if len(args) > 0 && args[0] == completeWord {
		complete(c, parser.Model.Node, args[1:])
		return nil
	} else if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	call, err := parser.Parse(args)
	if joined := withNegativeNumbers(args); err != nil && !slices.Equal(joined, args) {
		if parser, err = newParser(c); err == nil {
			call, err = parser.Parse(joined)
		}
	}
	if err != nil {
		help := "nodbar --help"
		if len(args) > 0 && slices.ContainsFunc(commands, func(cmd command) bool { return cmd.name == args[0] }) {
			help = "nodbar " + args[0] + " --help"
		}
		return problem.WithHint(wrongCall{err}, "see: %s", help)
	}
	// These work with no home folder: a hook must not fail its agent, and wrap must still run its command.
	if name := call.Selected().Name; name != "handle" && name != "wrap" && name != "completion" {
		if err := home.Check(); err != nil {
			return err
		}
	}
	if err := refuseAgents(call); err != nil {
		return err
	}
	// The app runs for weeks. Called from here, it does not keep the parser in memory.
	if serve, ok := call.Selected().Target.Addr().Interface().(*serveCommand); ok {
		return serve.Run(c)
	}
	return call.Run(c)
}

// withNegativeNumbers marks each as a value, since the parser takes "-5" for a flag.
func withNegativeNumbers(args []string) (marked []string) {
	for i, arg := range args {
		_, err := strconv.ParseFloat(arg, 64)
		switch {
		case arg == "--":
			return append(marked, args[i:]...)
		case err != nil || arg[0] != '-' || i == 0:
			marked = append(marked, arg)
		case strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "="):
			marked[len(marked)-1] += "=" + arg
		default:
			return slices.Concat(marked, []string{"--"}, args[i:])
		}
	}
	return marked
}

func newParser(c *console) (*kong.Kong, error) {
	var root struct {
		Version kong.VersionFlag `help:"Print the version."`
	}
	options := []kong.Option{
		kong.Name("nodbar"),
		kong.Description("Shows which of your coding agents is running, waiting or finished, and lets you answer them.\nWith no command, it is the menu-bar app.\n\n" +
			"Examples:\n\n  nodbar setup\n  nodbar status\n  nodbar help inbox"),
		kong.Vars{"version": "nodbar " + Version()},
		kong.Writers(c.out, c.err),
		kong.PostBuild(ignoreLetterCase),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	}
	// The help leads with the commands that people use most.
	leading := []string{"status", "inbox", "show", "allow", "deny", "answer", "jump", "send", "resume", "rules", "setup", "doctor", "prefs"}
	rank := func(cmd command) uint { return uint(slices.Index(leading, cmd.name)) }
	ordered := slices.SortedStableFunc(slices.Values(commands), func(a, b command) int { return cmp.Compare(rank(a), rank(b)) })
	for _, group := range []string{daily, configure, scripting} {
		for _, cmd := range ordered {
			if cmd.group == group {
				options = append(options, kong.DynamicCommand(cmd.name, cmd.help, group, cmd.make(), cmd.tags...))
			}
		}
	}
	return kong.New(&root, options...)
}
