// Package nvrtc stands before NVIDIA's run-time compiler, which needs no GPU. It keeps the PTX of each cubin, for the CPU device.
package nvrtc

import (
	"unsafe"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/nvidia"
)

// Bind ends the program if there is no NVRTC, as the loader would have.
func Bind(call api.Call, caller uintptr) abi.Binding {
	find := func(name string) uintptr {
		address, err := nvidia.Symbol(api.RTC, name, caller)
		if err != nil {
			libc.Fatal("%v", err)
		}
		return address
	}
	own := find(call.Name)
	if call.Name != "nvrtcGetCUBIN" {
		return abi.Binding{Address: own}
	}
	read := func(program uintptr, what string) []byte {
		var size int
		if abi.Status(libc.Call(find(what+"Size"), program, uintptr(unsafe.Pointer(&size)))) != nil || size == 0 {
			return nil
		}
		data := make([]byte, size)
		libc.Call(find(what), program, uintptr(unsafe.Pointer(&data[0])))
		return data
	}
	return abi.Binding{Handler: func(f *abi.Frame) {
		if cubin, ptx := read(f.Integers[0], call.Name), read(f.Integers[0], "nvrtcGetPTX"); cubin != nil && ptx != nil {
			cpu.KeepSource(cubin, ptx[:len(ptx)-1])
		}
		f.Next = own
	}}
}
