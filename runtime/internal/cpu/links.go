package cpu

import (
	"bytes"
	"os"
	"slices"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A link has one input, which is also its result, since the CPU device loads that as it is.
type link struct {
	named
	options jitOptions
	input   []byte
	result  loan
}

func linkCalls() abi.Calls {
	return abi.Calls{
		"cuLinkCreate cuLinkCreate_v2": func(_ *context, count uint32, keys cu.Optional[cu.JITOption], values cu.Optional[uintptr], out *uintptr) error {
			l := &link{options: optionsAt(count, keys, values)}
			return give(out, l.register(l))
		},
		"cuLinkAddData cuLinkAddData_v2": func(l *link, kind uint32, data *byte, size uint64, _ uintptr, _ uint32, _, _ uintptr) error {
			return l.add(kind, bytes.Clone(unsafe.Slice(data, size)))
		},
		"cuLinkAddFile cuLinkAddFile_v2": func(l *link, kind uint32, path uintptr, _ uint32, _, _ uintptr) error {
			data, err := os.ReadFile(libc.String(path))
			if err != nil {
				return cu.FileNotFound
			}
			return l.add(kind, data)
		},
		"cuLinkComplete": func(l *link, out *uintptr, size cu.Optional[uint64]) error {
			size.Set(uint64(len(l.input)))
			return l.options.answer(set(out, lend(&l.result, l.input, 1), l.input != nil))
		},
		"cuLinkDestroy": func(l *link) error { return l.unregister() },
	}
}

func (l *link) add(kind uint32, data []byte) error {
	const lastLoadable = 2 // after a cubin and PTX comes a fatbinary
	switch {
	case kind > lastLoadable && bytes.Contains(data, []byte("cuda_device_runtime")): // which the CPU device has built in
		return nil
	case kind > lastLoadable || l.input != nil:
		return l.options.answer(cu.NotSupported.Explain("the CPU device does not link several inputs at run time; link them in the build, with -rdc=true"))
	}
	l.input = slices.Concat(data, []byte{0})
	return nil
}
