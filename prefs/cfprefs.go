package prefs

import (
	"errors"
	"fmt"
	"unsafe"

	"howett.net/plist"
)

// cfRef is a Core Foundation object.
type cfRef uintptr

// coreFoundation has the C functions that macOS preferences need, each under its own name.
// The tests of app/desktop/mac compare them with Apple's SDK.
type coreFoundation struct {
	CFRelease                    func(object cfRef)
	CFDataCreate                 func(allocator cfRef, bytes *byte, length int) cfRef
	CFDataGetLength              func(data cfRef) int
	CFDataGetBytePtr             func(data cfRef) *byte
	CFPropertyListCreateData     func(allocator, list cfRef, format int, options uint, failure *cfRef) cfRef
	CFPropertyListCreateWithData func(allocator, data cfRef, options uint, format *int, failure *cfRef) cfRef
	CFPreferencesCopyMultiple    func(keys, domain, user, host cfRef) cfRef
	CFPreferencesSetMultiple     func(set, remove, domain, user, host cfRef)
	CFPreferencesSynchronize     func(domain, user, host cfRef) bool
}

// cfBinaryFormat is kCFPropertyListBinaryFormat_v1_0.
const cfBinaryFormat = 200

// cfPreferences keeps the domain with cfprefsd, as the defaults command does. Values
// cross as property lists, so their types are the same as when read from a file.
type cfPreferences struct {
	coreFoundation
	domain, user, host cfRef
}

func (p *cfPreferences) read() (map[string]any, error) {
	// This drops the process's cache. It fails where it could not write, which a reader can ignore.
	p.CFPreferencesSynchronize(p.domain, p.user, p.host)
	all := p.CFPreferencesCopyMultiple(0, p.domain, p.user, p.host)
	if all == 0 {
		return map[string]any{}, nil
	}
	defer p.CFRelease(all)
	data := p.CFPropertyListCreateData(0, all, cfBinaryFormat, 0, nil)
	if data == 0 {
		return nil, errors.New("reading the preferences: macOS could not list them")
	}
	defer p.CFRelease(data)
	// The decoder may keep parts of what it is given, which must outlive data.
	values, _, err := parsePlist(append([]byte{}, unsafe.Slice(p.CFDataGetBytePtr(data), p.CFDataGetLength(data))...))
	if err != nil {
		return nil, fmt.Errorf("reading the preferences: %w", err)
	}
	return values, nil
}

func (p *cfPreferences) write(values map[string]any) error {
	set, err := p.create(values)
	if err != nil {
		return fmt.Errorf("saving the preferences: %w", err)
	}
	defer p.CFRelease(set)
	p.CFPreferencesSetMultiple(set, 0, p.domain, p.user, p.host)
	if !p.CFPreferencesSynchronize(p.domain, p.user, p.host) {
		return errors.New("saving the preferences: macOS could not write the domain " + Domain)
	}
	return nil
}

// create returns a value as a Core Foundation object, which the caller releases.
func (p *cfPreferences) create(value any) (cfRef, error) {
	encoded, err := plist.Marshal(value, plist.BinaryFormat)
	if err != nil {
		return 0, err
	}
	data := p.CFDataCreate(0, &encoded[0], len(encoded))
	defer p.CFRelease(data)
	object := p.CFPropertyListCreateWithData(0, data, 0, nil, nil)
	if object == 0 {
		return 0, errors.New("macOS did not accept the values")
	}
	return object, nil
}
