package edit

import (
	"slices"
	"strings"
)

type tomlFormat struct{}

var tomlFlow = flow{comment: "#", key: bareKey, assign: " = ", space: " "}

// A statement is a table's header or a line of key and value.
type statement struct {
	start, end int
	header     bool
	table      *Node // the table whose header it stands under
}

// statementsBelow returns the statements that define n and all in it, in the file's order.
func statementsBelow(n *Node) []statement {
	all := slices.Clone(n.statements)
	for _, item := range n.Items {
		all = append(all, statementsBelow(item)...)
	}
	slices.SortFunc(all, func(a, b statement) int { return a.start - b.start })
	return all
}

// tomlKeys returns the keys that lead from the table top down to n, each with a dot after it.
func tomlKeys(top, n *Node) string {
	switch {
	case n == top || n.parent == nil:
		return ""
	case n.parent.Kind == List:
		return tomlKeys(top, n.parent)
	}
	return tomlKeys(top, n.parent) + bareKey(n.Key) + "."
}

func isTable(n *Node) bool {
	return n.Kind == Map || len(n.Items) > 0 && !slices.ContainsFunc(n.Items, func(n *Node) bool { return n.Kind != Map })
}

// tomlSections writes a table or a list of tables under headers. What lies
// inside an item of a list is written inline, so that an item is one section.
func tomlSections(name string, n *Node) string {
	var sections []string
	if n.Kind == List {
		for _, item := range n.Items {
			lines := []string{"[[" + name + "]]"}
			for _, field := range item.Items {
				lines = append(lines, tomlFlow.renderEntry(item, field, ""))
			}
			sections = append(sections, strings.Join(lines, "\n"))
		}
		return strings.Join(sections, "\n\n")
	}
	lines := []string{"[" + name + "]"}
	for _, field := range n.Items {
		if isTable(field) {
			sections = append(sections, tomlSections(name+"."+bareKey(field.Key), field))
		} else {
			lines = append(lines, tomlFlow.renderEntry(n, field, ""))
		}
	}
	if len(lines) > 1 || len(sections) == 0 {
		sections = slices.Insert(sections, 0, strings.Join(lines, "\n"))
	}
	return strings.Join(sections, "\n\n")
}

func appendSections(src text, sections string) text {
	if src == "" {
		return src.appendLines(sections)
	}
	return src.appendLines("\n" + sections)
}

func (f tomlFormat) start(src text, root *Node) []text {
	return f.insert(src, &Node{Kind: Map, spread: true}, root.Items[0])
}

func (tomlFormat) insert(src text, parent, child *Node) []text {
	if !parent.spread {
		return []text{tomlFlow.insert(src, parent, child)}
	}
	prefix := tomlKeys(nil, parent)
	name := strings.TrimSuffix(prefix, ".")
	if parent.Kind == List {
		return []text{appendSections(src, tomlSections(name, &Node{Kind: List, Items: []*Node{child}}))}
	}
	if isTable(child) {
		return []text{appendSections(src, tomlSections(prefix+bareKey(child.Key), child))}
	}
	return []text{addPair(src, parent, tomlFlow.renderEntry(parent, child, ""))}
}

func addPair(src text, parent *Node, line string) text {
	// Join the last line that is under the table's own header, or that names it by a dotted key.
	for _, s := range slices.Backward(statementsBelow(parent)) {
		for table := parent; table != nil; table = table.parent {
			if s.table == table {
				return src.addLines(s.end, src.indent(s.start)+tomlKeys(table, parent)+line)
			}
		}
	}
	switch {
	case parent.parent != nil: // it has only sub-tables, and a header for it would outlive the line
		return addPair(src, parent.parent, bareKey(parent.Key)+"."+line)
	case strings.HasPrefix(string(src), "#:schema"): // editors look for it on the first line
		return src.addLines(0, line)
	}
	return src.put(0, 0, line+"\n")
}

func (f tomlFormat) replace(src text, old, value *Node) []text {
	if !old.spread {
		return []text{tomlFlow.replace(src, old, value)}
	}
	all := statementsBelow(old)
	if !all[0].header || !isTable(value) {
		return nil
	}
	if old.parent.Kind == List {
		value = &Node{Kind: List, Items: []*Node{value}}
	}
	name := strings.TrimSuffix(tomlKeys(nil, old), ".")
	return []text{cutStatements(src, all[1:]).put(all[0].start, all[0].end, tomlSections(name, value))}
}

func (tomlFormat) remove(src text, n *Node) []text {
	if n.parent != nil && !n.parent.spread {
		return []text{tomlFlow.remove(src, n)}
	}
	return []text{cutStatements(src, statementsBelow(n))}
}

// cutStatements deletes statements, each header with the blank line above it.
func cutStatements(src text, statements []statement) text {
	for _, s := range slices.Backward(statements) {
		from := src.lineStart(s.start)
		if above := src.beforeBreak(from); s.header && above > 0 && src.lineStart(above) == above {
			from = above
		}
		src = src.cutLines(from, s.end)
	}
	return src
}
