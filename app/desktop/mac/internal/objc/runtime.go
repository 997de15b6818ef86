// Package objc calls Objective-C without cgo: Apple's runtime on macOS, and
// GNU's under GNUstep in tests. Nothing is loaded until Load is called.
//
// Every call goes through a Table, so that the whole of what nodbar asks of the
// system can be listed and compared with a description of Apple's API.
package objc

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// ID is an object or a class. A message to the zero ID does nothing and returns zero.
type ID uintptr

// Pointer is a C pointer that Go never follows.
type Pointer uintptr

// Selector names a method that is passed as an argument, such as a button's action.
type Selector string

// Framework is the name of a system framework.
type Framework string

// The frameworks that this package treats specially.
const (
	Foundation Framework = "Foundation"
	AppKit     Framework = "AppKit" // main thread only
)

// rt is the part of the runtime's C interface that Apple's and GNU's share.
var rt struct {
	handle          uintptr
	lookUpClass     func(name string) ID
	registerName    func(name string) uintptr
	selectorName    func(sel uintptr) string
	instanceMethod  func(class ID, sel uintptr) uintptr
	classMethod     func(class ID, sel uintptr) uintptr
	typeEncoding    func(method uintptr) string
	allocateClass   func(super ID, name string, extra uintptr) ID
	registerClass   func(class ID)
	addMethod       func(class ID, sel, imp uintptr, types string) bool
	getProtocol     func(name string) uintptr
	addProtocol     func(class ID, protocol uintptr) bool
	replaceMethod   func(method, imp uintptr) uintptr
	calloc          func(count, size uintptr) unsafe.Pointer
	duplicateString func(s string) uintptr
}

// Load opens the runtime and Foundation. It is safe to call often.
func Load() error { return load() }

var load = sync.OnceValue(func() error {
	handle, err := purego.Dlopen(runtimeLibrary, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return fmt.Errorf("open the Objective-C runtime: %w", err)
	}
	rt.handle = handle
	for name, fn := range map[string]any{
		"objc_lookUpClass":         &rt.lookUpClass,
		"sel_registerName":         &rt.registerName,
		"sel_getName":              &rt.selectorName,
		"class_getInstanceMethod":  &rt.instanceMethod,
		"class_getClassMethod":     &rt.classMethod,
		"method_getTypeEncoding":   &rt.typeEncoding,
		"objc_allocateClassPair":   &rt.allocateClass,
		"objc_registerClassPair":   &rt.registerClass,
		"class_addMethod":          &rt.addMethod,
		"objc_getProtocol":         &rt.getProtocol,
		"class_addProtocol":        &rt.addProtocol,
		"method_setImplementation": &rt.replaceMethod,
		"calloc":                   &rt.calloc,
		"strdup":                   &rt.duplicateString,
	} {
		address := symbol(name)
		if address == 0 {
			return fmt.Errorf("the Objective-C runtime has no %s", name)
		}
		purego.RegisterFunc(fn, address)
	}
	if err := Open(Foundation); err != nil {
		return err
	}
	Bind(CoreTables()...)
	return nil
})

// Open loads frameworks, which makes their classes and symbols known.
func Open(frameworks ...Framework) error {
	for _, framework := range frameworks {
		path := framework.path()
		if path == "" {
			continue
		}
		if _, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_GLOBAL); err != nil {
			return fmt.Errorf("open %s: %w", framework, err)
		}
	}
	return nil
}

// Class returns the named class, or zero if no open framework has it.
func Class(name string) ID { return rt.lookUpClass(name) }

// symbol returns the address of a function or variable in any open library, or zero.
func symbol(name string) uintptr {
	if address, ok := supplied.Load(name); ok {
		return address.(uintptr)
	}
	address, _ := purego.Dlsym(purego.RTLD_DEFAULT, name)
	return address
}

// supplied has the addresses of stand-ins, by name. It is empty outside tests.
var supplied sync.Map

// at views C memory. The Go collector never moves that memory, so the address may travel as an integer.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }
