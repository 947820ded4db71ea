package bundler

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goffload/bundler/internal/bitcode"
	"goffload/bundler/internal/elffile"
)

// A Symbol is a function or a variable that a linker sees.
type Symbol struct {
	Name          string
	Defined, Weak bool
}

// Needed reports whether something else has to define the symbol.
func (s Symbol) Needed() bool { return !s.Defined && !s.Weak }

// Symbols returns those of the object, or its dynamic ones if it is linked.
func (o Object) Symbols() (symbols []Symbol, err error) {
	if o.bitcode != nil {
		found, err := bitcode.Symbols(o.bitcode)
		for _, s := range found {
			symbols = append(symbols, Symbol(s))
		}
		return symbols, err
	}
	kind := elf.SHT_SYMTAB
	if o.Linked() {
		kind = elf.SHT_DYNSYM
	}
	table, err := elffile.Symbols(o.file, kind)
	if errors.Is(err, elf.ErrNoSymbols) {
		return nil, nil
	}
	for _, s := range table {
		if binding := elf.ST_BIND(s.Info); binding != elf.STB_LOCAL {
			symbols = append(symbols, Symbol{s.Name, s.Section != elf.SHN_UNDEF, binding != elf.STB_GLOBAL || s.Section == elf.SHN_COMMON})
		}
	}
	return symbols, err
}

// Needs reports whether the object needs a symbol that begins with one of the prefixes.
// It is quick where the answer is no. A damaged object needs nothing.
func (o Object) Needs(prefixes []string) bool {
	names := o.bitcode
	if names == nil {
		names, _ = o.Contents(".strtab")
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		if !bytes.Contains(names, []byte(prefix)) {
			return false
		}
		symbols, _ := o.Symbols()
		return slices.ContainsFunc(symbols, func(s Symbol) bool { return s.Needed() && strings.HasPrefix(s.Name, prefix) })
	})
}

// CodeSymbols returns those of device code that is bitcode or an ELF object.
func CodeSymbols(code []byte) ([]Symbol, error) {
	if bytes.HasPrefix(code, []byte(bitcode.Magic)) {
		return Object{bitcode: code}.Symbols()
	}
	f, err := openImage(code)
	if err != nil {
		return nil, fmt.Errorf("damaged device code: %w", err)
	}
	return Object{file: f}.Symbols()
}
