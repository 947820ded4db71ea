package cache

import (
	"os"
	"slices"
	"strings"
	"time"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/toolchain"
)

// A hostAnswer holds until the machine is restarted, or a folder changes in which clang could find another GCC or
// configuration.
type hostAnswer struct {
	Host    toolchain.Host
	Folders []inputs.File
}

// Hosts remembers how clang compiles for the host, which takes longer to ask than a whole
// build that has nothing to do.
func (c *Cache) Hosts(ask func(args []string) toolchain.Host) func(args []string) toolchain.Host {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return ask
	}
	return func(args []string) toolchain.Host {
		var known hostAnswer
		key := c.Store.Key("host", c.Dir, boot, os.Getenv("PATH"), args)
		if c.Store.Load(key, &known) == nil && c.tracker.IsUnchanged(known.Folders) {
			return known.Host
		}
		asked := time.Now()
		a := hostAnswer{Host: ask(args)}
		found := withParents(slices.Concat(a.Host.CXXDirs, a.Host.CDirs))
		var areSettled bool
		a.Folders, areSettled = stampAll(slices.Concat(found, toolchain.ConfigurationDirs(), []string{"/opt/rh"}), asked)
		if areSettled && len(a.Host.CDirs) > 0 && !strings.Contains(a.Host.Identity, "Configuration file") {
			_ = c.Store.Save(key, a)
		}
		return a.Host
	}
}

// stampAll also reports whether none may have changed since a program was asked about them.
func stampAll(paths []string, asked time.Time) (files []inputs.File, areSettled bool) {
	for _, path := range paths {
		files = append(files, inputs.File{Path: path, Stamp: inputs.StampOf(path)})
	}
	return files, !slices.ContainsFunc(files, func(f inputs.File) bool { return f.Stamp.Since(asked) })
}

// withParents adds the folders on the way to each path, where another GCC would appear.
func withParents(paths []string) (all []string) {
	seen := map[string]bool{}
	for _, path := range paths {
		for ; path != "" && !seen[path]; path = path[:max(0, strings.LastIndex(path, "/"))] {
			seen[path] = true
			all = append(all, path)
		}
	}
	return all
}
