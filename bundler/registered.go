package bundler

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"goffload/bundler/fatbin"
	"goffload/bundler/internal/elffile"
)

// RegisteredNames returns the device names that a CUDA host object registers, and
// among them those for which it has a C stub. They are the strings that its
// registration code refers to; a C++ kernel's name says itself that it is one.
func RegisteredNames(object []byte) (names []string, cKernels map[string]bool, err error) {
	f, symbols, err := openObject(object)
	if err != nil {
		return nil, nil, err
	}
	cKernels = map[string]bool{}
	for _, s := range symbols {
		if name, ok := strings.CutPrefix(s.Name, "__device_stub__"); ok {
			cKernels[name] = true
		}
		if s.Name != "__cuda_register_globals" && s.Name != CUDAConstructor {
			continue
		}
		found, err := stringsUsedBy(f, symbols, s)
		if err != nil {
			return nil, nil, err
		}
		names = append(names, found...)
	}
	slices.Sort(names)
	return slices.Compact(names), cKernels, nil
}

func stringsUsedBy(f *elf.File, symbols []elf.Symbol, function elf.Symbol) (found []string, err error) {
	at := slices.IndexFunc(f.Sections, func(s *elf.Section) bool { return s.Type == elf.SHT_RELA && s.Info == uint32(function.Section) })
	if at < 0 {
		return nil, nil
	}
	data, err := elffile.Data(f.Sections[at])
	relocations := make([]elf.Rela64, len(data)/binary.Size(elf.Rela64{}))
	if err == nil {
		_, err = binary.Decode(data, f.ByteOrder, relocations)
	}
	contents := map[elf.SectionIndex][]byte{}
	for _, r := range relocations {
		i := int(elf.R_SYM64(r.Info)) - 1
		if err != nil || r.Off-function.Value >= function.Size || i < 0 || i >= len(symbols) {
			continue
		}
		section := symbols[i].Section
		if int(section) >= len(f.Sections) || !strings.Contains(f.Sections[section].Name, "rodata") {
			continue
		}
		if contents[section] == nil {
			contents[section], err = elffile.Data(f.Sections[section])
		}
		offset := symbols[i].Value + uint64(r.Addend)
		if elf.R_X86_64(elf.R_TYPE64(r.Info)) == elf.R_X86_64_PC32 {
			offset += 4 // the addend counts from the end of the instruction
		}
		if offset < uint64(len(contents[section])) {
			text, _, _ := bytes.Cut(contents[section][offset:], []byte{0})
			found = append(found, string(text))
		}
	}
	return found, err
}

// FatbinaryKernels returns the kernels that any image of a fatbinary holds.
func FatbinaryKernels(fatbinary []byte) (map[string]bool, error) {
	entries, _, err := fatbin.Decode(fatbinary)
	held := map[string]bool{}
	for _, e := range entries {
		image, err := describeEntry(e)
		if err != nil {
			return nil, err
		}
		for _, name := range image.Kernels {
			held[name] = true
		}
	}
	return held, err
}

// regionSuffix ends the name of the symbol by which the host knows a region.
const regionSuffix = ".region_id"

// TargetRegions returns the kernels that an OpenMP host object launches.
func TargetRegions(object []byte) (names []string, err error) {
	_, symbols, err := openObject(object)
	for _, s := range symbols {
		if name, ok := strings.CutSuffix(s.Name, regionSuffix); ok {
			names = append(names, strings.TrimPrefix(name, "."))
		}
	}
	return names, err
}

// ELFKernels returns the kernels in a device's object or image.
func ELFKernels(image []byte) ([]string, error) { return kernels("elf", image) }

func openObject(object []byte) (*elf.File, []elf.Symbol, error) {
	f, err := elffile.OpenBytes(object)
	if err != nil {
		return nil, nil, err
	}
	symbols, err := elffile.Symbols(f, elf.SHT_SYMTAB)
	return f, symbols, err
}
