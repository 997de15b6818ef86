package edit

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// yamlReader adds to the library's tree what it lacks: where each value ends.
type yamlReader struct {
	src   text
	lines []int // where each line starts, as the library counts lines
}

func (yamlFormat) parse(src text) (*Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(string(src)))
	var doc, second yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, yamlError(err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, &Error{Line: second.Line, Reason: "a second YAML document begins here"}
	} else if !errors.Is(err, io.EOF) {
		return nil, yamlError(err)
	}
	// Decoding finds duplicate keys, cycles and runaway aliases.
	if err := doc.Decode(new(any)); err != nil {
		return nil, yamlError(err)
	}
	top := doc.Content[0]
	if top.Tag == "!!null" && top.Value == "" {
		return nil, nil
	}
	r := yamlReader{src: src, lines: []int{0}}
	limit := len(src)
	for i, c := range string(src) {
		if c == '\n' || c == '\u0085' || c == '\u2028' || c == '\u2029' {
			next := i + utf8.RuneLen(c)
			r.lines = append(r.lines, next)
			if strings.HasPrefix(string(src[next:]), "...") && yamlWordEnd(src, next) == next+3 {
				limit = min(limit, next)
			}
		}
	}
	start := r.offset(top)
	return r.place(top, start, start, max(start, limit), false), nil
}

func yamlError(err error) error {
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if list := new(yaml.TypeError); errors.As(err, &list) && len(list.Errors) > 0 {
		reason = list.Errors[0]
	}
	e := &Error{Reason: reason}
	if _, err := fmt.Sscanf(reason, "line %d:", &e.Line); err == nil {
		_, e.Reason, _ = strings.Cut(reason, ": ")
	}
	return e
}

func (r yamlReader) offset(y *yaml.Node) int {
	if y.Line < 1 || y.Line > len(r.lines) {
		return len(r.src)
	}
	i := r.lines[y.Line-1]
	for range y.Column - 1 {
		_, size := utf8.DecodeRuneInString(string(r.src[i:]))
		i += size
	}
	return i
}

// content steps over the anchor and tag that may open a value.
func (r yamlReader) content(i int) int {
	for r.src.at(i) == '&' || r.src.at(i) == '!' {
		i = yamlFlow.skip(r.src, yamlWordEnd(r.src, i))
	}
	return i
}

// place converts a value whose entry begins at entry, whose colon or dash ends
// at slot, and that ends before limit.
func (r yamlReader) place(y *yaml.Node, entry, slot, limit int, inFlow bool) *Node {
	src := r.src
	n := &Node{entry: entry, slot: slot, start: max(slot, r.content(r.offset(y)))}
	switch y.Kind {
	case yaml.AliasNode:
		n = borrow(y, entry)
		n.end = r.scalarEnd(r.offset(y), inFlow)
		return n
	case yaml.ScalarNode:
		n.Kind, n.Text = yamlScalar(y)
		switch {
		case y.Value == "" && y.Style&^yaml.TaggedStyle == 0:
			n.start, n.end = slot, slot
		case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
			n.end = max(n.start, r.blockEnd(n, limit))
		default:
			n.end = r.scalarEnd(n.start, inFlow)
		}
		return n
	}
	n.Kind, n.spread = List, y.Style&yaml.FlowStyle == 0
	step := 1
	if y.Kind == yaml.MappingNode {
		n.Kind, step = Map, 2
		if n.spread && len(y.Content) > 0 {
			n.start = r.offset(y.Content[0])
		}
	}
	if !n.spread && src.at(n.start) != '[' && src.at(n.start) != '{' {
		n = borrow(y, entry) // a pair with no braces, as in [a: b]
		n.end = r.scalarEnd(r.offset(y), true)
		return n
	}
	entries := r.entries(y, n, step)
	var merged []*Node
	for i, at := range entries {
		next, itemSlot := limit, at
		if i+1 < len(entries) {
			next = entries[i+1]
		}
		key := y.Content[i*step]
		if n.Kind == Map {
			itemSlot = min(src.skipSpaces(r.scalarEnd(r.content(at), !n.spread))+1, len(src))
		} else if n.spread {
			itemSlot = min(at+1, len(src))
		}
		item := n.add(r.place(y.Content[i*step+step-1], at, itemSlot, next, !n.spread))
		if n.Kind == Map {
			item.Key = key.Value
			if key.Tag == "!!merge" {
				merged = mergedEntries(borrow(y.Content[i*step+1], at))
			}
		}
	}
	if n.spread {
		n.end = max(n.start, r.blockEnd(n, limit))
	} else {
		n.end = yamlFlow.closing(src, n)
	}
	// Merged keys are visible, so that a new key never hides one.
	for _, m := range merged {
		if n.index(m.Key) < 0 {
			n.Items = append([]*Node{m}, n.Items...)
		}
	}
	return n
}

// entries returns where each key or list item of n begins, its dash included.
func (r yamlReader) entries(y *yaml.Node, n *Node, step int) []int {
	var entries []int
	dashColumn := n.start - r.src.lineStart(n.start)
	for i := 0; i < len(y.Content); i += step {
		at := r.offset(y.Content[i])
		if n.Kind == List && n.spread {
			line := r.src.lineStart(at)
			for line > n.start && (r.src.at(line+dashColumn) != '-' || r.src.skipSpaces(line) != line+dashColumn) {
				line = r.src.lineStart(line - 1)
			}
			at = max(n.start, line+dashColumn)
		}
		entries = append(entries, at)
	}
	return entries
}

// blockEnd returns the end of a block's last line, leaving out the blank lines
// and comments before limit.
func (r yamlReader) blockEnd(n *Node, limit int) int {
	if limit < len(r.src) {
		limit = r.src.lineStart(limit)
	}
	for {
		end := r.src.beforeBreak(limit)
		limit = r.src.lineStart(end)
		if limit <= n.start || yamlFlow.skipInLine(r.src, limit) < end {
			return end
		}
	}
}

// scalarEnd returns the end of a quoted scalar, or of a plain one's first line.
func (r yamlReader) scalarEnd(start int, inFlow bool) int {
	src := r.src
	if q := src.at(start); q == '"' || q == '\'' {
		for i := start + 1; i < len(src); i++ {
			if q == '"' && src[i] == '\\' || q == '\'' && src[i] == q && src.at(i+1) == q {
				i++
			} else if src[i] == q {
				return i + 1
			}
		}
		return len(src)
	}
	end := start
	for i, stop := start, src.lineEnd(start); i < stop; i++ {
		c := src[i]
		if c == '#' && i > end || c == ':' && yamlWordEnd(src, i) == i+1 || inFlow && strings.IndexByte(",]}", c) >= 0 {
			break
		}
		if c != ' ' && c != '\t' {
			end = i + 1
		}
	}
	return end
}

func yamlWordEnd(src text, i int) int {
	if n := strings.IndexAny(string(src[i:]), " \t\r\n"); n >= 0 {
		return i + n
	}
	return len(src)
}

func yamlScalar(y *yaml.Node) (Kind, string) {
	switch y.Tag {
	case "!!null":
		return Null, ""
	case "!!bool":
		return Bool, strconv.FormatBool(strings.EqualFold(y.Value, "true"))
	case "!!int", "!!float", "!!timestamp":
		return Number, y.Value
	}
	return String, y.Value
}

// borrow converts a value that can be read but not edited where it is used.
func borrow(y *yaml.Node, entry int) *Node {
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	n := &Node{borrowed: true, entry: entry}
	switch y.Kind {
	case yaml.MappingNode:
		n.Kind = Map
		for i := 0; i+1 < len(y.Content); i += 2 {
			item := n.add(borrow(y.Content[i+1], entry))
			item.Key = y.Content[i].Value
			if y.Content[i].Tag == "!!merge" {
				n.Items = append(mergedEntries(item), n.Items...)
			}
		}
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			n.add(borrow(item, entry))
		}
	default:
		n.Kind, n.Text = yamlScalar(y)
	}
	return n
}

func mergedEntries(n *Node) []*Node {
	if n.Kind == Map {
		return append([]*Node{}, n.Items...)
	}
	var entries []*Node
	for _, item := range n.Items {
		entries = append(entries, item.Items...)
	}
	return entries
}
