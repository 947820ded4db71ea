package elfedit

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"

	"goffload/bundler/internal/elffile"
)

const pointerSize = 8

// Prioritize gives a priority to a constructor that has none, by moving its
// entry out of .init_array. It does nothing if there is no such constructor.
func (o *Object) Prioritize(function string, priority int) error {
	symbols, err := elffile.Symbols(o.file, elf.SHT_SYMTAB)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == function })
	if at < 0 {
		return nil
	}
	pointsToIt := func(r elf.Rela64) bool {
		i := int(elf.R_SYM64(r.Info)) - 1 // Symbols leaves out the null symbol
		return i >= 0 && i < len(symbols) && symbols[i].Section == symbols[at].Section &&
			symbols[i].Value+uint64(r.Addend) == symbols[at].Value
	}
	for i, s := range o.file.Sections {
		if s.Name != ".rela.init_array" || s.Flags&elf.SHF_GROUP != 0 || int(s.Info) >= len(o.sections) {
			continue
		}
		data, err := elffile.Data(s)
		if err != nil {
			return err
		}
		entries := make([]elf.Rela64, len(data)/binary.Size(elf.Rela64{}))
		if _, err := binary.Decode(data, order, entries); err != nil {
			return err
		}
		if n := slices.IndexFunc(entries, pointsToIt); n >= 0 {
			return o.moveEntry(i, entries, n, fmt.Sprintf(".init_array.%d", priority))
		}
	}
	return nil
}

// moveEntry takes relocation n out of a table of them, with the word that it fills.
func (o *Object) moveEntry(table int, entries []elf.Rela64, n int, name string) error {
	moved := entries[n]
	entries = slices.Delete(entries, n, n+1)
	for i := range entries {
		if entries[i].Off > moved.Off {
			entries[i].Off -= pointerSize
		}
	}
	rest, err := binary.Append(nil, order, entries)
	if err != nil {
		return err
	}
	o.place(table, rest)
	o.sections[o.sections[table].Info].Size -= pointerSize // its words are all zero

	moved.Off = 0
	alone, err := binary.Append(nil, order, moved)
	array := o.Add(Section{name, elf.SHT_INIT_ARRAY, elf.SHF_ALLOC | elf.SHF_WRITE, make([]byte, pointerSize)})
	relocations := o.Add(Section{".rela" + name, elf.SHT_RELA, elf.SHF_INFO_LINK, alone})
	s := &o.sections[relocations]
	s.Link, s.Info, s.Entsize = o.sections[table].Link, uint32(array), uint64(len(alone))
	return err
}
