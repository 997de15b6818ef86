package prefs

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

func init() {
	systemStorage = sync.OnceValues(func() (storage, error) { return openCFPreferences(Domain) })
}

func openCFPreferences(domain string) (*cfPreferences, error) {
	library, err := purego.Dlopen("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation", purego.RTLD_LAZY)
	if err != nil {
		return nil, fmt.Errorf("opening Core Foundation: %w", err)
	}
	p := &cfPreferences{}
	for field, function := range reflect.ValueOf(&p.coreFoundation).Elem().Fields() {
		address, err := purego.Dlsym(library, field.Name)
		if err != nil {
			return nil, fmt.Errorf("opening Core Foundation: %w", err)
		}
		purego.RegisterFunc(function.Addr().Interface(), address)
	}
	for name, constant := range map[string]*cfRef{"kCFPreferencesCurrentUser": &p.user, "kCFPreferencesAnyHost": &p.host} {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return nil, fmt.Errorf("opening Core Foundation: %w", err)
		}
		*constant = **(**cfRef)(unsafe.Pointer(&address))
	}
	p.domain, err = p.create(domain)
	return p, err
}
