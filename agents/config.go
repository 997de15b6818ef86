package agents

import "time"

// Config says, as plain data, what connecting an agent puts in its files.
// Package setup does the writing.
type Config struct {
	// Files gives the changes that make the agent run these hooks.
	Files func(Wiring) []File
	// NoShell is for an agent that splits a hook's command itself and runs no shell.
	NoShell bool
	// Notice is what the user must still do after setup, if anything.
	Notice string
}

// Wiring is what one connection is made from.
type Wiring struct {
	Home    string // the agent's config folder
	Version string // the installed version; empty if unknown
	Hooks   []Hook // those that this version has, and that are wanted
	// Command is the command line for a hook. Its text never changes between releases.
	Command func(Hook) string
	// Binary is the absolute stable path of nodbar-hook, for plugins.
	Binary string
}

// Syntax is a config file's language.
type Syntax string

// The languages of config files.
const (
	JSON Syntax = "json"
	YAML Syntax = "yaml"
	TOML Syntax = "toml"
)

// File is the change to one file: either Whole, for a file that is nodbar's
// alone, or Entries, in a file that is the user's.
type File struct {
	Path    string // under the agent's config folder
	Whole   []byte
	Syntax  Syntax
	Entries []Entry
}

// Entry is one value in a user's file. Value is a struct or scalar with json
// tags, whatever the file's syntax.
type Entry struct {
	Path  []string
	Value any
	Place Placement
}

// Placement is how an entry joins what is there. Nodbar's own entries are
// recognised by the hook command in them.
type Placement int

// The placements.
const (
	// Append adds Value to the end of the list at Path.
	Append Placement = iota
	// Own sets the key at Path, which is nodbar's alone.
	Own
	// IfMissing sets the key at Path unless the user has, as for "version": 1.
	IfMissing
)

// nestedHooks is the layout that Claude Code and its followers share:
// hooks.<event> is a list of groups, each with a list of commands. Timeouts
// are counted in unit.
func nestedHooks(path string, unit time.Duration) func(Wiring) []File {
	type command struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int64  `json:"timeout"`
	}
	type group struct {
		Hooks []command `json:"hooks"`
	}
	return func(w Wiring) []File {
		file := File{Path: path, Syntax: JSON}
		for _, hook := range w.Hooks {
			value := group{[]command{{"command", w.Command(hook), int64(hook.Timeout() / unit)}}}
			file.Entries = append(file.Entries, Entry{Path: []string{"hooks", hook.Name}, Value: value})
		}
		return []File{file}
	}
}
