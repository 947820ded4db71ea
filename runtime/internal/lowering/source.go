package lowering

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"sync"

	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
)

// PTX returns what to lower for a fatbinary, or nil if it has no PTX. That is a
// fatbinary too, since only goffload can undo nvcc's compression.
func PTX(fatbinary []byte) []byte {
	entries, _, _ := fatbin.Decode(fatbinary) // what is damaged has none
	if own, _ := cpuimage.Find(entries); own != nil && own.Source != nil {
		return bytes.Clone(own.Source) // a program may free what it has loaded
	}
	if !slices.ContainsFunc(entries, func(e fatbin.Entry) bool { return e.Kind == fatbin.PTX }) {
		return nil
	}
	source, _ := fatbin.Without(fatbinary, fatbin.Cubin) // it has been decoded
	return source
}

// A Source is PTX, which may be in a fatbinary, to be lowered for a processor.
type Source struct {
	ptx    []byte
	digest [sha256.Size]byte
	level  int
	// The images of one module have to come from one goffload.
	compiler func() (compiler, error)
}

func NewSource(ptx []byte, level int) *Source {
	return &Source{ptx, sha256.Sum256(ptx), level, sync.OnceValues(findCompiler)}
}

// Module returns an image with all that a small module has. That of a large one has no kernels, and Kernel returns an image of each.
func (s *Source) Module() (*cpuimage.Entry, error) { return s.image(false, "--apart") }

// Kernel may return a quick image if one will do. That has cpuimage.QuickPrefix among its symbols.
func (s *Source) Kernel(name string, quickWillDo bool) (*cpuimage.Entry, error) {
	return s.image(quickWillDo, "--kernel="+name)
}
