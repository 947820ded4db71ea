// Package check is the runtime's side of goffload check. It gives the CPU device memory with red zones, watches
// its kernels and copies, and writes down what they do wrong. With no request in the environment it does nothing.
package check

// #include "check.h"
import "C"

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"goffload/runtime/finding"
	"goffload/runtime/internal/libc"
)

var request finding.Request

// On reports whether the process is being checked.
var On = sync.OnceValue(func() bool {
	text := libc.Getenv(finding.Variable)
	if text == "" || libc.IsPrivileged() {
		return false
	}
	if json.Unmarshal([]byte(text), &request) != nil || request.Version != finding.Version {
		libc.Fatal("%s is not what this program's goffload check writes; unset it, or link the program again with the goffload that checks it", finding.Variable)
	}
	return true
})

func wants(t finding.Tool) bool { return slices.Contains(request.Tools, t) }

// followsAll says that threads run one by one, and one kernel at a time.
func followsAll() bool { return len(request.Tools) > 1 || !wants(finding.Memory) }

// LoweringOptions are for goffload lower.
func LoweringOptions() []string {
	switch {
	case !On():
		return nil
	case followsAll():
		return []string{"--check=all"}
	}
	return []string{"--check=bounds"}
}

// Compiler returns the goffload that is checking the program, if one is.
func Compiler() string {
	On()
	return request.Compiler
}

// Start is for when the CPU device is chosen. It returns a C function that is to see each bad address first.
func Start() (claimsFault uintptr, err error) {
	if err := reserveArenas(); err != nil {
		return 0, err
	}
	write(finding.Record{})
	C.goffload_start_tracing()
	detector.UniformWrites = request.UniformWrites
	go readTraces()
	go watchHost()
	return uintptr(C.goffload_is_trespass), nil
}

// write opens the file each time, since a program may close what it has not opened.
func write(r finding.Record) {
	line, err := json.Marshal(r)
	var file *os.File
	if err == nil {
		file, err = os.OpenFile(request.File, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err == nil {
		_, err = file.Write(append(line, '\n'))
		_ = file.Close() // the write has said all
	}
	if err != nil {
		libc.Fatal("cannot write what goffload check finds: %v", err)
	}
}

func report(rule finding.Rule, title string, count uint64, steps ...finding.Step) {
	if wants(finding.Rules[rule]) {
		write(finding.Record{Finding: &finding.Finding{Rule: rule, Title: title, Count: count, Steps: steps}})
	}
}

// Fail says that a kernel cannot run, which the program may not notice. It returns the error.
func Fail(kernel string, err error) error {
	if On() {
		write(finding.Record{Failure: kernel + ": " + err.Error()})
	}
	return err
}

// TrustAll says that something runs without checks, and why. From then on any memory may have been written.
func TrustAll(what string) {
	if !isBlind.Swap(true) {
		write(finding.Record{Unchecked: what})
	}
}

var isBlind atomic.Bool

// Callers returns the addresses that the thread's call of CUDA will return to.
var Callers = func() []uintptr { return nil }

var program = sync.OnceValue(func() string {
	path, _ := os.Executable() // without it a report has only addresses
	return path
})

func frames(callers []uintptr) (all []finding.Frame) {
	for _, caller := range callers {
		address := C.u64(caller - 1)
		name := C.goffload_file_of(&address)
		switch file := C.GoString(name); {
		case name == nil, strings.HasPrefix(file, "/proc/"): // the runtime's own
		case file == "":
			all = append(all, finding.Frame{File: program(), Address: uint64(address)})
		default:
			file, _ = filepath.Abs(file) // it fails only in a folder that is gone
			all = append(all, finding.Frame{File: file, Address: uint64(address)})
		}
	}
	return all
}
