// Package cpu implements CUDA's driver API on the host's processor. It runs
// CUDA kernels that were lowered from PTX, and OpenMP's native images.
//
// Each file has some of the calls. One that takes an object in place of a handle runs with state held.
package cpu

import (
	"cmp"
	"strconv"
	"sync"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// state guards all tables and queues. No work runs under it, and nor does the dynamic loader.
var (
	state    sync.Mutex
	progress = sync.NewCond(&state)
)

func locked(operation func() error) error {
	state.Lock()
	defer state.Unlock()
	return operation()
}

func unlocked(operation func()) {
	state.Unlock()
	defer state.Lock()
	operation()
}

// Calls returns the functions of the driver that the CPU device has.
var Calls = sync.OnceValue(func() abi.Calls {
	return abi.Join(deviceCalls(), contextCalls(), streamCalls(), eventCalls(), captureCalls(), valueCalls(),
		memoryCalls(), pointerCalls(), poolCalls(), virtualCalls(), copyCalls(), fillCalls(), batchCalls(), arrayCalls(), textureCalls(),
		moduleCalls(), libraryCalls(), linkCalls(), kernelCalls(), occupancyCalls(), launchCalls(),
		graphCalls(), nodeCalls(), execCalls(), graphMemoryCalls(), resourceCalls())
})

// Convention has the objects that those take.
var Convention = abi.Convention{Lock: &state, Objects: []abi.Object{
	abi.Implicit(current), abi.ByHandle(findContext), abi.ByHandle(findDevice), abi.ByHandle(findQueue), abi.ByHandle(findKernel),
	abi.ByHandle(find[*event]), abi.ByHandle(find[*module]), abi.ByHandle(find[*library]), abi.ByHandle(find[*libraryKernel]),
	abi.ByHandle(find[*link]), abi.ByHandle(find[*array]), abi.ByHandle(find[*mipmap]),
	abi.ByHandle(findValue[*pool]), abi.ByHandle(findValue[*backing]), abi.ByHandle(findValue[*texture]),
	abi.ByHandle(findValue[*graph]), abi.ByHandle(findValue[*node]), abi.ByHandle(findValue[*exec]), abi.ByHandle(findValue[*resource]),
}}

// Function returns one of Calls, or nil.
func Function(call api.Call) abi.Function {
	if function := Calls()[call.Name]; function != nil {
		return Convention.Must(function, call)
	}
	return nil
}

// Install makes the CPU the back end, with as many devices as GOFFLOAD_CPU_DEVICES asks for. They share the processor.
// Their architecture is sm, which is that of the code that they are to run, or zero if there is none yet.
func Install(sm int) error {
	const maxDevices = 16
	text := cmp.Or(libc.Getenv("GOFFLOAD_CPU_DEVICES"), "1")
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 || count > maxDevices {
		return cu.InitializationFailed.Explain("GOFFLOAD_CPU_DEVICES is %q; set it to a number from 1 to %d, or unset it", text, maxDevices)
	}
	if check.On() {
		if err := startChecks(); err != nil {
			return err
		}
	}
	setArchitecture(sm)
	state.Lock()
	defer state.Unlock()
	for len(devices) < count {
		devices = append(devices, newDevice(int32(len(devices))))
	}
	for entry, symbols := range abi.Entries() {
		if function := Calls()[symbols[0]]; function != nil {
			entry.Set(Convention.ForGo(function, entry.Type()))
		} else {
			entry.Set(abi.Foreign(entry.Type(), func([]uintptr) error { return cu.Missing(symbols[0]) }))
		}
	}
	return nil
}
