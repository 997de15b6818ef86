package edit

import "strings"

type yamlFormat struct{}

var yamlFlow = flow{comment: "#", key: bareKey, assign: ": ", space: " "}

// yamlEntry writes n in block style, as an entry of a map or a list, without its first indent.
func yamlEntry(parent Kind, n *Node, indent string) string {
	switch {
	case parent == List && len(n.Items) > 0:
		return "- " + yamlBlock(n, indent+"  ")
	case parent == List:
		return "- " + yamlFlow.render(n, "")
	case len(n.Items) > 0:
		return bareKey(n.Key) + ":\n" + indent + "  " + yamlBlock(n, indent+"  ")
	}
	return bareKey(n.Key) + ": " + yamlFlow.render(n, "")
}

func yamlBlock(n *Node, indent string) string {
	entries := make([]string, len(n.Items))
	for i, item := range n.Items {
		entries[i] = yamlEntry(n.Kind, item, indent)
	}
	return strings.Join(entries, "\n"+indent)
}

// column returns the indentation that n's siblings have. It is not that of
// n's line when n follows a dash.
func column(src text, n *Node) string { return strings.Repeat(" ", n.entry-src.lineStart(n.entry)) }

func (yamlFormat) start(src text, root *Node) []text {
	return []text{src.appendLines(yamlBlock(root, ""))}
}

func (f yamlFormat) insert(src text, parent, child *Node) []text {
	if !parent.spread {
		inline := yamlFlow.insert(src, parent, child)
		if parent.bare(src) && parent.parent != nil {
			return append(f.replace(src, parent, &Node{Kind: parent.Kind, Items: []*Node{child}}), inline)
		}
		return []text{inline}
	}
	indent := strings.Repeat(" ", parent.start-src.lineStart(parent.start))
	lines := indent + yamlEntry(parent.Kind, child, indent)
	// The lines after a block scalar may be part of its value, whatever they look like.
	candidates := []text{src.addLines(parent.end, lines)}
	for i := src.lineEnd(parent.end); src.afterBreak(i) < len(src); {
		next := src.afterBreak(i)
		i = src.lineEnd(next)
		if yamlFlow.skipInLine(src, next) < i {
			break
		}
		candidates = append(candidates, src.addLines(i, lines))
	}
	// A block scalar with no final newline must stay last.
	if parent.Kind == Map {
		at := src.lineStart(parent.Items[len(parent.Items)-1].entry)
		candidates = append(candidates, src.put(at, at, lines+"\n"))
	}
	return candidates
}

func (yamlFormat) replace(src text, old, value *Node) []text {
	indent := column(src, old)
	if old.spread {
		return []text{src.put(old.entry, old.end, yamlEntry(old.parent.Kind, value, indent))}
	}
	inline := yamlFlow.replace(src, old, value)
	if old.slot == old.end {
		inline = src.put(old.slot, old.end, " "+yamlFlow.render(value, ""))
	}
	if !old.parent.spread || old.parent.Kind != Map || len(value.Items) == 0 {
		return []text{inline}
	}
	indent += "  "
	return []text{src.addLines(old.end, indent+yamlBlock(value, indent)).splice(old.slot, old.end, ""), inline}
}

func (yamlFormat) remove(src text, n *Node) []text {
	parent := n.parent
	switch {
	case parent == nil:
		return []text{src.splice(n.start, n.end, "")}
	case !parent.spread:
		return []text{yamlFlow.remove(src, n)}
	case !src.opensLine(n.entry) && len(parent.Items) > 1:
		return []text{src.splice(n.entry, parent.Items[1].entry, "")}
	}
	empty := yamlFlow.render(&Node{Kind: parent.Kind}, "")
	if !src.opensLine(n.entry) {
		return []text{src.splice(n.entry, n.end, empty)}
	}
	cut := src.cutLines(n.entry, n.end)
	if len(parent.Items) == 1 && parent.parent != nil {
		// A block with no entries would read as null.
		at := parent.slot
		for next := src.skipSpaces(at); src.at(next) == '&' || src.at(next) == '!'; next = src.skipSpaces(at) {
			at = yamlWordEnd(src, next)
		}
		return []text{cut.splice(at, at, " "+empty)}
	}
	return []text{cut}
}
