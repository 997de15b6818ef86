package wire

import (
	"reflect"
	"time"
)

// eachField calls try once for each field of a struct, however deep, with only that field given another value.
// So a field that is added later is tried too.
func eachField[T any](base T, try func(field string, changed T)) {
	for name, changed := range changesOf(reflect.ValueOf(base)) {
		try(name, changed.Interface().(T))
	}
}

// changesOf gives copies of a value that each differ in one place. They change nothing that the value points to.
func changesOf(value reflect.Value) map[string]reflect.Value {
	changes, kind := map[string]reflect.Value{}, value.Type()
	switch {
	case kind.Kind() == reflect.Struct && kind != reflect.TypeFor[time.Time]():
		for field := range kind.Fields() {
			if !field.IsExported() || field.Tag.Get("json") == "-" {
				continue
			}
			for name, inner := range changesOf(value.FieldByIndex(field.Index)) {
				changed := reflect.New(kind).Elem()
				changed.Set(value)
				changed.FieldByIndex(field.Index).Set(inner)
				changes["."+field.Name+name] = changed
			}
		}
	case kind.Kind() == reflect.Pointer && !value.IsNil():
		for name, inner := range changesOf(value.Elem()) {
			changes[name] = inner.Addr()
		}
	default:
		changes[""] = otherThan(value)
	}
	return changes
}

func otherThan(value reflect.Value) reflect.Value {
	other := reflect.New(value.Type()).Elem()
	switch kind := value.Type(); kind.Kind() {
	case reflect.String:
		other.SetString(value.String() + `<"é">`)
	case reflect.Bool:
		other.SetBool(!value.Bool())
	case reflect.Pointer:
		other.Set(reflect.New(kind.Elem()))
	case reflect.Slice:
		other.Set(reflect.MakeSlice(kind, value.Len()+1, value.Len()+1))
	case reflect.Map:
		other.Set(reflect.ValueOf(map[string]string{"other": "value"}))
	case reflect.Struct:
		other.Set(reflect.ValueOf(time.Unix(7, 0).UTC()))
	default:
		other.Set(reflect.ValueOf(7).Convert(kind))
	}
	return other
}
