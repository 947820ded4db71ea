// Package libc is the runtime's access to the C side of its process.
//
// Addresses are uintptrs throughout the runtime. They point outside Go's heap,
// and some, such as cudaStreamLegacy, are small numbers that Go would reject
// in a pointer.
package libc

// #include <stdlib.h>
// #include <string.h>
// #include <sys/mman.h>
import "C"

import (
	"encoding/binary"
	"sync"
	"unsafe"
)

// At returns the C object at an address.
func At[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// Slice returns the C array at an address, or nil if that is null.
func Slice[T any](address uintptr, length int) []T {
	if address == 0 {
		return nil
	}
	return unsafe.Slice(At[T](address), length)
}

// String copies a C string.
func String(address uintptr) string { return C.GoString(At[C.char](address)) }

// CString returns text with a final NUL, for a call that does not keep it.
func CString(text string) *byte { return &append([]byte(text), 0)[0] }

var lasting sync.Map

// Lasting returns a C string that is never freed, the same one for the same text.
func Lasting(text string) uintptr {
	made, _ := lasting.LoadOrStore(text, sync.OnceValue(func() uintptr { return NewString(text) }))
	return made.(func() uintptr)()
}

// NewString returns a C string, for Free.
func NewString(text string) uintptr { return uintptr(unsafe.Pointer(C.CString(text))) }

func cString(text string) *C.char { return (*C.char)(unsafe.Pointer(CString(text))) }

// Alloc returns aligned memory, or zero if there is none.
func Alloc(size, alignment uint64) uintptr {
	// Large pages, which a GPU has too, keep a kernel that walks down a column from missing the TLB at each step.
	const largePage = 2 << 20
	large := size >= 2*largePage
	if large {
		alignment = largePage
	}
	var p unsafe.Pointer
	if C.posix_memalign(&p, C.size_t(alignment), C.size_t(size)) != 0 {
		return 0
	}
	if large {
		C.madvise(p, C.size_t(size/largePage*largePage), C.MADV_HUGEPAGE) // it is only advice
	}
	return uintptr(p)
}

// Free releases what Alloc returned.
func Free(address uintptr) { C.free(unsafe.Pointer(At[byte](address))) }

// Copy is memmove. It runs in C, where sanitizers see it and where Go's garbage
// collector does not wait for it.
func Copy(to, from uintptr, size uint64) {
	C.memmove(unsafe.Pointer(At[byte](to)), unsafe.Pointer(At[byte](from)), C.size_t(size))
}

// Fill is memset.
func Fill(to uintptr, value byte, size uint64) {
	C.memset(unsafe.Pointer(At[byte](to)), C.int(value), C.size_t(size))
}

// Repeat fills size bytes with the low bytes of a value, by doubling.
func Repeat(to uintptr, value uint32, width, size uint64) {
	copy(Slice[byte](to, int(min(width, size))), binary.LittleEndian.AppendUint32(nil, value))
	for done := width; done < size; done *= 2 {
		Copy(to+uintptr(done), to, min(done, size-done))
	}
}
