package main

// #include "entry.h"
import "C"

import (
	"runtime/cgo"
	"sync/atomic"
	"unsafe"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cublas"
	"goffload/runtime/internal/cudart"
	"goffload/runtime/internal/curand"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/libcuda"
	"goffload/runtime/internal/nvrtc"
)

// libraries says who binds the functions of each, given the address that first calls one.
var libraries = []struct {
	api.Library
	bind func(call api.Call, caller uintptr) abi.Binding
}{
	{api.Runtime, cudart.Bind}, {api.Own, cudart.Bind}, {api.Driver, libcuda.Bind},
	{api.BLAS, cublas.Bind}, {api.BLASLt, cublas.Bind}, {api.Rand, curand.Bind}, {api.RTC, nvrtc.Bind},
}

func init() {
	check.Callers = func() []uintptr {
		callers := C.goffload_core_callers()
		return append([]uintptr(nil), unsafe.Slice((*uintptr)(unsafe.Pointer(&callers.addresses)), callers.count)...)
	}
}

func bind(symbol string, caller uintptr) (b abi.Binding) {
	for _, l := range libraries {
		if call, ok := l.Find(symbol); ok {
			return l.bind(call, caller)
		}
	}
	libc.Fatal("%s is in no table", symbol)
	return b
}

//export goffload_core_call
func goffload_core_call(frame uintptr, entry *C.struct_goffload_entry, name uintptr) {
	f := libc.At[abi.Frame](frame)
	handler := (*uintptr)(unsafe.Pointer(&entry.handler))
	if atomic.LoadUintptr(handler) == 0 {
		b := bind(libc.String(name), f.Caller)
		if f.Next = b.Address; b.Handler == nil {
			atomic.StoreUintptr((*uintptr)(unsafe.Pointer(&entry.address)), b.Address)
			return
		}
		atomic.StoreUintptr(handler, uintptr(cgo.NewHandle(b.Handler)))
	}
	cgo.Handle(atomic.LoadUintptr(handler)).Value().(abi.Handler)(f)
}
