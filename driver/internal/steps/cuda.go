package steps

import (
	"context"
	"os"
	"slices"

	"goffload/bundler"
	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/driver/internal/job"
	"goffload/internal/target"
	"goffload/linker"
)

// A Part is an input of Fatbinary.
type Part struct {
	Kind fatbin.Kind
	Arch target.Arch // for the CPU image, that of its PTX
	// Unlowered says that the CPU gets that PTX itself, for the program to lower if it has to.
	Unlowered bool
	// FirstABI says that the CPU image is for a runtime which knows no later one.
	FirstABI bool
}

func (p Part) String() string {
	if p.Unlowered {
		return "cpu-ptx:" + p.Arch.Name
	}
	return map[fatbin.Kind]string{fatbin.PTX: "ptx:", fatbin.Cubin: "cubin:", fatbin.Goffload: "cpu:"}[p.Kind] + p.Arch.Name
}

// Fatbinary bundles PTX, cubins and a CPU image, which comes last. A further input is the PTX for that to keep.
type Fatbinary struct {
	Parts      []Part
	NamedGPUs  string
	MathRemedy string // for PTX that has undefined math
	JITOptions string
}

func (s Fatbinary) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	var entries []fatbin.Entry
	var refusal string
	hasCubins := slices.ContainsFunc(s.Parts, func(p Part) bool { return p.Kind == fatbin.Cubin })
	for i, part := range s.Parts {
		entry, math, err := s.entry(part, inputs[i], inputs[len(s.Parts):], refusal)
		if err != nil {
			return err
		}
		if entries = append(entries, entry); len(math) > 0 {
			refusal = lacksMath(math, s.MathRemedy)
		}
		if part.Kind == fatbin.PTX && !hasCubins && callsDeviceRuntime(entry.Data) {
			refusal = "it launches kernels from device code, which a GPU does only from machine code; rebuild with a toolkit and that GPU's --offload-arch"
		}
	}
	return publish(sh, outputs[0], fatbin.Encode(entries))
}

func (s Fatbinary) entry(part Part, path string, kept []string, refusal string) (entry fatbin.Entry, math []string, err error) {
	data, err := os.ReadFile(path)
	switch {
	case err != nil:
	case part.Kind == fatbin.PTX:
		math, _ = linker.Unresolved(data)
		entry, err = bundler.PTXEntry(part.Arch, data)
		entry.JITOptions = s.JITOptions
	case part.Kind == fatbin.Cubin:
		entry, err = bundler.CubinEntry(part.Arch, data)
	default:
		sm, _ := part.Arch.SM()
		cpu := cpuimage.Entry{SM: sm, Triple: target.HostTriple, Image: data, NamedGPUs: s.NamedGPUs, GPURefusal: refusal}
		switch {
		case part.Unlowered:
			cpu.Image, kept = nil, []string{path}
		case !part.FirstABI:
			cpu.Revision = cpuimage.Revision
		}
		if len(kept) > 0 {
			cpu.Source, err = compressedFatbinary(part.Arch, kept[0])
		}
		entry = cpu.Encode()
	}
	return entry, math, err
}

func compressedFatbinary(arch target.Arch, path string) ([]byte, error) {
	ptx, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	entry, err := bundler.PTXEntry(arch, ptx)
	if err == nil {
		entry, err = bundler.Compress(entry)
	}
	return fatbin.Encode([]fatbin.Entry{entry}), err
}

// EmbedFatbinary takes a CUDA host object and its fatbinary, and writes the object.
// Further inputs are only waited for.
type EmbedFatbinary struct {
	Kernels  KernelCheck
	OwnStubs bool // see bundler.OwnStubs
	Toolkit  int  // the major version of the headers
}

func (s EmbedFatbinary) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs[:2])
	if err != nil {
		return err
	}
	held, err := bundler.FatbinaryKernels(files[1])
	if err != nil {
		return err
	}
	object, err := s.Kernels.match(sh, files[0], held)
	if err == nil && s.OwnStubs {
		object, err = bundler.OwnStubs(object, files[1])
	}
	if err == nil {
		object, err = bundler.MarkToolkit(object, s.Toolkit)
	}
	if err == nil {
		object, err = bundler.EmbedFatbinary(object, files[1])
	}
	if err != nil {
		return err
	}
	return publish(sh, outputs[0], object)
}
