package cache

import (
	"bytes"
	"encoding/gob"
	"os"
	"slices"
	"strings"
	"time"

	"goffload/driver/internal/toolchain"
)

// Hosts remembers how clang compiles for the host, which takes longer to ask than a whole
// build that has nothing to do.
func (c *Cache) Hosts(ask func(args []string) toolchain.Host) func(args []string) toolchain.Host {
	return func(args []string) (h toolchain.Host) {
		if c.recall("host", args, &h) {
			return h
		}
		started := time.Now()
		if h = ask(args); len(h.CDirs) > 0 && !strings.Contains(h.Identity, "Configuration file") {
			c.remember("host", args, h, withParents(slices.Concat(h.CXXDirs, h.CDirs)), started)
		}
		return h
	}
}

// Note keeps a text for later builds.
func (c *Cache) Note(topic, text string) {
	_ = c.store.putEntry(c.hashAnywhere("note", topic), entry{Stdout: []byte(text)})
}

// Noted returns it, or nothing.
func (c *Cache) Noted(topic string) string {
	e, _ := c.store.entry(c.hashAnywhere("note", topic))
	return string(e.Stdout)
}

// withParents adds the folders on the way to each path, where another GCC would appear.
func withParents(paths []string) (all []string) {
	seen := map[string]bool{}
	for _, path := range paths {
		for ; path != "" && !seen[path]; path = path[:max(0, strings.LastIndex(path, "/"))] {
			seen[path], all = true, append(all, path)
		}
	}
	return all
}

// remember keeps what clang's driver has found on this machine, until that is restarted or a watched path changes.
func (c *Cache) remember(kind string, question []string, answer any, watched []string, asked time.Time) {
	var o observation
	for _, path := range slices.Concat(watched, toolchain.ConfigurationDirs(), []string{"/opt/rh"}) {
		o.Folders = append(o.Folders, file{Path: path, Stamp: stampOf(path)})
	}
	var encoded bytes.Buffer
	if key, err := c.questionKey(kind, question); err == nil && gob.NewEncoder(&encoded).Encode(answer) == nil &&
		!slices.ContainsFunc(o.Folders, func(f file) bool { return f.Stamp.since(asked) }) {
		_ = c.store.putEntry(key, entry{Seen: []observation{o}, Stdout: encoded.Bytes()})
	}
}

// recall reports whether there is an answer that still holds.
func (c *Cache) recall(kind string, question []string, answer any) bool {
	key, errKey := c.questionKey(kind, question)
	e, err := c.store.entry(key)
	return errKey == nil && err == nil && c.disk.isUnchanged(e.Seen[0].Folders) && gob.NewDecoder(bytes.NewReader(e.Stdout)).Decode(answer) == nil
}

func (c *Cache) questionKey(kind string, question []string) (digest, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return c.hash(kind, boot, os.Getenv("PATH"), question), err
}
