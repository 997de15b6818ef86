package wire

import (
	"reflect"
	"strconv"
	"strings"
	"time"
)

// appendJSON writes what encoding/json would read back as the same value, with
// zero fields left out. It is for a hook's report: in a new process,
// encoding/json spends a tenth of the hook's time preparing for fields that are empty.
func appendJSON(out []byte, value reflect.Value) []byte {
	switch value.Kind() {
	case reflect.Pointer:
		return appendJSON(out, value.Elem())
	case reflect.String:
		return appendString(out, value.String())
	case reflect.Bool:
		return strconv.AppendBool(out, value.Bool())
	case reflect.Int, reflect.Int64:
		return strconv.AppendInt(out, value.Int(), 10)
	case reflect.Slice:
		out = append(out, '[')
		for i := range value.Len() {
			out = append(appendJSON(out, value.Index(i)), ',')
		}
		return closeWith(out, ']')
	case reflect.Map:
		out = append(out, '{')
		for key, item := range value.Seq2() {
			out = appendMember(out, key.String(), item)
		}
		return closeWith(out, '}')
	case reflect.Struct:
		return appendStruct(out, value)
	}
	panic("a report can't hold a " + value.Kind().String())
}

func appendStruct(out []byte, value reflect.Value) []byte {
	if value.Type() == reflect.TypeFor[time.Time]() {
		at, _ := reflect.TypeAssert[time.Time](value)
		return appendString(out, at.Format(time.RFC3339Nano))
	}
	out = append(out, '{')
	for i := range value.NumField() {
		if value.Field(i).IsZero() {
			continue
		}
		if name, _, _ := strings.Cut(value.Type().Field(i).Tag.Get("json"), ","); name != "" && name != "-" {
			out = appendMember(out, name, value.Field(i))
		}
	}
	return closeWith(out, '}')
}

func appendMember(out []byte, name string, value reflect.Value) []byte {
	return append(appendJSON(append(appendString(out, name), ':'), value), ',')
}

// closeWith puts a bracket in the place of the last comma.
func closeWith(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}

// appendString leaves bytes that are not UTF-8 to the reader, which replaces them.
func appendString(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
