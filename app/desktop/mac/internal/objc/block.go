package objc

import (
	"reflect"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Block is an Objective-C block whose signature is the func type F.
type Block[F any] uintptr

// Callback is a C function pointer whose signature is the func type F.
type Callback[F any] uintptr

func (Block[F]) cType() cType    { return cType{"block" + describe(reflect.TypeFor[F](), 0), "@?"} }
func (Callback[F]) cType() cType { return cType{"fn" + describe(reflect.TypeFor[F](), 0), "^?"} }

// blockLiteral is the layout in Clang's Block ABI, followed by the descriptor that it points to.
type blockLiteral struct {
	class      uintptr
	flags      uint32
	_          uint32
	invoke     uintptr
	descriptor uintptr

	_         uintptr
	size      uintptr
	signature uintptr
}

const (
	blockIsGlobal     = 1 << 28
	blockHasSignature = 1 << 30
)

// NewBlock makes a global block: copying and releasing it do nothing, and it is never
// freed. A process can have about 2,000 callbacks, so make each block once.
func NewBlock[F any](fn F) Block[F] {
	block := (*blockLiteral)(rt.calloc(1, unsafe.Sizeof(blockLiteral{})))
	address, size := uintptr(unsafe.Pointer(block)), unsafe.Offsetof(block.descriptor)+unsafe.Sizeof(block.descriptor)
	*block = blockLiteral{
		class:      globalBlockClass(),
		flags:      blockIsGlobal | blockHasSignature,
		invoke:     callback(reflect.ValueOf(fn), 1, 0),
		descriptor: address + size,
		size:       size,
		signature:  rt.duplicateString(encode(reflect.TypeFor[F](), "@?", 0)),
	}
	return Block[F](address)
}

// Func returns a func that calls the block. It is valid for as long as the block is.
func (b Block[F]) Func() F {
	signature := reflect.TypeFor[F]()
	invoke := cFunc(rawFunc(signature, 1, 0), at[blockLiteral](uintptr(b)).invoke)
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		return invoke.Call(append([]reflect.Value{reflect.ValueOf(uintptr(b))}, toC(args)...))
	}).Interface().(F)
}

// NewCallback makes a C function that calls fn. Like a block, it is never freed.
func NewCallback[F any](fn F) Callback[F] { return Callback[F](callback(reflect.ValueOf(fn), 0, 0)) }

// callback makes a C function whose first arguments are hidden pointers, of which fn sees the first keep.
func callback(fn reflect.Value, hidden, keep int) uintptr {
	signature := fn.Type()
	return purego.NewCallback(reflect.MakeFunc(rawFunc(signature, hidden, keep), func(raw []reflect.Value) (results []reflect.Value) {
		call := func() {
			args := make([]reflect.Value, signature.NumIn())
			for i := range args {
				if i < keep {
					args[i] = raw[i].Convert(signature.In(i))
				} else {
					args[i] = fromC(raw[hidden+i-keep], signature.In(i))
				}
			}
			results = toC(fn.Call(args))
		}
		// An object that is returned must outlive this call, so it goes to the caller's pool.
		if resultOf(signature).encoding == "@" {
			call()
		} else {
			Pool(call)
		}
		return results
	}).Interface())
}
