package omp

import "C"

import (
	"cmp"
	"unsafe"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// An interop is what an omp_interop_t points to, in C's memory. Its context and stream are those of CUDA's
// driver API, which the CPU device has too. For the host the program gets omp_interop_none.
type interop struct {
	number  int32
	context uintptr
	stream  cu.Stream // zero without targetsync
}

const targetSync = 2 // the type that asks for a stream

// These three do their work at once under nowait too, as a task that is not deferred would.

//export __tgt_interop_init
func __tgt_interop_init(where uintptr, thread int32, variable uintptr, kind, number, count int32, dependences uintptr, _nowait int32) {
	awaitDependences(thread, count, dependences)
	t := choose(int64(number), location(where))
	if t == nil {
		*libc.At[uintptr](variable) = 0
		return
	}
	object := interop{number: int32(t.number)}
	var err error
	object.context, err = t.Context()
	if kind == targetSync {
		const nonBlocking = 1
		err = cmp.Or(err, t.Do(func() error { return cu.API.StreamCreate(&object.stream, nonBlocking, 0) }))
	}
	if err != nil {
		libc.Fatal("%scannot make an interop object for device %d: %v", location(where), t.number, err)
	}
	address := libc.Alloc(uint64(unsafe.Sizeof(object)), pointerSize)
	*libc.At[interop](address), *libc.At[uintptr](variable) = object, address
}

//export __tgt_interop_use
func __tgt_interop_use(where uintptr, thread int32, variable uintptr, _number, count int32, dependences uintptr, _nowait int32) {
	awaitDependences(thread, count, dependences)
	onStream(where, variable, cu.API.StreamSynchronize)
}

//export __tgt_interop_destroy
func __tgt_interop_destroy(where uintptr, thread int32, variable uintptr, number, count int32, dependences uintptr, nowait int32) {
	__tgt_interop_use(where, thread, variable, number, count, dependences, nowait)
	onStream(where, variable, cu.API.StreamDestroy)
	libc.Free(*libc.At[uintptr](variable))
	*libc.At[uintptr](variable) = 0
}

func onStream(where, variable uintptr, call func(cu.Stream) error) {
	address := *libc.At[uintptr](variable)
	if address == 0 || libc.At[interop](address).stream == 0 {
		return
	}
	object := libc.At[interop](address)
	if err := named(object.number).Do(func() error { return call(object.stream) }); err != nil {
		libc.Fatal("%sthe work on an interop object's stream failed: %v", location(where), err)
	}
}

// The codes of omp_interop_rc_t. A property's type is the code for asking for another.
const (
	noValue = 1 - iota
	found
	emptyInterop
	outOfRange
	isInteger
	isPointer
	isText
	otherFailure
)

var interopCodes = map[int32]string{
	noValue: "the property has no value", found: "success", emptyInterop: "the object is omp_interop_none", outOfRange: "there is no such property",
	isInteger: "the property is an integer", isPointer: "the property is a pointer", isText: "the property is a string", otherFailure: "another error",
}

type property struct {
	name, cType string
	kind        int32
	value       func(*interop) uintptr
}

func constant(value uintptr) func(*interop) uintptr { return func(*interop) uintptr { return value } }
func text(value string) func(*interop) uintptr {
	return func(*interop) uintptr { return libc.Lasting(value) }
}

// properties go from -1 down. The numbers and names are those of OpenMP's "Additional Definitions".
var properties = []property{
	{"fr_id", "int", isInteger, constant(2)},
	{"fr_name", "const char *", isText, text("cuda_driver")},
	{"vendor", "int", isInteger, constant(11)},
	{"vendor_name", "const char *", isText, text("nvidia")},
	{"device_num", "int", isInteger, func(i *interop) uintptr { return uintptr(i.number) }},
	{"platform", "", noValue, nil},
	{"device", "CUdevice", isInteger, func(i *interop) uintptr { return uintptr(named(i.number).Handle) }},
	{"device_context", "CUcontext", isPointer, func(i *interop) uintptr { return i.context }},
	{"targetsync", "CUstream", isPointer, func(i *interop) uintptr { return uintptr(i.stream) }},
}

func propertyOf(id int32) property {
	if id >= 0 || int(id) < -len(properties) {
		return property{kind: outOfRange}
	}
	return properties[-id-1]
}

func readProperty(object uintptr, id, kind int32, codeAt uintptr) (value uintptr) {
	p := propertyOf(id)
	code := p.kind
	if object == 0 {
		code = emptyInterop
	} else if code == kind {
		code, value = found, p.value(libc.At[interop](object))
		if kind == isPointer && value == 0 {
			code = noValue
		}
	}
	if codeAt != 0 {
		*libc.At[int32](codeAt) = code
	}
	return value
}

//export omp_get_interop_int
func omp_get_interop_int(object uintptr, id int32, code uintptr) uintptr {
	return readProperty(object, id, isInteger, code)
}

//export omp_get_interop_ptr
func omp_get_interop_ptr(object uintptr, id int32, code uintptr) uintptr {
	return readProperty(object, id, isPointer, code)
}

//export omp_get_interop_str
func omp_get_interop_str(object uintptr, id int32, code uintptr) uintptr {
	return readProperty(object, id, isText, code)
}

//export omp_get_interop_name
func omp_get_interop_name(_object uintptr, id int32) uintptr { return textOrNull(propertyOf(id).name) }

//export omp_get_interop_type_desc
func omp_get_interop_type_desc(_object uintptr, id int32) uintptr {
	return textOrNull(propertyOf(id).cType)
}

//export omp_get_interop_rc_desc
func omp_get_interop_rc_desc(_object uintptr, code int32) uintptr {
	return textOrNull(interopCodes[code])
}

func textOrNull(text string) uintptr {
	if text == "" {
		return 0
	}
	return libc.Lasting(text)
}
