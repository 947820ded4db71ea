package bundler

import (
	"debug/elf"
	"fmt"
	"slices"

	"goffload/bundler/internal/elfedit"
)

// References has the global symbols that a section of an object defines, and what its relocations name.
type References struct {
	Defines, Symbols []string
	Sections         []int // those of local symbols
}

// SectionReferences returns them by the number of the section. Those that are not loaded have none.
func SectionReferences(object []byte) ([]References, error) {
	o, err := elfedit.Parse(object)
	if err != nil {
		return nil, fmt.Errorf("reading device code: %w", err)
	}
	all := make([]References, o.SectionCount())
	symbols, err := o.Symbols()
	if err != nil {
		return nil, fmt.Errorf("reading device code: %w", err)
	}
	isLocal := func(s elfedit.Symbol) bool { return elf.ST_BIND(s.Info) == elf.STB_LOCAL }
	for _, s := range symbols {
		if s.In != 0 && !isLocal(s) {
			all[s.In].Defines = append(all[s.In].Defines, s.Name)
		}
	}
	for section, number := range o.Relocations() {
		switch r := &all[section]; {
		case *number == 0 || int(*number) > len(symbols):
		case isLocal(symbols[*number-1]):
			r.Sections = append(r.Sections, symbols[*number-1].In)
		default:
			r.Symbols = append(r.Symbols, symbols[*number-1].Name)
		}
	}
	return all, nil
}

// Redirect has each of some sections refer to another undefined symbol in place of one.
func Redirect(object []byte, symbol string, others map[int]string) ([]byte, error) {
	o, err := elfedit.Parse(object)
	if err != nil {
		return nil, fmt.Errorf("editing device code: %w", err)
	}
	symbols, err := o.Symbols()
	if err != nil {
		return nil, fmt.Errorf("editing device code: %w", err)
	}
	old := 1 + slices.IndexFunc(symbols, func(s elfedit.Symbol) bool { return s.Name == symbol })
	var added []string
	for section, number := range o.Relocations() {
		other, isRedirected := others[section]
		if !isRedirected || int(*number) != old {
			continue
		}
		if !slices.Contains(added, other) {
			added = append(added, other)
		}
		*number = uint32(1 + len(symbols) + slices.Index(added, other))
	}
	o.AddUndefined(added)
	return o.Bytes()
}
