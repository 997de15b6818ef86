package edit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

type jsonFormat struct{}

// maxDepth keeps a file of nothing but brackets from exhausting the parser's stack.
const maxDepth = 100_000

func (jsonFormat) parse(src text) (*Node, error) {
	if (flow{comment: "//"}).skip(src, 0) == len(src) {
		return nil, nil
	}
	if strings.Count(string(src), "[")+strings.Count(string(src), "{") > maxDepth {
		return nil, fmt.Errorf("the file holds more than %d lists and maps", maxDepth)
	}
	// hujson wants a newline after a last line comment; editors do not.
	v, err := hujson.Parse([]byte(src + "\n"))
	if err != nil {
		e := &Error{Reason: err.Error()}
		if cause := errors.Unwrap(err); cause != nil {
			e.Reason = cause.Error()
		}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &e.Line) // else line 1
		e.Line = min(e.Line, src.lineNumber(src.beforeBreak(len(src))))
		return nil, e
	}
	return jsonNode(v), nil
}

func jsonNode(v hujson.Value) *Node {
	n := &Node{entry: v.StartOffset, slot: v.StartOffset, start: v.StartOffset, end: v.EndOffset}
	switch v := v.Value.(type) {
	case *hujson.Object:
		n.Kind = Map
		for _, member := range v.Members {
			item := n.add(jsonNode(member.Value))
			item.Key, item.entry = jsonNode(member.Name).Text, member.Name.StartOffset
		}
	case *hujson.Array:
		n.Kind = List
		for _, element := range v.Elements {
			n.add(jsonNode(element))
		}
	case hujson.Literal:
		switch v.Kind() {
		case 'n':
			n.Kind = Null
		case 't', 'f':
			n.Kind, n.Text = Bool, string(v)
		case '"':
			n.Kind, n.Text = String, v.String()
		default:
			n.Kind, n.Text = Number, string(v)
		}
	}
	return n
}

// jsonStyle reads the layout of the file that n is in.
func jsonStyle(src text, n *Node) flow {
	f := flow{comment: "//", key: quote, assign: ": ", space: " ", unit: "  "}
	for n != nil && n.parent != nil {
		n = n.parent
	}
	if n == nil || len(n.Items) == 0 {
		return f
	}
	first := n.Items[0]
	if src.at(first.start-1) == ':' {
		f.assign, f.space = ":", ""
	}
	f.unit = ""
	if src.opensLine(first.entry) {
		f.unit = strings.TrimPrefix(src.indent(first.entry), src.indent(n.start))
	}
	return f
}

func (jsonFormat) start(src text, root *Node) []text {
	return []text{src.appendLines(jsonStyle(src, nil).render(root, ""))}
}

func (jsonFormat) insert(src text, parent, child *Node) []text {
	return []text{jsonStyle(src, parent).insert(src, parent, child)}
}

func (jsonFormat) replace(src text, old, value *Node) []text {
	return []text{jsonStyle(src, old).replace(src, old, value)}
}

func (jsonFormat) remove(src text, n *Node) []text {
	if n.parent != nil {
		return []text{jsonStyle(src, n).remove(src, n)}
	}
	if src.opensLine(n.start) && src[n.end:src.lineEnd(n.end)].blank() {
		return []text{src.cutLines(n.start, n.end)}
	}
	return []text{src.splice(n.start, n.end, "")}
}
