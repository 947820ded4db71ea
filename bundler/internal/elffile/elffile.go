// Package elffile opens ELF files with package elf, once it is sure that reading
// them takes memory in proportion to their size.
package elffile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// ErrForeign is the error for a file that is not for a 64-bit little-endian machine.
var ErrForeign = errors.New("not a 64-bit little-endian ELF file")

var errOversized = errors.New("its tables describe more than it holds")

// slack allows for cubins, which have some contents under two names, and for names that share their ends.
const slack = 16

// Open checks the tables of sections and of their names.
func Open(r *io.SectionReader) (*elf.File, error) {
	var header elf.Header64
	if err := binary.Read(io.NewSectionReader(r, 0, r.Size()), binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	if elf.Class(header.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(header.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB {
		return nil, ErrForeign
	}
	size := uint64(r.Size())
	sections, err := readSections(r, header)
	if err != nil || uint64(header.Phnum)*uint64(header.Phentsize) > size {
		return nil, errOversized
	}
	total, names := uint64(0), make([]uint32, len(sections))
	for i, s := range sections {
		if names[i] = s.Name; i == 0 || elf.SectionType(s.Type) == elf.SHT_NOBITS {
			continue
		}
		// Only debug information is compressed, and goffload reads none of it.
		isTable := elf.SectionType(s.Type) != elf.SHT_PROGBITS && elf.SectionFlag(s.Flags)&elf.SHF_COMPRESSED != 0
		if total += min(s.Size, size+1); s.Off > size || s.Size > size-s.Off || total > slack*size || isTable {
			return nil, errOversized
		}
	}
	if index := nameTable(header, sections); index > 0 && index < len(sections) && elf.SectionType(sections[index].Type) == elf.SHT_STRTAB {
		table := make([]byte, sections[index].Size)
		if _, err := r.ReadAt(table, int64(sections[index].Off)); len(table) > 0 && (err != nil || !namesFit(table, names, size)) {
			return nil, errOversized
		}
	}
	return elf.NewFile(r)
}

// OpenBytes is Open for a file in memory.
func OpenBytes(data []byte) (*elf.File, error) {
	return Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func readSections(r *io.SectionReader, header elf.Header64) ([]elf.Section64, error) {
	read := func(count uint64) ([]elf.Section64, error) {
		if each := binary.Size(elf.Section64{}); int(header.Shentsize) != each || count > uint64(r.Size())/uint64(each) || header.Shoff > uint64(r.Size()) {
			return nil, errOversized
		}
		sections := make([]elf.Section64, count)
		return sections, binary.Read(io.NewSectionReader(r, int64(header.Shoff), r.Size()), binary.LittleEndian, sections)
	}
	if header.Shoff == 0 && header.Shnum == 0 {
		return nil, nil
	}
	sections, err := read(max(uint64(header.Shnum), 1))
	if err == nil && header.Shnum == 0 { // there are too many for that field
		return read(sections[0].Size)
	}
	return sections, err
}

func nameTable(header elf.Header64, sections []elf.Section64) int {
	if header.Shstrndx == uint16(elf.SHN_XINDEX) && len(sections) > 0 {
		return int(sections[0].Link)
	}
	return int(header.Shstrndx)
}

// namesFit reports whether a copy of each name would take no undue memory.
func namesFit(table []byte, offsets []uint32, size uint64) bool {
	total, end := uint64(0), -1
	for _, offset := range slices.Sorted(slices.Values(offsets)) {
		if at := int(offset); at < len(table) {
			if at > end {
				end = at + len(table[at:])
				if length := bytes.IndexByte(table[at:], 0); length >= 0 {
					end = at + length
				}
			}
			total += uint64(end - at)
		}
	}
	return total <= slack*size
}

// Data returns the contents of a section that is not debug information.
func Data(s *elf.Section) ([]byte, error) {
	if s.Flags&elf.SHF_COMPRESSED != 0 {
		return nil, errors.New("it is compressed")
	}
	return s.Data()
}

// Symbols returns those of the table of that type, less the first, as package elf does. It leaves out their versions.
func Symbols(f *elf.File, kind elf.SectionType) ([]elf.Symbol, error) {
	s := f.SectionByType(kind)
	if s == nil {
		return nil, elf.ErrNoSymbols
	}
	if int(s.Link) >= len(f.Sections) || f.Sections[s.Link].Type != elf.SHT_STRTAB {
		return nil, errors.New("the symbols have no names")
	}
	entries, errEntries := s.Data()
	table, errTable := f.Sections[s.Link].Data()
	raw, offsets := make([]elf.Sym64, len(entries)/elf.Sym64Size), []uint32{}
	_, errRaw := binary.Decode(entries, binary.LittleEndian, raw)
	if err := errors.Join(errEntries, errTable, errRaw); err != nil || len(raw) == 0 {
		return nil, cmp.Or(err, elf.ErrNoSymbols)
	}
	for _, entry := range raw {
		offsets = append(offsets, entry.Name)
	}
	if !namesFit(table, offsets, s.Size+uint64(len(table))) {
		return nil, errOversized
	}
	symbols := make([]elf.Symbol, len(raw)-1)
	for i, entry := range raw[1:] {
		name, _, _ := bytes.Cut(table[min(int(entry.Name), len(table)):], []byte{0})
		symbols[i] = elf.Symbol{Name: string(name), Info: entry.Info, Other: entry.Other, Section: elf.SectionIndex(entry.Shndx), Value: entry.Value, Size: entry.Size}
	}
	return symbols, nil
}
