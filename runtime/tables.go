package runtime

import (
	"fmt"
	"slices"
	"strings"

	"goffload/runtime/api"
)

func forward(text []byte, name, target string) []byte {
	return fmt.Appendf(text, "FORWARD(%s, %s)\n", name, target)
}

// notStarted is what each companion's functions return if the core does not start.
var notStarted = map[api.Library]int{api.Driver: 3, api.BLAS: 1, api.BLASLt: 1, api.Rand: 203, api.RTC: 11}

// addCUDA adds the C that follows from the tables of package api.
func addCUDA(files map[string][]byte) {
	entries := []byte("#include \"entry.h\"\n")
	for _, l := range slices.Concat([]api.Library{api.Runtime, api.Own}, api.Companions) {
		var exports []byte
		for _, call := range l.Calls() {
			for _, symbol := range call.Symbols() {
				entries, exports = fmt.Appendf(entries, "ENTRY(%s)\n", symbol), forward(exports, symbol, symbol)
			}
		}
		if status, isCompanion := notStarted[l]; isCompanion {
			files["runtime/loader/lib"+l.Name+".c"] = fmt.Appendf(nil, "#include \"loader.h\"\nstatic int failure(void) { return %d; }\n%s", status, exports)
		}
	}
	files["runtime/core/entries.c"] = entries
	files["runtime/loader/cuda_exports.inc"], files["runtime/loader/cuda13_exports.inc"] = runtimeExports(12), runtimeExports(13)

	var errors []byte
	for _, e := range api.Errors() {
		errors = fmt.Appendf(errors, "ERROR(%d, %s, %q)\n", e.Code, e.RuntimeName, e.Text)
	}
	files["runtime/loader/cuda_errors.inc"] = errors
}

// runtimeExports leaves out the functions that the loader has by itself.
func runtimeExports(major int) (text []byte) {
	for _, call := range api.Runtime.Calls() {
		if strings.HasPrefix(call.Name, "cudaGetError") {
			continue
		}
		target, redefined := api.In13(call.Name)
		if !redefined || major < 13 {
			target = call.Name
		}
		for _, symbol := range call.Symbols() {
			if text = forward(text, symbol, target+strings.TrimPrefix(symbol, call.Name)); redefined {
				text = fmt.Appendf(text, "BIND_LOCALLY(%s)\n", symbol)
			}
		}
	}
	return text
}
