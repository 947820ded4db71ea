package device

import (
	"math"
	"unsafe"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A Kernel is an entry point of a module.
type Kernel struct {
	device *Device
	Handle uintptr
}

// A Launch is one run of a kernel.
type Launch struct {
	Grid, Block cu.Dim
	Shared      uint64
	Stream      cu.Stream
	// Pointers is the address of CUDA's array of pointers to the arguments.
	Pointers uintptr
	// Words are OpenMP's arguments, which all have the size of a pointer.
	Words []uintptr
}

func (k Kernel) Attribute(a cu.KernelAttribute) (int, error) {
	var value int32
	err := k.device.Do(func() error { return cu.API.FuncGetAttribute(&value, a, k.Handle) })
	return int(value), err
}

func (k Kernel) SetAttribute(a cu.KernelAttribute, value int32) error {
	return k.device.Do(func() error { return cu.API.FuncSetAttribute(k.Handle, a, value) })
}

func (k Kernel) Launch(l Launch) error {
	if l.Shared > math.MaxUint32 {
		return cu.InvalidValue
	}
	var extra uintptr
	if n := uintptr(len(l.Words)); n > 0 {
		const word, options = unsafe.Sizeof(extra), 6
		start := libc.Alloc(uint64(word*(2*n+options)), uint64(word))
		if start == 0 {
			return cu.OutOfMemory
		}
		defer libc.Free(start)
		block, rest := libc.Slice[uintptr](start, int(2*n+options)), start+word*n
		if copy(block, l.Words); k.device.IsGPU {
			for i := range n {
				block[n+i] = start + word*i
			}
			l.Pointers = rest
		} else { // a native kernel does not say how many it takes
			copy(block[n:], []uintptr{cu.ExtraBuffer, start, cu.ExtraBufferSize, rest + word*(options-1), cu.ExtraEnd, word * n})
			extra = rest
		}
	}
	return k.device.Do(func() error {
		return cu.API.Launch(k.Handle, l.Grid[0], l.Grid[1], l.Grid[2], l.Block[0], l.Block[1], l.Block[2], uint32(l.Shared), l.Stream, l.Pointers, extra)
	})
}
