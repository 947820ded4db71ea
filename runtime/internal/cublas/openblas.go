package cublas

/*
#include <stdint.h>

// A function ignores arguments beyond its own.
static float call_float(uintptr_t f, const uintptr_t *a) {
  return ((float (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t))f)(a[0], a[1], a[2], a[3], a[4]);
}
static double call_double(uintptr_t f, const uintptr_t *a) {
  return ((double (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t))f)(a[0], a[1], a[2], a[3], a[4]);
}
*/
import "C"

import (
	"cmp"
	"runtime"
	"sync"
	"unsafe"

	"goffload/runtime/api"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

var openBLAS = sync.OnceValues(func() (libc.Library, error) {
	name := cmp.Or(libc.Getenv("GOFFLOAD_BLAS"), api.OpenBLAS)
	if libc.IsPrivileged() { // its user may not choose its code
		name = api.OpenBLAS
	}
	library, err := libc.Open(name)
	if err == nil && library.Symbol("sgemm_") == 0 {
		return library, cu.InitializationFailed.Explain("GOFFLOAD_BLAS names a library that is no BLAS")
	}
	if err != nil {
		err = cu.InitializationFailed.Explain("cuBLAS on the CPU device needs OpenBLAS (%v); install Debian's libopenblas0 or conda-forge's libopenblas", err)
	}
	return library, err
})

// A fortran function takes every argument by its address.
type fortran uintptr

var functions sync.Map

func find(name string) (fortran, error) {
	if f, ok := functions.Load(name); ok {
		return f.(fortran), nil
	}
	library, err := openBLAS()
	if err != nil {
		return 0, err
	}
	f := fortran(library.Symbol(name + "_"))
	if f == 0 {
		return 0, cu.NotSupported.Explain("the BLAS library has no %s; install OpenBLAS with LAPACK", name)
	}
	functions.Store(name, f)
	return f, nil
}

// lay gives each argument an address. One is an address already, or else a letter, an int, or a Go pointer.
func lay(arguments []any) (words []uintptr, held []int32) {
	words, held = make([]uintptr, len(arguments), max(len(arguments), 5)), make([]int32, len(arguments))
	for i, argument := range arguments {
		switch words[i] = uintptr(unsafe.Pointer(&held[i])); a := argument.(type) {
		case uintptr:
			words[i] = a
		case unsafe.Pointer:
			words[i] = uintptr(a)
		case byte:
			held[i] = int32(a)
		case int:
			held[i] = int32(a)
		}
	}
	return words, held
}

func (f fortran) call(arguments ...any) int {
	words, held := lay(arguments)
	defer runtime.KeepAlive(held)
	defer runtime.KeepAlive(arguments)
	return int(int32(libc.Call(uintptr(f), words...)))
}

// callReal is for one that returns a number of the type.
func (f fortran) callReal(t dataType, arguments ...any) float64 {
	words, held := lay(arguments)
	defer runtime.KeepAlive(held)
	first := (*C.uintptr_t)(unsafe.Pointer(&words[0]))
	if t == real64 || t == complex128Type {
		return float64(C.call_double(C.uintptr_t(f), first))
	}
	return float64(C.call_float(C.uintptr_t(f), first))
}
