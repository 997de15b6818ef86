package objc

import (
	"fmt"
	"reflect"
	"strings"
)

// cType is how a Go type in a table looks from C.
type cType struct {
	name     string // for Signature. Integers are named by width alone, which is all that a call depends on
	encoding string // as @encode gives it
}

func typeOf(t reflect.Type) cType {
	switch t {
	case reflect.TypeFor[ID]():
		return cType{"id", "@"}
	case reflect.TypeFor[string]():
		return cType{"string", "@"}
	case reflect.TypeFor[Selector]():
		return cType{"sel", ":"}
	case reflect.TypeFor[Pointer]():
		return cType{"ptr", "^v"}
	}
	if c, ok := reflect.Zero(t).Interface().(interface{ cType() cType }); ok {
		return c.cType()
	}
	switch t.Kind() {
	case reflect.Bool:
		return cType{"bool", "B"}
	case reflect.Int16:
		return cType{"i16", "s"}
	case reflect.Int32, reflect.Uint32:
		return cType{"i32", "i"}
	case reflect.Int:
		return cType{"i64", "q"}
	case reflect.Uint:
		return cType{"i64", "Q"}
	case reflect.Float32:
		return cType{"f32", "f"}
	case reflect.Float64:
		return cType{"f64", "d"}
	case reflect.Pointer, reflect.Slice:
		return cType{"ptr", "^v"}
	case reflect.Struct:
		var names []string
		var encoding string
		for field := range t.Fields() {
			c := typeOf(field.Type)
			names, encoding = append(names, c.name), encoding+c.encoding
		}
		return cType{"{" + strings.Join(names, " ") + "}", "{?=" + encoding + "}"}
	}
	panic(fmt.Sprintf("objc: %s has no C type", t))
}

func resultOf(fn reflect.Type) cType {
	if fn.NumOut() == 0 {
		return cType{"void", "v"}
	}
	return typeOf(fn.Out(0))
}

// encode gives the type encoding of a method or block, whose hidden arguments replace fn's first skip.
func encode(fn reflect.Type, hidden string, skip int) string {
	encoding := resultOf(fn).encoding + hidden
	for i := skip; i < fn.NumIn(); i++ {
		encoding += typeOf(fn.In(i)).encoding
	}
	return encoding
}

// rawFunc is fn as C sees it: hidden pointer arguments in place of fn's first skip, and strings as pointers.
func rawFunc(fn reflect.Type, hidden, skip int) reflect.Type {
	raw := func(t reflect.Type) reflect.Type {
		if t.Kind() == reflect.String {
			return reflect.TypeFor[uintptr]()
		}
		return t
	}
	var in, out []reflect.Type
	for range hidden {
		in = append(in, reflect.TypeFor[uintptr]())
	}
	for i := skip; i < fn.NumIn(); i++ {
		in = append(in, raw(fn.In(i)))
	}
	for t := range fn.Outs() {
		out = append(out, raw(t))
	}
	return reflect.FuncOf(in, out, false)
}

// toC converts arguments or results on their way to C.
func toC(values []reflect.Value) []reflect.Value {
	raw := make([]reflect.Value, len(values))
	for i, v := range values {
		switch v.Type() {
		case reflect.TypeFor[string]():
			v = reflect.ValueOf(uintptr(String(v.String())))
		case reflect.TypeFor[Selector]():
			var sel uintptr
			if v.String() != "" {
				sel = rt.registerName(v.String())
			}
			v = reflect.ValueOf(sel)
		}
		raw[i] = v
	}
	return raw
}

// fromC converts a value that C gave to the type that the table declares.
func fromC(v reflect.Value, t reflect.Type) reflect.Value {
	switch t {
	case reflect.TypeFor[string]():
		return reflect.ValueOf(GoString(ID(v.Uint())))
	case reflect.TypeFor[Selector]():
		return reflect.ValueOf(Selector(rt.selectorName(uintptr(v.Uint()))))
	}
	return v
}
