package bundler

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/bundler/internal/elffile"
	"goffload/bundler/offload"
	"goffload/internal/lazy"
	"goffload/internal/target"
)

// An Image describes the device code of one module for one architecture.
type Image struct {
	Language   target.Language
	Arch       string
	Format     string // ptx, cubin, elf, bitcode, spirv or source
	Size       int
	Compressed bool   // by nvcc; Size is what remains
	Symbol     string // of an OpenCL source
	Kernels    []string
	OneLane    map[string]string // why each kernel of a CPU image that has no vectors has none
	Manifest   *Manifest         // of an OpenCL source that was checked
}

// A Manifest describes an OpenCL program, as it is under the options that goffload was given.
type Manifest struct {
	Arguments   map[string][]Argument `json:"arguments"`   // by kernel
	GlobalBytes int                   `json:"globalBytes"` // of its variables in the global address space
}

// An Argument is one of a kernel's.
type Argument struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// The keys that goffload adds to a container.
const (
	// KeyKernels lists kernels, separated by spaces, where the image's own
	// format does not show them to this package.
	KeyKernels = "goffload.kernels"
	// KeyManifest holds a Manifest, as JSON.
	KeyManifest = "goffload.manifest"
	// KeySymbol names the array that holds an OpenCL source.
	KeySymbol = "goffload.symbol"
	// KeyVersion is the version of a container in OpenCLSection, or of a Module.
	KeyVersion = "goffload.version"
)

// Images returns all the device code in the object.
func (o Object) Images() ([]Image, error) {
	fatbinaries, err := decodeAll(o, FatbinSection, fatbin.Decode)
	if err != nil {
		return nil, err
	}
	var images []Image
	for _, e := range slices.Concat(fatbinaries...) {
		image, err := describeEntry(e)
		if err != nil {
			return nil, err
		}
		images = append(images, image)
	}
	for _, s := range []struct {
		name     string
		language target.Language
	}{{OffloadSection, target.OpenMP}, {OpenCLSection, target.OpenCL}} {
		containers, err := o.Containers(s.name)
		if err != nil {
			return nil, err
		}
		for _, c := range containers {
			image, err := describeContainer(c, s.language)
			if err != nil {
				return nil, err
			}
			images = append(images, image)
		}
	}
	return images, nil
}

func describeEntry(e fatbin.Entry) (image Image, err error) {
	image = Image{Language: target.CUDA, Arch: e.Arch(), Size: len(e.Data), Compressed: e.Compression != fatbin.Uncompressed}
	data, err := Expand(e)
	if err != nil {
		return image, err
	}
	switch e.Kind {
	case fatbin.PTX:
		image.Format = "ptx"
	case fatbin.Cubin:
		image.Format = "cubin"
	case fatbin.Goffload:
		cpu, err := cpuimage.Find([]fatbin.Entry{e})
		if err != nil {
			return image, err
		}
		if cpu.Image == nil {
			return describeSource(cpu.Source)
		}
		data = cpu.Image
		image.Arch, image.Format, image.Size = target.CPUDevice.Name, "elf", len(data)
		if image.OneLane, err = oneLaneKernels(data); err != nil {
			return image, err
		}
	default:
		image.Format = fmt.Sprintf("kind %d", e.Kind)
	}
	image.Kernels, err = kernels(image.Format, data)
	return image, err
}

// describeSource describes the PTX that is kept for the CPU alone.
func describeSource(fatbinary []byte) (Image, error) {
	entries, _, err := fatbin.Decode(fatbinary)
	if err != nil || len(entries) != 1 || entries[0].Kind != fatbin.PTX {
		return Image{}, errors.New("the CPU's entry of a fatbinary is damaged")
	}
	image, err := describeEntry(entries[0])
	image.Arch = target.CPUDevice.Name
	return image, err
}

var formats = map[offload.ImageKind]string{
	offload.Untyped: "source", offload.Object: "elf", offload.Bitcode: "bitcode",
	offload.Cubin: "cubin", offload.Fatbinary: "fatbinary", offload.PTX: "ptx",
}

func describeContainer(c offload.Container, language target.Language) (image Image, err error) {
	if c.Producer == offload.CUDA {
		language = target.CUDA
	}
	image = Image{
		Language: language, Arch: ContainerArch(c), Format: formats[c.Kind], Size: len(c.Image),
		Symbol: c.Strings[KeySymbol],
	}
	if c.Strings[offload.KeyTriple] == target.SPIRV.Triple() {
		image.Format = "spirv"
	}
	if manifest, ok := c.Strings[KeyManifest]; ok {
		if err := json.Unmarshal([]byte(manifest), &image.Manifest); err != nil {
			return image, fmt.Errorf("damaged manifest: %w", err)
		}
	}
	if listed, ok := c.Strings[KeyKernels]; ok {
		image.Kernels = strings.Fields(listed)
		return image, nil
	}
	image.Kernels, err = kernels(image.Format, c.Image)
	return image, err
}

// ContainerArch returns a container's architecture as --offload-arch spells it.
func ContainerArch(c offload.Container) string {
	if strings.HasPrefix(c.Strings[offload.KeyTriple], "x86_64") {
		return target.CPUDevice.Name
	}
	return c.Strings[offload.KeyArch]
}

var ptxEntry = lazy.Regexp(`^(?:\.\w+\s+)*\.entry\s+([\w$%]+)`)

func kernels(format string, image []byte) (names []string, err error) {
	switch format {
	case "ptx":
		for line := range bytes.Lines(image) {
			if line[0] != '.' {
				continue
			}
			if m := ptxEntry().FindSubmatch(line); m != nil {
				names = append(names, string(m[1]))
			}
		}
	case "elf", "cubin":
		if names, err = elfKernels(image); err != nil {
			return nil, fmt.Errorf("damaged %s image: %w", format, err)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// openImage reads a device's ELF file. CUDA 12's cubins keep the toolkit's version
// in e_version, which package elf would reject.
func openImage(image []byte) (*elf.File, error) {
	const versionAt = 20
	if len(image) > versionAt && image[versionAt] != byte(elf.EV_CURRENT) {
		image = bytes.Clone(image)
		image[versionAt] = byte(elf.EV_CURRENT)
	}
	return elffile.OpenBytes(image)
}

func elfKernels(image []byte) ([]string, error) {
	f, err := openImage(image)
	if err != nil {
		return nil, err
	}
	table := elf.SHT_SYMTAB
	if f.Type == elf.ET_DYN {
		table = elf.SHT_DYNSYM
	}
	symbols, err := elffile.Symbols(f, table)
	var names []string
	for _, s := range symbols {
		if name, ok := kernelName(f.Machine, s); ok {
			names = append(names, name)
		}
	}
	return names, err
}

func oneLaneKernels(image []byte) (reasons map[string]string, err error) {
	f, err := openImage(image)
	if err != nil {
		return nil, err
	}
	symbols, err := elffile.Symbols(f, elf.SHT_DYNSYM)
	for _, s := range symbols {
		name, ok := strings.CutPrefix(s.Name, cpuimage.OneLanePrefix)
		if !ok || int(s.Section) >= len(f.Sections) {
			continue
		}
		section, text := f.Sections[s.Section], make([]byte, min(s.Size, 256))
		if _, err := io.ReadFull(io.NewSectionReader(bytes.NewReader(image), int64(section.Offset+s.Value-section.Addr), int64(len(text))), text); err != nil {
			return nil, fmt.Errorf("symbol %s is damaged: %w", s.Name, err)
		}
		if reasons == nil {
			reasons = map[string]string{}
		}
		reasons[name] = string(text)
	}
	return reasons, err
}

func kernelName(machine elf.Machine, s elf.Symbol) (string, bool) {
	const cudaEntry = 0x10 // in st_other
	switch machine {
	case elf.EM_CUDA:
		return s.Name, elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Other&cudaEntry != 0
	case elf.EM_AMDGPU:
		return strings.CutSuffix(s.Name, ".kd")
	}
	if name, ok := strings.CutPrefix(s.Name, cpuimage.KernelPrefix); ok {
		return name, true
	}
	return s.Name, strings.HasPrefix(s.Name, "__omp_offloading_") &&
		elf.ST_TYPE(s.Info) == elf.STT_FUNC && elf.ST_BIND(s.Info) != elf.STB_LOCAL
}
