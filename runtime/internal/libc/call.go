package libc

/*
#include <stdint.h>
#include <string.h>

enum { IN_REGISTERS = 6, FEW = 16, MANY = 4096 };

// On x86-64 a structure passed by value lies where further arguments would, and
// a function ignores arguments beyond its own.
#define CALLER(name, N)                                                                          \
  __attribute__((noinline)) static uintptr_t name(uintptr_t function, const uintptr_t *args, size_t count) { \
    struct rest { uintptr_t words[N - IN_REGISTERS]; };                                          \
    struct { uintptr_t r[IN_REGISTERS]; struct rest rest; } a = {0};                             \
    if (count) memcpy(&a, args, count * sizeof *args);                                           \
    return ((uintptr_t(*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, struct rest))function)( \
        a.r[0], a.r[1], a.r[2], a.r[3], a.r[4], a.r[5], a.rest);                                 \
  }
CALLER(call_few, FEW)
CALLER(call_many, MANY)

static uintptr_t call(uintptr_t function, const uintptr_t *args, size_t count) {
  return (count <= FEW ? call_few : call_many)(function, args, count);
}
*/
import "C"

import "unsafe"

// MaxArguments is the most that Call can pass.
const MaxArguments = C.MANY

// Call runs a C function whose arguments and result are integers or pointers.
// A Go pointer may be converted in the argument list itself.
//
//go:uintptrescapes
func Call(function uintptr, args ...uintptr) uintptr {
	args = args[:min(len(args), MaxArguments)]
	return uintptr(C.call(C.uintptr_t(function), (*C.uintptr_t)(unsafe.Pointer(unsafe.SliceData(args))), C.size_t(len(args))))
}
