package elfedit

import (
	"debug/elf"
	"errors"
	"slices"

	"goffload/bundler/internal/elffile"
)

// editSymbols lets edit change the bytes of each entry in the symbol table.
func (o *Object) editSymbols(edit func(s elf.Symbol, entry []byte)) error {
	symbols, err := elffile.Symbols(o.file, elf.SHT_SYMTAB)
	if err != nil {
		return err
	}
	table := o.sections[o.symbolTable()]
	for i, s := range symbols { // Symbols leaves out the null symbol
		edit(s, o.data[table.Off+uint64(i+1)*elf.Sym64Size:])
	}
	return nil
}

func (o *Object) symbolTable() int {
	return slices.Index(o.file.Sections, o.file.SectionByType(elf.SHT_SYMTAB))
}

// Hide gives hidden visibility to the symbols that match.
func (o *Object) Hide(matches func(elf.Symbol) bool) error {
	const otherAt, visibilityBits = 5, 3 // st_other
	return o.editSymbols(func(s elf.Symbol, entry []byte) {
		if matches(s) {
			entry[otherAt] = s.Other&^visibilityBits | byte(elf.STV_HIDDEN)
		}
	})
}

var errForeignNames = errors.New("its symbols and sections do not share their names, as they do from clang's assembler")

// Rename passes the name of each symbol and section through a function.
func (o *Object) Rename(rename func(string) string) error {
	if table := o.symbolTable(); table < 0 || int(o.sections[table].Link) != o.nameTable {
		return errForeignNames
	}
	for i, s := range o.file.Sections {
		if name := rename(s.Name); name != s.Name {
			o.sections[i].Name = o.addName(name)
		}
	}
	return o.editSymbols(func(s elf.Symbol, entry []byte) {
		if name := rename(s.Name); name != s.Name {
			order.PutUint32(entry, o.addName(name))
		}
	})
}

// Unshare adds the suffix to the names of the weak functions that match, and so to their groups.
// Each keeps its old name too, for other objects. Nothing else can be edited afterwards.
func (o *Object) Unshare(suffix string, matches func(elf.Symbol) bool) error {
	table := o.symbolTable()
	if table < 0 || int(o.sections[table].Link) != o.nameTable {
		return errForeignNames
	}
	extended := o.extendedIndices()
	var added, addedIndices []byte
	number := uint64(0)
	err := o.editSymbols(func(s elf.Symbol, entry []byte) {
		number++
		if elf.ST_BIND(s.Info) != elf.STB_WEAK || elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Section == elf.SHN_UNDEF || !matches(s) {
			return
		}
		added = append(added, entry[:elf.Sym64Size]...)
		if extended >= 0 {
			addedIndices = append(addedIndices, o.contents(extended)[4*number:][:4]...)
		}
		order.PutUint32(entry, o.addName(s.Name+suffix))
	})
	if err != nil || added == nil {
		return err
	}
	o.appendSymbols(added, addedIndices)
	return nil
}

// appendSymbols takes their entries, and their words in the table of extended indices, which few objects have.
func (o *Object) appendSymbols(entries, indices []byte) {
	table := o.symbolTable()
	o.place(table, slices.Concat(o.contents(table), entries))
	if extended := o.extendedIndices(); extended >= 0 {
		o.place(extended, slices.Concat(o.contents(extended), indices))
	}
}

// contents is empty for a section that a damaged object has among the tables which Parse drops.
func (o *Object) contents(section int) []byte {
	s, size := o.sections[section], uint64(len(o.data))
	if s.Off > size || s.Size > size-s.Off {
		return nil
	}
	return o.data[s.Off:][:s.Size]
}
