package prefs

import (
	"maps"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"howett.net/plist"
)

// fakeCF counts references as Core Foundation does. Like cfprefsd, it shows a
// process its own cached copy of the domain until that process synchronizes.
type fakeCF struct {
	t                     *testing.T
	objects               map[cfRef]any
	last                  cfRef
	stored, cached, dirty map[string]any
	readOnly              bool
}

func (f *fakeCF) own(value any) cfRef {
	f.last++
	f.objects[f.last] = value
	return f.last
}

func (f *fakeCF) get(object cfRef) any {
	value, ok := f.objects[object]
	if !ok {
		f.t.Fatalf("object %d is null or was released", object)
	}
	return value
}

func newFakeCF(t *testing.T, stored map[string]any) (*fakeCF, *cfPreferences) {
	f := &fakeCF{t: t, objects: map[cfRef]any{}, stored: stored, dirty: map[string]any{}}
	t.Cleanup(func() {
		if len(f.objects) > 0 {
			t.Errorf("leaked %v", f.objects)
		}
	})
	return f, &cfPreferences{coreFoundation: coreFoundation{
		CFRelease:        func(object cfRef) { f.get(object); delete(f.objects, object) },
		CFDataCreate:     func(_ cfRef, bytes *byte, length int) cfRef { return f.own(unsafe.Slice(bytes, length)) },
		CFDataGetLength:  func(data cfRef) int { return len(f.get(data).([]byte)) },
		CFDataGetBytePtr: func(data cfRef) *byte { return &f.get(data).([]byte)[0] },
		CFPropertyListCreateData: func(_, list cfRef, _ int, _ uint, _ *cfRef) cfRef {
			data, err := plist.Marshal(f.get(list), plist.BinaryFormat)
			if err != nil {
				return 0
			}
			return f.own(data)
		},
		CFPropertyListCreateWithData: func(_, data cfRef, _ uint, _ *int, _ *cfRef) cfRef {
			var value any
			if _, err := plist.Unmarshal(f.get(data).([]byte), &value); err != nil {
				return 0
			}
			return f.own(value)
		},
		CFPreferencesCopyMultiple: func(_, _, _, _ cfRef) cfRef { return f.own(maps.Clone(f.cached)) },
		CFPreferencesSetMultiple:  func(set, _, _, _, _ cfRef) { maps.Copy(f.dirty, f.get(set).(map[string]any)) },
		CFPreferencesSynchronize: func(_, _, _ cfRef) bool {
			if !f.readOnly {
				maps.Copy(f.stored, f.dirty)
				clear(f.dirty)
			}
			f.cached = maps.Clone(f.stored)
			return !f.readOnly
		},
	}}
}

func TestSystemPreferencesKeepOtherKeysAndSeeOtherWriters(t *testing.T) {
	system, p := newFakeCF(t, map[string]any{"unknown": "kept"})
	if err := p.write(map[string]any{"on": true, "seconds": int64(90), "list": []string{"a", "é"}}); err != nil {
		t.Fatal(err)
	}
	system.stored["on"] = false // defaults write
	got, err := p.read()
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"unknown": "kept", "on": false, "seconds": uint64(90), "list": []any{"a", "é"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSystemPreferencesReportAFailedWrite(t *testing.T) {
	system, p := newFakeCF(t, map[string]any{})
	system.readOnly = true
	if err := p.write(map[string]any{"on": true}); err == nil || !strings.Contains(err.Error(), Domain) {
		t.Errorf("write: %v, want an error that names the domain", err)
	}
	if values, err := p.read(); err != nil || len(values) != 0 {
		t.Errorf("read: %v, %v; want an empty domain", values, err)
	}
}
