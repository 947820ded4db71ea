package elfedit

import (
	"debug/elf"
	"iter"
	"slices"

	"goffload/bundler/internal/elffile"
)

// A Symbol has the number of its section, or 0 if it lies in none.
type Symbol struct {
	elf.Symbol
	In int
}

// SectionCount includes the null section.
func (o *Object) SectionCount() int { return len(o.sections) }

// Symbols leaves out the null symbol.
func (o *Object) Symbols() ([]Symbol, error) {
	plain, err := elffile.Symbols(o.file, elf.SHT_SYMTAB)
	var indices []byte
	if extended := o.extendedIndices(); extended >= 0 {
		indices = o.contents(extended)
	}
	symbols := make([]Symbol, len(plain))
	for i, s := range plain {
		in := int(s.Section)
		if s.Section == elf.SHN_XINDEX && 4*(i+2) <= len(indices) {
			in = int(order.Uint32(indices[4*(i+1):]))
		} else if s.Section >= elf.SHN_LORESERVE {
			in = 0
		}
		if in >= len(o.sections) {
			in = 0
		}
		symbols[i] = Symbol{s, in}
	}
	return symbols, err
}

// Relocations yields those of the sections that are loaded, each as its section and the number of its symbol, which may be changed.
func (o *Object) Relocations() iter.Seq2[int, *uint32] {
	const symbolAt = 12 // the upper half of r_info
	return func(yield func(int, *uint32) bool) {
		for i, s := range o.sections {
			if s.Type != uint32(elf.SHT_RELA) || i == 0 || int(s.Info) >= len(o.sections) || o.sections[s.Info].Flags&uint64(elf.SHF_ALLOC) == 0 {
				continue
			}
			number := new(uint32)
			for entries := o.contents(i); len(entries) >= relocationSize; entries = entries[relocationSize:] {
				*number = order.Uint32(entries[symbolAt:])
				if !yield(int(s.Info), number) {
					return
				}
				order.PutUint32(entries[symbolAt:], *number)
			}
		}
	}
}

// AddUndefined appends global symbols to the table. Symbols has to have succeeded, and nothing else can be edited afterwards.
func (o *Object) AddUndefined(names []string) {
	const infoAt = 4 // st_info
	strings := int(o.sections[o.symbolTable()].Link)
	text := o.names
	if strings != o.nameTable {
		text = slices.Clone(o.contents(strings))
	}
	var entries []byte
	for _, name := range names {
		entry := make([]byte, elf.Sym64Size)
		order.PutUint32(entry, uint32(len(text)))
		entry[infoAt] = elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE)
		entries, text = append(entries, entry...), append(append(text, name...), 0)
	}
	o.appendSymbols(entries, make([]byte, 4*len(names)))
	if strings == o.nameTable {
		o.names = text
	} else {
		o.place(strings, text)
	}
}

func (o *Object) extendedIndices() int {
	return slices.Index(o.file.Sections, o.file.SectionByType(elf.SHT_SYMTAB_SHNDX))
}
