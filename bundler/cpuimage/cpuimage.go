// Package cpuimage defines goffload's own fatbinary entry, which lets a CUDA
// object run without a GPU. The entry is an offload container whose image is a
// shared object with the interface in abi.h, or PTX to make one from, or the first and then the second.
package cpuimage

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"goffload/bundler/fatbin"
	"goffload/bundler/offload"
)

// ABI is the text of abi.h, for the code that generates images.
//
//go:embed abi.h
var ABI string

// An image exports a descriptor for each kernel and each variable, named by
// one of these prefixes and the name in the PTX.
const (
	KernelPrefix   = "goffload.kernel."
	VariablePrefix = "goffload.variable."
	ManagedPrefix  = "goffload.managed." // of the pointer through which kernels reach a managed variable
	QuickPrefix    = "goffload.quick."   // of a kernel's size in operations, 64 bits, if it was compiled without optimization
	OneLanePrefix  = "goffload.onelane." // of the text that says why a kernel has no vectors
)

// ModuleSymbol names struct goffload_module.
const ModuleSymbol = "goffload.module"

// Revision counts the changes to the compiler that make it worth lowering an image's PTX again.
const Revision = 2

// An Entry is what goffload adds to a fatbinary.
type Entry struct {
	SM         int    // the architecture of the PTX that Image was lowered from
	Triple     string // the host that Image runs on
	Image      []byte
	NamedGPUs  string // the GPU architectures that the build asked for, if any
	GPURefusal string // why the PTX beside this entry cannot run, if it cannot
	Revision   int    // of the compiler that made Image, or zero for version 1 of its ABI
	// Source is a fatbinary with PTX that a GPU's driver is not to see. It is there unless the driver is given that PTX.
	Source []byte
}

// Encode returns the entry in a fatbinary's terms.
func (e Entry) Encode() fatbin.Entry {
	c := offload.Container{
		Kind: offload.Object, Producer: offload.CUDA, Image: slices.Concat(e.Image, e.Source),
		Strings: map[string]string{
			offload.KeyTriple:  e.Triple,
			offload.KeyArch:    "cpu",
			"goffload.version": "1",
			"goffload.gpus":    e.NamedGPUs,
			"goffload.refusal": e.GPURefusal,
		},
	}
	switch {
	case e.Image == nil:
		c.Kind = offload.Fatbinary
	case e.Revision > 0:
		c.Strings["goffload.version"], c.Strings["goffload.revision"] = "2", strconv.Itoa(e.Revision)
		c.Strings["goffload.size"] = strconv.Itoa(len(e.Image))
	}
	data, _ := c.Encode()
	return fatbin.Entry{Kind: fatbin.Goffload, SM: e.SM, Data: data}
}

// Find returns goffload's entry among those of a fatbinary, or nil.
func Find(entries []fatbin.Entry) (*Entry, error) {
	for _, e := range entries {
		if e.Kind != fatbin.Goffload {
			continue
		}
		c, _, err := offload.Decode(e.Data)
		if err != nil {
			return nil, fmt.Errorf("CPU image: %w", err)
		}
		found := &Entry{
			SM: e.SM, Triple: c.Strings[offload.KeyTriple], Image: c.Image,
			NamedGPUs: c.Strings["goffload.gpus"], GPURefusal: c.Strings["goffload.refusal"],
		}
		switch version := c.Strings["goffload.version"]; {
		case version == "1" && c.Kind == offload.Fatbinary:
			found.Image, found.Source = nil, c.Image
		case version == "2":
			size, err := strconv.Atoi(c.Strings["goffload.size"])
			if found.Revision, _ = strconv.Atoi(c.Strings["goffload.revision"]); err != nil || size <= 0 || size > len(c.Image) || found.Revision < 1 {
				return nil, errors.New("CPU image: its size or its revision is damaged")
			}
			if found.Image = c.Image[:size]; size < len(c.Image) {
				found.Source = c.Image[size:]
			}
		case version != "1":
			return nil, fmt.Errorf("CPU image of version %q, where this goffload reads versions 1 and 2; use a newer goffload", version)
		}
		return found, nil
	}
	return nil, nil
}

// Choose returns which of some architectures, oldest first, the CPU device runs the code of: the oldest from sm_80 on, or else
// the newest. It has all that sm_80 brought, and code for later GPUs may use what it lacks.
func Choose(sms []int) int {
	const first = 80
	i, _ := slices.BinarySearch(sms, first)
	return min(i, len(sms)-1)
}

// ChoosePTX returns that entry of a fatbinary, if it has any PTX.
func ChoosePTX(entries []fatbin.Entry) (fatbin.Entry, bool) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e fatbin.Entry) bool { return e.Kind != fatbin.PTX })
	if len(entries) == 0 {
		return fatbin.Entry{}, false
	}
	slices.SortStableFunc(entries, func(a, b fatbin.Entry) int { return a.SM - b.SM })
	var sms []int
	for _, e := range entries {
		sms = append(sms, e.SM)
	}
	return entries[Choose(sms)], true
}

// The bits that say how to read a texture, as in abi.h.
const (
	Cube = 4 << iota
	WholeCoordinates
	SecondPair
	Gather
	GatheredChannel
)
