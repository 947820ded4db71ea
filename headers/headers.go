// Package headers holds the headers that goffload puts in front of clang, and
// the table of device math functions that some of them are generated from.
package headers

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed all:include
var static embed.FS

// The folders of Files.
const (
	// BuiltinCUDA takes the place of a toolkit's include folder. Its public headers have
	// guards, since a CMake build may find a second copy of them.
	BuiltinCUDA = "cuda"
	// Toolkit corrects how clang uses NVIDIA's headers. It is searched before both.
	Toolkit = "toolkit"
	// CCCL corrects Thrust, CUB and libcu++. It is searched before the user's folders, which may have a copy.
	CCCL = "cccl"
	// GPU has the math.h of GPU passes. It is searched after the C++ library, whose
	// <cmath> looks only beyond itself, and before the C library.
	GPU = "gpu"
	// BeforeLibrary is searched before the C++ library, in OpenMP's passes for NVIDIA.
	BeforeLibrary = "before-library"
	// Public has what any program may include.
	Public = "public"
	// OpenMP has math_gpu.h, for every pass.
	OpenMP = "openmp"
)

// withoutNoinline includes a header that has __attribute__((__noinline__)).
const withoutNoinline = `/* NVIDIA's headers define this word as a macro wherever __CUDA_ARCH__ is defined. */
#pragma push_macro("__noinline__")
#undef __noinline__
#include_next <%s>
#pragma pop_macro("__noinline__")
`

// Files returns every header, by its path.
func Files() (map[string][]byte, error) {
	files := map[string][]byte{
		BuiltinCUDA + "/goffload/device_math.h": cudaOverloads(newHeader(), standard, posix, integer, extra),
		Toolkit + "/goffload/late_math.h":       toolkitMathHeader(),
		GPU + "/goffload/math_declarations.h":   mathDeclarations(),
		OpenMP + "/math_gpu.h":                  gpuExtrasHeader(),
	}
	for _, name := range []string{"bits/basic_string.h", "bits/basic_string.tcc", "bits/shared_ptr_base.h"} {
		files[BeforeLibrary+"/"+name] = fmt.Appendf(nil, withoutNoinline, name)
	}
	addCommon := func(name string, text []byte) { files[BuiltinCUDA+name], files[Toolkit+name] = text, text }
	addCommon("/complex.h", cudaComplexHeader())
	addCommon("/goffload/driver_api.h", driverAPIHeader())
	addCommon("/goffload/host_math.h", hostMathHeader())
	addCommon("/goffload/textures.h", textureHeader())
	addCommon("/goffload/truncations.h", truncationsHeader())
	err := fs.WalkDir(static, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := static.ReadFile(path)
		if name, common := strings.CutPrefix(path, "include/common"); common {
			addCommon(name, text)
		} else {
			files[strings.TrimPrefix(path, "include/")] = text
		}
		return err
	})
	return files, err
}
