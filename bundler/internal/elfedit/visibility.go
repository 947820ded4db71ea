package elfedit

import (
	"debug/elf"
	"slices"
)

// Hide gives hidden visibility to the symbols that match.
func (o *Object) Hide(matches func(elf.Symbol) bool) error {
	const otherAt, visibilityBits = 5, 3 // st_other
	symbols, err := o.file.Symbols()
	if err != nil {
		return err
	}
	table := slices.Index(o.file.Sections, o.file.SectionByType(elf.SHT_SYMTAB))
	data, err := o.file.Sections[table].Data()
	if err != nil {
		return err
	}
	for i, s := range symbols {
		if matches(s) {
			data[(i+1)*elf.Sym64Size+otherAt] = s.Other&^visibilityBits | byte(elf.STV_HIDDEN)
		}
	}
	o.place(table, data)
	return nil
}
