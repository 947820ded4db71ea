package driver

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"goffload/driver/internal/cache"
	"goffload/driver/internal/cache/store"
	"goffload/driver/internal/plan"
	"goffload/driver/internal/toolchain"
)

// A CacheState describes the cache of results and precompiled headers.
type CacheState struct {
	Dir         string
	On          bool
	Size, Limit int64 // in bytes
}

// Cache returns its state, after emptying it if asked to. The headers and the runtime that
// goffload has installed beside it stay, since build trees refer to them.
func Cache(empty bool) (state CacheState, err error) {
	if state.Dir, err = toolchain.FindStore(); err == nil && empty {
		err = store.Clear(state.Dir)
	}
	if err != nil {
		return state, err
	}
	state.On, state.Size = cacheIsOn(), store.Size(state.Dir)
	state.Limit, err = cacheLimit()
	return state, err
}

func cacheIsOn() bool { return os.Getenv("GOFFLOAD_CACHE") != "off" }

func cacheLimit() (int64, error) {
	text := cmp.Or(os.Getenv("GOFFLOAD_CACHE_SIZE"), "5 GB")
	limit, err := humanize.ParseBytes(text)
	if err != nil || int64(limit) <= 0 {
		return 0, fmt.Errorf("GOFFLOAD_CACHE_SIZE=%s: expected a size such as 500MB or 20GB; GOFFLOAD_CACHE=off turns the cache off", text)
	}
	return int64(limit), nil
}

// The variables that clang, the linker and ptxas read, by how they begin.
var (
	toolVariables = []string{
		"CPATH=", "C_INCLUDE_PATH=", "CPLUS_INCLUDE_PATH=", "LIBRARY_PATH=", "COMPILER_PATH=", "SOURCE_DATE_EPOCH=",
		"CLANG_", "LLVM_", "LD_", "PTXAS_", "ROCM_", "HIP_", "RC_DEBUG_",
	}
	// These have clang write a log, or edit its arguments.
	uncachedVariables = []string{"CC_PRINT_", "CC_LOG_", "CCC_"}
)

// openCache returns nil if the build is not to be cached.
func openCache(env plan.Environment, stderr io.Writer) (*cache.Cache, error) {
	limit, err := cacheLimit()
	root, _ := env.Tools.Store() // the plan reports it if it matters
	self, _ := os.Executable()   // without /proc, the cache could not tell one goffload from another
	if err != nil || root == "" || self == "" || !cacheIsOn() || len(variables(uncachedVariables)) > 0 {
		return nil, err
	}
	s := cache.Settings{Root: root, Limit: limit, Scratch: env.Scratch, Dir: env.Dir, Tools: append(env.Tools.Clang.Files(), self), Variables: variables(toolVariables)}
	s.Remote, err = store.OpenRemote(os.Getenv("GOFFLOAD_REMOTE_STORAGE"), root, stderr)
	if err != nil {
		return nil, fmt.Errorf("GOFFLOAD_REMOTE_STORAGE: %w", err)
	}
	if isSet("GOFFLOAD_CACHE_EXPLAIN") {
		s.Explanations = stderr
	}
	return cache.New(s), nil
}

func (c command) inspectGCC(path string) *toolchain.GCC {
	root, err := c.env.Tools.Store()
	if err != nil || c.env.Tools.Self == "" || !cacheIsOn() || c.Has("-###") {
		return toolchain.InspectGCC(path)
	}
	return cache.InspectGCC(root, c.env.Tools.Self, path)
}

func isSet(variable string) bool { return os.Getenv(variable) != "" && os.Getenv(variable) != "0" }

func variables(prefixes []string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), func(setting string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
	})
}
