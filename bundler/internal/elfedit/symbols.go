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

// Rename passes the name of each symbol and section through a function.
func (o *Object) Rename(rename func(string) string) error {
	if table := o.symbolTable(); table < 0 || int(o.sections[table].Link) != o.nameTable {
		return errors.New("its symbols and sections do not share their names, as they do from clang's assembler")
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
