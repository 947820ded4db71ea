// Package abi lets C call the functions of package api, which Go implements with ordinary parameters, and lets Go call C's.
package abi

import (
	"errors"
	"sync"
	"unsafe"

	"goffload/runtime/api"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A Frame is a call from C, as core/entry.c lays it out.
type Frame struct {
	Integers [6]uintptr
	Floats   [8]uint64
	Stack    uintptr // the address of the arguments that are in no register
	Caller   uintptr
	Result   uintptr
	Next     uintptr // a function that is to take the call over, arguments and all
}

// A Handler answers a call.
type Handler func(*Frame)

// A Binding says what becomes of every call of a symbol: it goes to the Handler, or if there is none, to the Address.
type Binding struct {
	Handler Handler
	Address uintptr
}

// A Function does a call's work. It sets the frame's Result only if that is no status.
type Function func(*Frame) error

// Bind returns the binding of a function whose errors become results so. It prints the cause of any that has one.
func Bind(function Function, status func(error) int32) Binding {
	return Binding{Handler: func(f *Frame) {
		if err := function(f); err != nil {
			Report(err)
			f.Result = uintptr(status(err))
		}
	}}
}

// AddressOf returns that of an argument, for a function that is to return it.
func AddressOf[T any](argument *T) uintptr { return uintptr(unsafe.Pointer(argument)) }

// Failing returns a function that only fails.
func Failing(err error) Function { return func(*Frame) error { return err } }

var reported sync.Map

// Report prints an error's explanation, but only once, so that a launch which fails in a loop does not flood stderr.
func Report(err error) {
	if explained, ok := errors.AsType[*cu.Explained](err); ok {
		if _, seen := reported.LoadOrStore(explained.Cause, true); !seen {
			libc.Report("%s", explained.Cause)
		}
	}
}

// Forward returns a function that gives a call's arguments to one in C, which takes no floats and returns a status.
func Forward(address uintptr, call api.Call) Function {
	var at places
	for _, class := range call.Parameters {
		const largest = 64 // of the structures that are passed so
		if class == 's' {
			at.next(largest, false)
		} else {
			at.next(8, false)
		}
	}
	return func(f *Frame) error {
		words := append(f.Integers[:], libc.Slice[uintptr](f.Stack, int(at.stack/8))...)
		return Status(libc.Call(address, words...))
	}
}

// Words returns the arguments of a call that takes only integers and addresses.
func (f *Frame) Words(call api.Call) []int {
	var at places
	words := make([]int, len(call.Parameters))
	for i, class := range call.Parameters {
		if words[i] = *(*int)(at.next(8, false).in(f)); class == 'i' {
			words[i] = int(int32(words[i]))
		}
	}
	return words
}

// Status returns the error that a result of C's stands for.
func Status(result uintptr) error {
	if code := cu.Code(result); code != 0 {
		return code
	}
	return nil
}

// places deals out registers and stack to arguments, as System V does on x86-64.
type places struct{ integers, floats, stack uintptr }

// A place is an offset into a Frame, or into its stack.
type place struct {
	offset  uintptr
	onStack bool
}

func (p *places) next(size uintptr, float bool) (at place) {
	const inRegisters = 16
	size = (size + 7) &^ 7
	switch {
	case float && p.floats < unsafe.Sizeof(Frame{}.Floats):
		at.offset = unsafe.Offsetof(Frame{}.Floats) + p.floats
		p.floats += size
	case !float && size <= inRegisters && p.integers+size <= unsafe.Sizeof(Frame{}.Integers):
		at.offset = p.integers
		p.integers += size
	default:
		at = place{p.stack, true}
		p.stack += size
	}
	return at
}

func (p place) in(f *Frame) unsafe.Pointer {
	if p.onStack {
		return unsafe.Pointer(libc.At[byte](f.Stack + p.offset))
	}
	return unsafe.Add(unsafe.Pointer(f), p.offset)
}
