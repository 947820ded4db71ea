package cache

import (
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"goffload/driver/internal/toolchain"
)

// Hosts remembers how clang compiles for the host, which takes longer to ask than a whole
// build that has nothing to do. An answer is kept until the machine is restarted, or anything
// is added to a folder on the way to one that it names, as another GCC would be.
func (c *Cache) Hosts(ask func(args []string) toolchain.Host) func(args []string) toolchain.Host {
	return func(args []string) (h toolchain.Host) {
		boot, errBoot := os.ReadFile("/proc/sys/kernel/random/boot_id")
		key := c.hash("host", boot, os.Getenv("PATH"), args)
		if e, err := c.store.entry(key); err == nil && isUnchanged(e.Seen[0].Folders) && gob.NewDecoder(bytes.NewReader(e.Stdout)).Decode(&h) == nil {
			return h
		}
		started := time.Now()
		h = ask(args)
		configurations, _ := os.UserConfigDir()
		var o observation
		for _, dir := range []string{"/opt/rh", "/etc/clang", filepath.Join(configurations, "clang")} {
			o.Folders = append(o.Folders, file{Path: dir, Stamp: stampOf(dir)})
		}
		seen := map[string]bool{}
		for _, dir := range slices.Concat(h.CXXDirs, h.CDirs) {
			for ; dir != "" && !seen[dir]; dir = dir[:max(0, strings.LastIndex(dir, "/"))] {
				seen[dir], o.Folders = true, append(o.Folders, file{Path: dir, Stamp: stampOf(dir)})
			}
		}
		var answer bytes.Buffer
		if errBoot == nil && len(h.CDirs) > 0 && !strings.Contains(h.Identity, "Configuration file") && gob.NewEncoder(&answer).Encode(h) == nil &&
			!slices.ContainsFunc(o.Folders, func(f file) bool { return f.Stamp.since(started) }) {
			_ = c.store.putEntry(key, entry{Seen: []observation{o}, Stdout: answer.Bytes()})
		}
		return h
	}
}
