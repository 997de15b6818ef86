// Package edit changes JSON, YAML and TOML files and keeps every byte that it
// was not asked to change.
//
// Libraries parse; an edit is a splice of the original text, which is never
// serialised again. Each splice is checked by parsing the result and comparing
// it with the value that was meant, so an unforeseen layout gives an error and
// never a damaged file.
package edit

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Format is the syntax of a file.
type Format interface {
	// parse returns nil for a file that holds no value.
	parse(src text) (*Node, error)
	// The edits return candidate texts, the best-looking first.
	start(src text, root *Node) []text
	insert(src text, parent, child *Node) []text
	replace(src text, old, value *Node) []text
	remove(src text, n *Node) []text
}

// The formats. JSON may hold comments and trailing commas.
var (
	JSON Format = jsonFormat{}
	YAML Format = yamlFormat{}
	TOML Format = tomlFormat{}
)

// An Error names the place in a file that could not be read or changed.
type Error struct {
	File   string
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, max(e.Line, 1), e.Reason) }

// A Mark remembers what stood at a path before an edit: the one thing that the
// edited text cannot tell. Store marks between Append or Set and their undoing.
type Mark struct {
	Path []string `json:"path"`
	// Was is the value's former text, or nil if the path did not exist.
	Was *string `json:"was,omitempty"`
}

// A Doc is a file being edited. A path is a list of keys; within a list, a
// key is a decimal index. A failed edit leaves the Doc as it was.
type Doc struct {
	Marks []Mark

	format Format
	name   string
	bom    string
	src    text
	root   *Node
}

const bom = "\xef\xbb\xbf"

// Parse reads a file whose top level is a map, or that is empty. The name is used in errors.
func Parse(format Format, name string, data []byte) (*Doc, error) {
	d := &Doc{format: format, name: name}
	if rest, ok := bytes.CutPrefix(data, []byte(bom)); ok {
		d.bom, data = bom, rest
	}
	d.src = text(data)
	err := d.src.check()
	if err == nil {
		d.root, err = format.parse(d.src)
	}
	if err != nil {
		e := &Error{Reason: err.Error()}
		errors.As(err, &e)
		e.File = name
		return nil, e
	}
	if d.root != nil && d.root.Kind != Map {
		return nil, d.errorAt(d.root, "the file holds %s where a map of settings was expected", d.root.Kind)
	}
	return d, nil
}

// Bytes returns the file as it is now.
func (d *Doc) Bytes() []byte { return []byte(d.bom + string(d.src)) }

// Get returns the value at path, or nil. It is valid until the next edit.
func (d *Doc) Get(path ...string) *Node { return d.root.Get(path...) }

// Append adds value to the end of the list at path, making the list if need be.
func (d *Doc) Append(path []string, value *Node) error {
	list := d.Get(path...)
	if list == nil || list.Kind == Null {
		return d.create(path, &Node{Kind: List, Items: []*Node{value.named("")}})
	}
	if list.Kind != List {
		return d.errorAt(list, "%s is %s where a list was expected", dotted(path), list.Kind)
	}
	return d.insert(path, list, value.named(""))
}

// Set puts value at path, making its parents if need be. Unset undoes it.
func (d *Doc) Set(path []string, value *Node) error {
	old := d.Get(path...)
	switch {
	case old == nil:
		return d.create(path, value)
	case old.Equal(value):
		return nil
	}
	was, single := old.raw(d.src)
	if err := d.Replace(path, value); err != nil {
		return err
	}
	if single {
		d.mark(path, &was)
	}
	return nil
}

// Replace overwrites the value at path in place, and does not remember the old one.
func (d *Doc) Replace(path []string, value *Node) error {
	old := d.Get(path...)
	if old == nil || old == d.root {
		return d.errorAt(d.root, "there is no %s", dotted(path))
	}
	value = value.named(old.Key)
	return d.commit(path, value, old, func() []text { return d.format.replace(d.src, old, value) })
}

// Remove deletes the value at path, if there is one.
func (d *Doc) Remove(path []string) error {
	n := d.Get(path...)
	if n == nil {
		return nil
	}
	return d.commit(path, nil, n, func() []text { return d.format.remove(d.src, n) })
}

// Unset puts back what stood at path before Set, or else removes the value.
func (d *Doc) Unset(path []string) error {
	i := d.marked(path)
	var err error
	if i >= 0 && d.Marks[i].Was != nil {
		err = d.restore(path, *d.Marks[i].Was)
	} else {
		err = d.Remove(path)
	}
	if i >= 0 && err == nil {
		d.Marks = slices.Delete(d.Marks, i, i+1)
	}
	return err
}

// Tidy undoes the making of each list and map that is empty again.
func (d *Doc) Tidy() error {
	marks := slices.Clone(d.Marks)
	slices.SortStableFunc(marks, func(a, b Mark) int { return len(b.Path) - len(a.Path) })
	for _, m := range marks {
		switch n := d.Get(m.Path...); {
		case n == nil:
			d.Marks = slices.DeleteFunc(d.Marks, func(o Mark) bool { return slices.Equal(o.Path, m.Path) })
		case n.bare(d.src):
			if err := d.Unset(m.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

// create puts value at a path that is missing or null.
func (d *Doc) create(path []string, value *Node) error {
	depth := len(path)
	for ; depth > 0 && d.Get(path[:depth]...) == nil; depth-- {
		value = &Node{Kind: Map, Items: []*Node{value.named(path[depth-1])}}
	}
	at := path[:depth]
	var err error
	switch n := d.Get(at...); {
	case n == nil:
		if err = d.commit(nil, value, nil, func() []text { return d.format.start(d.src, value) }); err == nil {
			d.mark(nil, nil)
		}
	case n.Kind == Null:
		err = d.Set(at, value)
	case n.Kind == Map:
		err = d.insert(at, n, value.Items[0])
	default:
		err = d.errorAt(n, "%s is %s where a map was expected", dotted(at), n.Kind)
	}
	if err != nil {
		return err
	}
	for depth++; depth <= len(path); depth++ {
		// A mark left over from a value that has since been deleted by hand is stale.
		if i := d.marked(path[:depth]); i >= 0 {
			d.Marks = slices.Delete(d.Marks, i, i+1)
		}
		d.mark(path[:depth], nil)
	}
	return nil
}

func (d *Doc) insert(path []string, parent, child *Node) error {
	was, single := parent.raw(d.src)
	wasBare := parent.bare(d.src)
	grown := &Node{Kind: parent.Kind, Items: append(slices.Clone(parent.Items), child)}
	err := d.commit(path, grown, parent, func() []text { return d.format.insert(d.src, parent, child) })
	if err == nil && single && wasBare {
		d.mark(path, &was)
	}
	return err
}

func (d *Doc) restore(path []string, was string) error {
	n := d.Get(path...)
	if n == nil {
		return nil
	}
	if _, single := n.raw(d.src); single {
		src := d.src.splice(n.slot, n.end, was)
		if root, err := d.format.parse(src); err == nil && root.Get(path...) != nil {
			return d.commit(path, root.Get(path...), n, func() []text { return []text{src} })
		}
	}
	return d.errorAt(n, "cannot put back the former value of %s: %s", dotted(path), strings.TrimSpace(was))
}

// commit takes the first candidate text that differs from the present value
// only by holding want (nil: nothing) at path.
func (d *Doc) commit(path []string, want, at *Node, candidates func() []text) error {
	if at != nil && at.borrowed {
		return d.errorAt(at, "%s is shared with another part of the file through an anchor", dotted(path))
	}
	expected := d.root.with(path, want).prune(path).plain()
	for _, src := range candidates() {
		root, err := d.format.parse(src)
		if err == nil && reflect.DeepEqual(root.prune(path).plain(), expected) {
			d.src, d.root = src, root
			return nil
		}
	}
	return d.errorAt(at, "cannot change %s without changing something else", dotted(path))
}

// mark keeps the oldest memory of a path.
func (d *Doc) mark(path []string, was *string) {
	if d.marked(path) < 0 {
		d.Marks = append(d.Marks, Mark{Path: append([]string{}, path...), Was: was})
	}
}

func (d *Doc) marked(path []string) int {
	return slices.IndexFunc(d.Marks, func(m Mark) bool { return slices.Equal(m.Path, path) })
}

func (d *Doc) errorAt(n *Node, format string, args ...any) error {
	e := &Error{File: d.name, Reason: fmt.Sprintf(format, args...)}
	if n != nil {
		e.Line = d.src.lineNumber(n.entry)
	}
	return e
}

func dotted(path []string) string {
	if len(path) == 0 {
		return "the top level"
	}
	return fmt.Sprintf("%q", strings.Join(path, "."))
}

// Touched reports whether an edit that is not yet undone made or filled something at or below path.
func (d *Doc) Touched(path []string) bool {
	return slices.ContainsFunc(d.Marks, func(m Mark) bool { return slices.Equal(m.Path[:min(len(path), len(m.Path))], path) })
}
