package cache

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/cache/store"
	"goffload/driver/internal/toolchain"
)

// A gccAnswer holds while the compiler does, and the folders in which it looks for specs and libraries.
type gccAnswer struct {
	GCC   *toolchain.GCC
	Files []inputs.File
}

// InspectGCC remembers the answer of the system's own GCC. Any other may be a wrapper, which could read anything.
func InspectGCC(root, self, path string) *toolchain.GCC {
	program, _ := filepath.EvalSymlinks(path) // then it is not the system's
	isSystems, _ := filepath.Match("/usr/bin/x86_64-linux-gnu-g*-[1-9]*", program)
	isSteered := slices.ContainsFunc([]string{"GCC_EXEC_PREFIX", "COMPILER_PATH", "LIBRARY_PATH"}, func(name string) bool {
		_, isSet := os.LookupEnv(name)
		return isSet
	})
	if !isSystems || isSteered {
		return toolchain.InspectGCC(path)
	}
	var a gccAnswer
	kept, key := store.Open(root, "", ""), store.Hash("gcc", path, program, toolchain.Stamp([]string{self}))
	if kept.Load(key, &a) == nil && new(inputs.Tracker).IsUnchanged(a.Files) {
		return a.GCC
	}
	asked := time.Now()
	gcc := toolchain.InspectGCC(path)
	if gcc == nil || len(gcc.Preprocessor)+len(gcc.Linker) > 0 {
		return gcc
	}
	if files, areSettled := stampAll(append(withParents([]string{gcc.Dir}), program, gcc.Dir+"/specs"), asked); areSettled {
		_ = kept.Save(key, gccAnswer{gcc, files})
	}
	return gcc
}
