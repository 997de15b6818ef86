package wire

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
)

// fill sets about three in four of a value's exported fields, so that a field added later is tried too.
func fill(value reflect.Value, random *rand.Rand) {
	if !value.CanSet() || random.IntN(4) == 0 {
		return
	}
	switch value.Kind() {
	case reflect.String:
		pieces := []string{"a", ",", `"`, `\`, "\n", "\x00", "\x1f", "\x7f", "é", "\u2028", "\xff", "<"}
		value.SetString(pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))])
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), random)
	case reflect.Slice:
		size := 1 + random.IntN(2)
		value.Set(reflect.MakeSlice(value.Type(), size, size))
		for i := range size {
			fill(value.Index(i), random)
		}
	case reflect.Map:
		value.Set(reflect.ValueOf(map[string]string{`"`: "", "b": "\n"}))
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[time.Time]() {
			value.Set(reflect.ValueOf(time.Unix(0, random.Int64()).UTC()))
		}
		for i := range value.NumField() {
			fill(value.Field(i), random)
		}
	default:
		value.Set(reflect.ValueOf(random.Int64() - 1<<62).Convert(value.Type()))
	}
}

func TestAReportIsReadAsIfEncodingJSONHadWrittenIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var report, got, want Report
		fill(reflect.ValueOf(&report).Elem(), random)
		ours := appendJSON(nil, reflect.ValueOf(&report))
		theirs, _ := json.Marshal(report)
		if err := json.Unmarshal(theirs, &want); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(ours, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v\ngot  %s\nwant %s", err, ours, theirs)
		}
	}
}
