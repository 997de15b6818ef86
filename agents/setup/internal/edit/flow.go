package edit

import (
	"encoding/json"
	"strings"
)

// flow edits values between brackets: all of JSON, YAML's flow style, and
// TOML's arrays and inline tables.
type flow struct {
	comment string // opens a comment that runs to the line's end
	key     func(string) string
	assign  string
	space   string // follows a comma
	// unit is one level of indentation; without it new values take one line.
	unit string
	// strict quotes the numbers that JSON lacks, such as 0x10 and dates.
	strict bool
}

// render writes a value whose first line is indented by indent.
func (f flow) render(n *Node, indent string) string {
	switch n.Kind {
	case String:
		return quote(n.Text)
	case Null:
		return "null"
	case Bool, Number:
		if f.strict && !json.Valid([]byte(n.Text)) {
			return quote(n.Text)
		}
		return n.Text
	}
	opening, closing := "[", "]"
	if n.Kind == Map {
		opening, closing = "{", "}"
	}
	entries := make([]string, len(n.Items))
	for i, item := range n.Items {
		entries[i] = f.renderEntry(n, item, indent+f.unit)
	}
	if f.unit == "" || len(entries) == 0 {
		return opening + strings.Join(entries, ","+f.space) + closing
	}
	inner := "\n" + indent + f.unit
	return opening + inner + strings.Join(entries, ","+inner) + "\n" + indent + closing
}

func (f flow) renderEntry(parent, n *Node, indent string) string {
	if parent.Kind == Map {
		return f.key(n.Key) + f.assign + f.render(n, indent)
	}
	return f.render(n, indent)
}

func (f flow) oneLine() flow {
	f.unit = ""
	return f
}

// skipInLine steps over spaces and comments, and stops at a line's end.
func (f flow) skipInLine(src text, i int) int {
	for {
		i = src.skipSpaces(i)
		switch rest := string(src[i:]); {
		case strings.HasPrefix(rest, f.comment):
			return src.lineEnd(i)
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			i += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return i
		}
	}
}

// skip steps to the next token.
func (f flow) skip(src text, i int) int {
	for {
		i = f.skipInLine(src, i)
		next := src.afterBreak(i)
		if next == i {
			return i
		}
		i = next
	}
}

// comma returns the offset of the comma after n, or -1.
func (f flow) comma(src text, n *Node) int {
	if i := f.skip(src, n.end); src.at(i) == ',' {
		return i
	}
	return -1
}

// closing returns the end of a container whose items have been placed.
func (f flow) closing(src text, n *Node) int {
	i := n.start + 1
	if len(n.Items) > 0 {
		last := n.Items[len(n.Items)-1]
		i = max(last.end, f.comma(src, last)+1)
	}
	return min(f.skip(src, i)+1, len(src))
}

func (f flow) insert(src text, parent, child *Node) text {
	after, indent := parent.start+1, src.indent(parent.start)+f.unit
	var last *Node
	var trailingComma, space string
	if len(parent.Items) > 0 {
		last = parent.Items[len(parent.Items)-1]
		after, space = last.end, f.space
		if src.opensLine(last.entry) {
			indent = src.indent(last.entry)
		}
		if i := f.comma(src, last); i >= 0 {
			after, trailingComma = i+1, ","
		}
	}
	switch end := f.skipInLine(src, after); {
	case src.afterBreak(end) > end:
		// A comment at the line's end stays with the entry that it describes.
		src = src.addLines(end, indent+f.renderEntry(parent, child, indent)+trailingComma)
	case parent.bare(src):
		filled := &Node{Kind: parent.Kind, Items: []*Node{child}}
		src = src.put(parent.start, parent.end, f.render(filled, src.indent(parent.start)))
	default:
		src = src.put(after, after, space+f.oneLine().renderEntry(parent, child, "")+trailingComma)
	}
	if last != nil && trailingComma == "" {
		src = src.splice(last.end, last.end, ",")
	}
	return src
}

func (f flow) replace(src text, old, value *Node) text {
	if !src.opensLine(old.entry) {
		f = f.oneLine()
	}
	return src.put(old.start, old.end, f.render(value, src.indent(old.entry)))
}

func (f flow) remove(src text, n *Node) text {
	siblings := n.parent.Items
	previousComma := -1
	if i := f.comma(src, n); i >= 0 {
		src = src.splice(i, i+1, "")
	} else if len(siblings) > 1 {
		previousComma = f.comma(src, siblings[len(siblings)-2])
	}
	from, to := n.entry, n.end
	switch {
	case src.opensLine(from) && src[to:src.lineEnd(to)].blank():
		src = src.cutLines(from, to)
	case src.opensLine(from) || n == siblings[0] && len(siblings) > 1:
		src = src.splice(from, src.skipSpaces(to), "")
	default:
		src = src.splice(len(strings.TrimRight(string(src[:from]), " \t")), to, "")
	}
	if previousComma >= 0 {
		src = src.splice(previousComma, previousComma+1, "")
	}
	return src
}
