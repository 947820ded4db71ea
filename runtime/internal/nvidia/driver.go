// Package nvidia finds NVIDIA's driver and libraries at run time. As a back end it has nothing to add to the driver.
package nvidia

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

var driver libc.Library

// IsLoaded reports whether anything in the process has loaded the driver.
func IsLoaded() bool {
	loaded, err := libc.Loaded(api.DriverFile)
	return err == nil && loaded.Symbol(api.StandInMark) == 0
}

// Address returns that of one of the driver's functions. One that an old driver lacks fails only the calls that need it.
func Address(symbol string) (uintptr, error) {
	if address := driver.Symbol(symbol); address != 0 {
		return address, nil
	}
	return 0, cu.InsufficientDriver.Explain("NVIDIA's driver is too old to have %s; update it", symbol)
}

// A function is looked up when it is first called.
type function func() (uintptr, error)

func entry(symbol string) function {
	return sync.OnceValues(func() (uintptr, error) { return Address(symbol) })
}

//go:uintptrescapes
func (f function) call(words ...uintptr) error {
	address, err := f()
	if err != nil {
		return err
	}
	return abi.Status(libc.Call(address, words...))
}

// foreign returns a function for cu.API. With a second symbol, the last argument is a stream that chooses among three.
func foreign(t reflect.Type, symbols []string) reflect.Value {
	usual := entry(symbols[0])
	if len(symbols) == 1 {
		return abi.Foreign(t, func(words []uintptr) error { return usual.call(words...) })
	}
	blocking := map[cu.Stream]function{cu.Blocking: entry(symbols[1]), cu.BlockingPerThread: entry(symbols[1] + "_ptds")}
	return abi.Foreign(t, func(words []uintptr) error {
		if f := blocking[cu.Stream(words[len(words)-1])]; f != nil {
			return f.call(words...)
		}
		return usual.call(words...)
	})
}

// Install makes the driver the back end, and starts it. The error says why no GPU can be used.
func Install() (err error) {
	if driver, err = libc.Open(api.DriverFile); err != nil {
		return notLoaded(err)
	}
	if driver.Symbol(api.StandInMark) != 0 {
		return absence{cu.NoDevice.Explain("%s is goffload's own; take its folder off LD_LIBRARY_PATH to use a GPU", api.DriverFile)}
	}
	for entry, symbols := range abi.Entries() {
		entry.Set(foreign(entry.Type(), symbols))
	}
	// Every launch makes these two calls, so they do without reflection.
	getCurrent, launch := entry("cuCtxGetCurrent"), entry("cuLaunchKernel")
	cu.API.CtxGetCurrent = func(out *uintptr) error { return getCurrent.call(uintptr(unsafe.Pointer(out))) }
	cu.API.Launch = func(f uintptr, gx, gy, gz, bx, by, bz, shared uint32, s cu.Stream, pointers, extra uintptr) error {
		return launch.call(f, uintptr(gx), uintptr(gy), uintptr(gz), uintptr(bx), uintptr(by), uintptr(bz), uintptr(shared), uintptr(s), pointers, extra)
	}
	var count int32
	if err := cu.API.Init(0); errors.Is(err, cu.NoDevice) {
		return errNoGPU
	} else if err != nil {
		return explain(err, "NVIDIA's driver did not start")
	}
	if err := cu.API.DeviceGetCount(&count); err != nil {
		return explain(err, "NVIDIA's driver did not list its GPUs")
	}
	if count == 0 {
		return errNoGPU
	}
	return nil
}

// An absence is the error of a machine that has no GPU to offer, and so nothing to mend.
type absence struct{ error }

func (a absence) Unwrap() error { return a.error }

var errNoGPU error = absence{cu.NoDevice.Explain("NVIDIA's driver found no GPU")}

// IsAbsent reports whether an error of Install means only that there is no GPU.
func IsAbsent(err error) bool { return errors.As(err, new(absence)) }

// notLoaded goes by the loader's message, which has a path if a file was found.
func notLoaded(err error) error {
	if !strings.HasPrefix(err.Error(), api.DriverFile+":") {
		return cu.InsufficientDriver.Explain("NVIDIA's driver cannot be loaded (%v); install it again", err)
	}
	if _, errDevice := os.Stat("/dev/nvidiactl"); errDevice == nil {
		return cu.InsufficientDriver.Explain("NVIDIA's kernel module is there, but not its library (%v); install that, or add its folder to LD_LIBRARY_PATH", err)
	}
	return absence{cu.InsufficientDriver.Explain("NVIDIA's driver is not installed (%v)", err)}
}

// remedies are for the usual ways in which the driver fails to start.
var remedies = map[cu.Code]string{
	34:  "; the library that was found is the toolkit's stub, so take its folder off LD_LIBRARY_PATH",
	802: "; a service that it needs is not running, such as nvidia-fabricmanager",
	803: "; its library and its kernel module differ in version, so restart the machine or install it again",
	804: "; this GPU cannot use the compatibility package, so remove that or update the driver",
}

func explain(err error, what string) error {
	code := cu.CodeOf(err)
	return code.Explain("%s (%v)%s", what, err, remedies[code])
}
