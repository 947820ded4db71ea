// Package bitcode reads the symbols of an LLVM module, and adds a block of
// goffload's own to a bitcode file. LLVM passes over a block that it does not know.
package bitcode

import (
	"fmt"
	"slices"
)

// Magic begins a bitcode file.
const Magic = "BC\xC0\xDE"

const (
	outerWidth = 2

	moduleBlock = 8
	namesBlock  = 23
	// ownBlock holds one record: its version, and a blob.
	ownBlock   = 0x676f
	ownVersion = 1
)

// find returns the first block of a file with that number.
func find(file []byte, id uint64) (b block, ok bool, err error) {
	r := &reader{data: file}
	if string(r.aligned(uint64(len(Magic)))) != Magic {
		return b, false, errDamaged
	}
	for r.left() >= 64 && r.fixed(outerWidth) == enterBlock { // else the rest is padding
		if b = r.block(); r.failed {
			return b, false, errDamaged
		}
		if b.id == id {
			return b, true, nil
		}
	}
	return b, false, nil
}

// blobIn returns the record in a block that has only one.
func blobIn(file []byte, id uint64) (only record, err error) {
	b, ok, err := find(file, id)
	if ok {
		err = b.records(func(r record) { only = r })
	}
	return only, err
}

// A Symbol is a function or a variable that other modules can see.
type Symbol struct {
	Name          string
	Defined, Weak bool
}

// The linkages that are not weak, as bitcode numbers them.
const (
	external            = 0
	appending           = 2
	internal            = 3
	private             = 9
	availableExternally = 12
)

// Symbols returns those of the file's module.
func Symbols(file []byte) (symbols []Symbol, err error) {
	// These records begin alike, but for the field that tells a definition.
	const variableRecord, functionRecord, aliasRecord = 7, 8, 14
	const code, offset, size, body, linkage = 0, 1, 2, 5, 6

	names, err := blobIn(file, namesBlock)
	module, ok, _ := find(file, moduleBlock) // it comes before the names
	if err != nil || !ok {
		return nil, errDamaged
	}
	sound := true
	err = module.records(func(r record) {
		f := r.fields
		if len(f) <= linkage || !slices.Contains([]uint64{variableRecord, functionRecord, aliasRecord}, f[code]) ||
			slices.Contains([]uint64{appending, internal, private}, f[linkage]) {
			return
		}
		if n := uint64(len(names.blob)); f[offset] > n || f[size] > n-f[offset] {
			sound = false
			return
		}
		defined := f[code] == aliasRecord || (f[body] != 0) == (f[code] == variableRecord)
		symbols = append(symbols, Symbol{
			Name:    string(names.blob[f[offset]:][:f[size]]),
			Defined: defined && f[linkage] != availableExternally,
			Weak:    f[linkage] != external && f[linkage] != availableExternally,
		})
	})
	if !sound {
		return nil, errDamaged
	}
	return symbols, err
}

// Embed returns the file with data in a block of its own.
func Embed(file, data []byte) []byte {
	const width = 3
	var body, out writer
	body.fixed(defineAbbreviation, width)
	body.variable(2, 5) // operands: a literal, then a blob
	body.fixed(1, 1)
	body.variable(ownVersion, 8)
	body.fixed(blob<<1, 4)
	body.fixed(firstAbbreviation, width)
	body.variable(uint64(len(data)), 6)
	body.aligned(data)
	body.fixed(endBlock, width)
	body.aligned(nil)

	out.aligned(file)
	out.fixed(enterBlock, outerWidth)
	out.variable(ownBlock, 8)
	out.variable(width, 4)
	out.aligned(nil)
	out.fixed(uint64(len(body.data)/4), 32)
	out.aligned(body.data)
	return out.data
}

// Embedded returns what Embed added to a file, or nil.
func Embedded(file []byte) ([]byte, error) {
	r, err := blobIn(file, ownBlock)
	if err == nil && len(r.fields) > 0 && r.fields[0] != ownVersion {
		return nil, fmt.Errorf("bitcode object of version %d, where this goffload reads version %d; use a newer goffload, or rebuild it",
			r.fields[0], ownVersion)
	}
	return r.blob, err
}
