package plan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/steps"
	"goffload/headers"
)

const clangWrapper = "__clang_cuda_runtime_wrapper.h"

// shieldWrapper keeps a project's own cuda.h, or the like, from clang's wrapper, which looks for the toolkit's
// headers on the user's include path. The wrapper then comes from a folder where headers of those names lead to the right ones.
func (p *planner) shieldWrapper(toolkitInclude string) (flags, needs []string, err error) {
	userDirs := slices.DeleteFunc(p.userIncludes(), isToolkitInclude)
	if len(userDirs) == 0 {
		return nil, nil, nil
	}
	clangInclude := filepath.Join(p.Tools.Clang.ResourceDir, "include")
	wrapper := filepath.Join(clangInclude, clangWrapper)
	text, _ := os.ReadFile(wrapper) // the pass reports it
	step, shadowed := steps.Install{Files: map[string][]byte{}, Links: map[string]string{clangWrapper: wrapper}}, false
	for _, rest := range strings.Split(string(text), "\n#include \"")[1:] {
		name, _, _ := strings.Cut(rest, `"`)
		right := filepath.Join(clangInclude, name)
		if !exists(right) {
			right = filepath.Join(toolkitInclude, name)
			shadowed = shadowed || slices.ContainsFunc(userDirs, func(dir string) bool { return exists(filepath.Join(dir, name)) })
		}
		if slices.Contains(p.headers.names, headers.Toolkit+"/"+name) {
			right = p.headers.path(headers.Toolkit + "/" + name)
		}
		step.Files[name] = []byte("#include \"" + right + "\"\n")
	}
	if !shadowed {
		return nil, nil, nil
	}
	dir, needs, err := p.install("wrapper", step, step.Links, step.Names()...)
	return []string{"-D__GOFFLOAD_CLANG_WRAPPER=" + `"` + filepath.Join(dir, clangWrapper) + `"`}, needs[:min(1, len(needs))], err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// userIncludes returns the folders that the command adds to the include path.
func (p *planner) userIncludes() []string {
	dirs := slices.Clone(p.IncludePath)
	for _, a := range slices.Concat(p.All("-I"), p.All("-iquote"), p.All("-isystem")) {
		dirs = append(dirs, a.Value)
	}
	return dirs
}

// isToolkitInclude also knows the folder that Thrust has from CUDA 13 on.
func isToolkitInclude(dir string) bool {
	return exists(filepath.Join(strings.TrimSuffix(filepath.Clean(dir), "/cccl"), "crt/host_defines.h"))
}
