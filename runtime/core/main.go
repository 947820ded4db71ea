// The core of the runtime, built as a shared library. OpenMP's, MLIR's and Polly's ABIs are
// exported by the packages it imports, and CUDA's by entries.c; here is what the loader itself calls.
package main

// #include "registration.h"
import "C"

import (
	"goffload/runtime/internal/cudart"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/lowering"
	_ "goffload/runtime/internal/mlir"
	"goffload/runtime/internal/nvidia"
	"goffload/runtime/internal/omp"
	_ "goffload/runtime/internal/polly"
)

// goffload_core_start returns once Go has finished starting.
//
//export goffload_core_start
func goffload_core_start() {}

//export goffload_core_register
func goffload_core_register(r *C.struct_goffload_registration) {
	owner, host, name := uintptr(r.owner), uintptr(r.host), uintptr(r.name)
	switch r.kind {
	case C.GOFFLOAD_ADD_CUDA_MODULE:
		cudart.AddModule(owner)
	case C.GOFFLOAD_ADD_CUDA_KERNEL, C.GOFFLOAD_ADD_CUDA_VARIABLE:
		cudart.AddSymbol(owner, host, name, r.kind == C.GOFFLOAD_ADD_CUDA_KERNEL)
	case C.GOFFLOAD_ADD_CUDA_MANAGED:
		cudart.AddManaged(owner, host, name)
	case C.GOFFLOAD_REMOVE_CUDA_MODULE:
		cudart.RemoveModule(owner)
	case C.GOFFLOAD_ADD_OPENMP_LIBRARY:
		omp.AddLibrary(owner)
	case C.GOFFLOAD_REMOVE_OPENMP_LIBRARY:
		omp.RemoveLibrary(owner)
	case C.GOFFLOAD_NAME_LINKER:
		lowering.SetLinker(libc.String(name))
	case C.GOFFLOAD_USE_CUDA_13:
		nvidia.UseCUDA13()
	}
}

func main() {}
