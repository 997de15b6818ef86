package edit

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// text is a file's content. New lines are written with "\n" and take the
// file's own line ending as they are spliced in.
type text string

// check refuses the encodings in which a splice of UTF-8 would be damage.
func (t text) check() error {
	if strings.HasPrefix(string(t), "\xff\xfe") || strings.HasPrefix(string(t), "\xfe\xff") {
		return &Error{Reason: "the file is UTF-16; save it as UTF-8"}
	}
	for i, r := range string(t) {
		switch {
		case r == 0:
			return &Error{Line: t.lineNumber(i), Reason: "the file holds a NUL byte; save it as UTF-8 text"}
		case r == utf8.RuneError && !strings.HasPrefix(string(t[i:]), string(utf8.RuneError)):
			return &Error{Line: t.lineNumber(i), Reason: "the file is not UTF-8; save it as UTF-8"}
		case r == '\r' && t.at(i+1) != '\n':
			return &Error{Line: t.lineNumber(i), Reason: "a line ends in a lone carriage return; save the file with LF or CRLF"}
		}
	}
	return nil
}

// at returns the byte at i, or 0 outside the text.
func (t text) at(i int) byte {
	if i < 0 || i >= len(t) {
		return 0
	}
	return t[i]
}

func (t text) blank() bool { return strings.Trim(string(t), " \t\r\n") == "" }

func (t text) splice(from, to int, s string) text { return t[:from] + text(s) + t[to:] }

// put is splice for new text.
func (t text) put(from, to int, s string) text {
	if i := strings.IndexByte(string(t), '\n'); t.at(i-1) == '\r' {
		s = strings.ReplaceAll(s, "\n", "\r\n")
	}
	return t.splice(from, to, s)
}

func (t text) lineNumber(i int) int { return 1 + strings.Count(string(t[:min(i, len(t))]), "\n") }

func (t text) lineStart(i int) int { return strings.LastIndexByte(string(t[:i]), '\n') + 1 }

// lineEnd returns where the line ending after i begins.
func (t text) lineEnd(i int) int {
	n := strings.IndexByte(string(t[i:]), '\n')
	if n < 0 {
		return len(t)
	}
	return max(i, t.beforeBreak(i+n+1))
}

// beforeBreak steps back over the line ending just before i, if there is one.
func (t text) beforeBreak(i int) int {
	if t.at(i-1) == '\n' {
		if i--; t.at(i-1) == '\r' {
			i--
		}
	}
	return i
}

// afterBreak steps over the line ending at i, if there is one.
func (t text) afterBreak(i int) int {
	if t.at(i) == '\r' {
		i++
	}
	if t.at(i) == '\n' {
		i++
	}
	return i
}

func (t text) skipSpaces(i int) int {
	for t.at(i) == ' ' || t.at(i) == '\t' {
		i++
	}
	return i
}

// indent returns the white space that opens the line of i.
func (t text) indent(i int) string {
	start := t.lineStart(i)
	return string(t[start:t.skipSpaces(start)])
}

func (t text) opensLine(i int) bool { return t[t.lineStart(i):i].blank() }

// addLines puts lines after the line of i. The line ending goes before them,
// so a file that had no final newline still has none, and cutLines is the exact inverse.
func (t text) addLines(i int, lines string) text {
	end := t.lineEnd(i)
	return t.put(end, end, "\n"+lines)
}

func (t text) appendLines(lines string) text {
	if t == "" {
		return text(lines + "\n")
	}
	return t.addLines(t.beforeBreak(len(t)), lines)
}

// cutLines deletes the lines from that of from to that of to.
func (t text) cutLines(from, to int) text {
	from, to = t.lineStart(from), t.lineEnd(to)
	if from == 0 {
		return t[t.afterBreak(to):]
	}
	return t.splice(t.beforeBreak(from), to, "")
}

// quote writes a string with the escapes that JSON, YAML and TOML share.
func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// bareKey quotes a YAML or TOML key only where it must be.
func bareKey(key string) string {
	switch strings.ToLower(key) {
	case "", "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return quote(key)
	}
	for i, r := range key {
		letter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		if !letter && (i == 0 || r != '-' && (r < '0' || r > '9')) {
			return quote(key)
		}
	}
	return key
}
