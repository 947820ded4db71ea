// Package bundler puts device images into host objects and finds them again.
// The formats themselves are in its subpackages.
package bundler

import (
	"debug/elf"
	"embed"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"goffload/bundler/fatbin"
	"goffload/bundler/internal/bitcode"
	"goffload/bundler/internal/elfedit"
	"goffload/bundler/internal/elffile"
	"goffload/bundler/offload"
	"goffload/internal/lazy"
	"goffload/internal/target"
)

// Formats is the source of the packages that the runtime imports.
//
//go:embed cpuimage fatbin offload
var Formats embed.FS

// The sections that hold device code.
const (
	FatbinSection = ".nv_fatbin"
	// OffloadSection holds containers: relocatable device code in an object, and
	// OpenMP's linked images in an executable or a library.
	OffloadSection = ".llvm.offloading"
	// OpenCLSection holds a container for each image of a .cl file.
	OpenCLSection = ".goffload.opencl"
)

// OffloadSectionType is SHT_LLVM_OFFLOADING.
const OffloadSectionType = 0x6fff4c0b

// RegistrationPriority is just before the constructor priorities that programs may use.
const RegistrationPriority = 100

// CUDAConstructor is the function in which clang has an object register its kernels.
const CUDAConstructor = "__cuda_module_ctor"

// EmbedFatbinary puts a fatbinary in a CUDA host object that was compiled with an empty one.
func EmbedFatbinary(object, fatbinary []byte) ([]byte, error) {
	o, err := elfedit.Parse(object)
	if err != nil {
		return nil, fmt.Errorf("host object: %w", err)
	}
	// Clang leaves the section out if the file has no kernel and no variable.
	if o.Replace(FatbinSection, fatbinary) {
		// Clang registers the kernels after the file's own initializers have run,
		// and so those could not launch one. See testsuite/programs/constructors.cu.
		if err := o.Prioritize(CUDAConstructor, RegistrationPriority); err != nil {
			return nil, fmt.Errorf("host object: %w", err)
		}
	}
	o.Add(newUnit(target.CUDA, nil).section())
	return o.Bytes()
}

// EmbedContainers adds OpenMP's relocatable device code to a host object. With
// hide, the object's protected symbols become hidden, as do those that clang
// makes for the runtime's tables.
func EmbedContainers(object []byte, containers []offload.Container, hide bool) ([]byte, error) {
	o, err := elfedit.Parse(object)
	if err == nil && hide {
		err = o.Hide(func(s elf.Symbol) bool {
			return elf.ST_VISIBILITY(s.Other) == elf.STV_PROTECTED ||
				strings.HasPrefix(s.Name, ".offloading.entry.") || strings.HasSuffix(s.Name, regionSuffix)
		})
	}
	if err != nil {
		return nil, fmt.Errorf("host object: %w", err)
	}
	return addContainers(o, target.OpenMP, containers)
}

// FillImages puts OpenMP's linked images in an object that has an empty section for each.
func FillImages(object []byte, images []offload.Container) ([]byte, error) {
	o, err := elfedit.Parse(object)
	if err != nil {
		return nil, fmt.Errorf("registration object: %w", err)
	}
	encoded := make([][]byte, len(images))
	for i, c := range images {
		encoded[i], _ = c.Encode()
	}
	if !o.ReplaceEach(OffloadSection, encoded) {
		return nil, fmt.Errorf("the registration object is not for %d images", len(images))
	}
	return o.Bytes()
}

func addContainers(o *elfedit.Object, language target.Language, containers []offload.Container) ([]byte, error) {
	var data []byte
	for _, c := range containers {
		encoded, _ := c.Encode()
		data = append(data, encoded...)
	}
	const excludeFromLink = 0x80000000 // SHF_EXCLUDE
	o.Add(elfedit.Section{Name: OffloadSection, Type: OffloadSectionType, Flags: excludeFromLink, Data: data})
	o.Add(newUnit(language, data).section())
	return o.Bytes()
}

// EmbedObject has bitcode for link-time optimization carry an object made from the
// same source. Walk shows that object, with its device code.
func EmbedObject(module, object []byte) []byte { return bitcode.Embed(module, object) }

var ptxVersion = lazy.Regexp(`(?m)^\.version (\d+)\.(\d+)`)

// PTXEntry returns the fatbinary entry for PTX text.
func PTXEntry(arch target.Arch, text []byte) (fatbin.Entry, error) {
	e := fatbin.Entry{Kind: fatbin.PTX, Data: text}
	e.SM, e.Suffix = arch.SM()
	m := ptxVersion().FindSubmatch(text)
	if m == nil {
		return e, errors.New("the PTX has no .version")
	}
	e.Major, _ = strconv.Atoi(string(m[1]))
	e.Minor, _ = strconv.Atoi(string(m[2]))
	return e, nil
}

// cubinSM returns the architecture in the flags of a whole ELF header, or zero for an unknown version of those.
func cubinSM(cubin []byte) int {
	const flags = 48
	switch cubin[elf.EI_ABIVERSION] {
	case 7:
		return int(cubin[flags])
	case 8:
		return int(cubin[flags+1])
	}
	return 0
}

// CubinEntry returns the fatbinary entry for what ptxas wrote.
func CubinEntry(arch target.Arch, cubin []byte) (fatbin.Entry, error) {
	e := fatbin.Entry{Kind: fatbin.Cubin, Data: cubin}
	e.SM, e.Suffix = arch.SM()
	f, err := openImage(cubin)
	if err != nil {
		return e, fmt.Errorf("cubin: %w", err)
	}
	if sm := cubinSM(cubin); sm != 0 && sm != e.SM {
		return e, fmt.Errorf("the cubin is for sm_%d, and not for %s", sm, arch)
	}
	e.Major, e.Minor = 1, int(f.ABIVersion)
	if s := f.Section(".nv.compat"); s != nil && e.SM >= 100 {
		e.Compat, err = elffile.Data(s)
	}
	return e, err
}
