package omp

import "C"

import (
	"fmt"
	"runtime/cgo"

	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// A mapType holds the bits that clang gives an item of a map clause.
type mapType uint64

const (
	mapTo               mapType = 0x1
	mapFrom             mapType = 0x2
	mapAlways           mapType = 0x4
	mapDelete           mapType = 0x8
	mapPointerAndObject mapType = 0x10 // base is the address of a pointer to the item
	mapArgument         mapType = 0x20
	mapReturn           mapType = 0x40 // use_device_ptr
	mapPrivate          mapType = 0x80
	mapLiteral          mapType = 0x100
	mapImplicit         mapType = 0x200
	mapClose            mapType = 0x400
	mapPresent          mapType = 0x1000
	mapHold             mapType = 0x2000
	mapAttach           mapType = 0x4000 // like mapPointerAndObject, but maps neither
	mapStrided          mapType = 1 << 44

	memberShift = 48 // above it is 1 + the index of the enclosing item
)

func (t mapType) has(bits mapType) bool { return t&bits != 0 }

// An item is a piece of the host's memory that a construct names.
type item struct {
	base, begin uintptr
	size        uint64
	mapType
	name uintptr
}

const pointerSize = 8

func (it item) bytes() ranges.Range { return ranges.Of(it.begin, it.size) }

// maps reports whether the item takes part in the data environment.
func (it item) maps() bool { return !it.has(mapLiteral | mapPrivate | mapAttach) }

// origin returns the host address that the device's counterpart of base stands for.
func (it item) origin() uintptr {
	if it.has(mapPointerAndObject | mapAttach) {
		return *libc.At[uintptr](it.base)
	}
	return it.base
}

func (it item) String() string {
	if name := describe(it.name)[0]; name != "" {
		return fmt.Sprintf("%s (%d bytes)", name, it.size)
	}
	return fmt.Sprintf("%d bytes at %#x", it.size, it.begin)
}

func (it item) namesHint() string {
	if describe(it.name)[0] == "" {
		return " (compile with -gline-tables-only to see names and lines)"
	}
	return ""
}

// clauses are the parallel arrays in which clang passes a construct's items.
type clauses struct {
	count                                       uint32
	bases, begins, sizes, types, names, mappers uintptr
}

// word reads one of the arrays, which may be absent.
func (c clauses) word(array uintptr, i int) uintptr {
	if array == 0 {
		return 0
	}
	return libc.Slice[uintptr](array, int(c.count))[i]
}

func (c clauses) items() []item {
	items := make([]item, c.count)
	for i := range items {
		items[i] = item{c.word(c.bases, i), c.word(c.begins, i), uint64(c.word(c.sizes, i)), mapType(c.word(c.types, i)), c.word(c.names, i)}
	}
	return items
}

// expand replaces each item that has a mapper by its parts.
func (c clauses) expand(items []item) []item {
	if c.mappers == 0 {
		return items
	}
	var all []item
	for i, it := range items {
		if mapper := c.word(c.mappers, i); mapper != 0 && it.maps() {
			all = append(all, runMapper(mapper, it)...)
		} else {
			all = append(all, it)
		}
	}
	return all
}

// runMapper has the code of a declare mapper list the parts of an item.
func runMapper(mapper uintptr, it item) []item {
	var parts []item
	handle := cgo.NewHandle(&parts)
	defer handle.Delete()
	libc.Call(mapper, uintptr(handle), it.base, it.begin, uintptr(it.size), uintptr(it.mapType), it.name)
	return parts
}

func mapperParts(handle uintptr) *[]item { return cgo.Handle(handle).Value().(*[]item) }

//export __tgt_mapper_num_components
func __tgt_mapper_num_components(handle uintptr) int64 { return int64(len(*mapperParts(handle))) }

//export __tgt_push_mapper_component
func __tgt_push_mapper_component(handle, base, begin uintptr, size, bits uint64, name uintptr) {
	parts := mapperParts(handle)
	*parts = append(*parts, item{base, begin, size, mapType(bits), name})
}
