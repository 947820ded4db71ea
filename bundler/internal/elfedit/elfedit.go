// Package elfedit sets the contents of sections in a relocatable ELF object.
// It only appends, so symbols and relocations keep their meaning.
package elfedit

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"

	"goffload/bundler/internal/elffile"
)

// A Section is a section's name, header fields and contents.
type Section struct {
	Name  string
	Type  elf.SectionType
	Flags elf.SectionFlag
	Data  []byte
}

// An Object is a 64-bit little-endian relocatable object being edited.
type Object struct {
	file      *elf.File // as it was
	data      []byte
	header    elf.Header64
	sections  []elf.Section64
	index     map[string]int
	names     []byte
	nameTable int
}

const alignment = 8

var order = binary.LittleEndian

// Parse reads an object.
func Parse(data []byte) (*Object, error) {
	f, err := elffile.OpenBytes(data)
	if err != nil {
		return nil, err
	}
	if f.Type != elf.ET_REL || len(f.Sections) == 0 {
		return nil, errors.New("not a relocatable object")
	}
	o := &Object{file: f, data: slices.Clone(data), sections: make([]elf.Section64, len(f.Sections)), index: map[string]int{}}
	if _, err := binary.Decode(data, order, &o.header); err != nil {
		return nil, err
	}
	if _, err := binary.Decode(data[o.header.Shoff:], order, o.sections); err != nil {
		return nil, err
	}
	o.nameTable = int(o.header.Shstrndx)
	if o.nameTable == int(elf.SHN_XINDEX) {
		o.nameTable = int(o.sections[0].Link)
	}
	if o.names, err = elffile.Data(f.Sections[o.nameTable]); err != nil {
		return nil, err
	}
	for i, s := range f.Sections {
		o.index[s.Name] = i
	}
	o.dropTail(o.header.Shoff, uint64(binary.Size(o.sections)))
	o.dropTail(o.sections[o.nameTable].Off, o.sections[o.nameTable].Size)
	return o, nil
}

// dropTail saves the space of a table that Bytes writes anew, if only padding
// follows it. Clang puts the names and the section headers last.
func (o *Object) dropTail(offset, size uint64) {
	end := offset + size
	if n := uint64(len(o.data)); end > n || n-end >= alignment {
		return
	}
	follows := func(s elf.Section64) bool { return s.Off >= end && s.Size > 0 && s.Type != uint32(elf.SHT_NOBITS) }
	if !slices.ContainsFunc(o.sections, follows) {
		o.data = o.data[:offset]
	}
}

// Replace gives a section new contents, and reports whether it exists.
func (o *Object) Replace(name string, data []byte) bool {
	i, ok := o.index[name]
	if ok {
		o.place(i, data)
	}
	return ok
}

// ReplaceEach gives new contents to the sections that share a name, and reports whether there were as many.
func (o *Object) ReplaceEach(name string, contents [][]byte) bool {
	count := 0
	for i, s := range o.file.Sections {
		if s.Name == name {
			if count++; count <= len(contents) {
				o.place(i, contents[count-1])
			}
		}
	}
	return count == len(contents)
}

// Add appends a section, and returns its index.
func (o *Object) Add(s Section) int {
	o.sections = append(o.sections, elf.Section64{
		Name: o.addName(s.Name), Type: uint32(s.Type), Flags: uint64(s.Flags), Addralign: alignment,
	})
	o.place(len(o.sections)-1, s.Data)
	return len(o.sections) - 1
}

func (o *Object) addName(name string) (offset uint32) {
	offset, o.names = uint32(len(o.names)), append(append(o.names, name...), 0)
	return offset
}

func (o *Object) place(i int, data []byte) {
	o.sections[i].Off, o.sections[i].Size = o.align(), uint64(len(data))
	o.data = append(o.data, data...)
}

func (o *Object) align() (offset uint64) {
	o.data = append(o.data, make([]byte, -len(o.data)&(alignment-1))...)
	return uint64(len(o.data))
}

// Bytes finishes the object and returns it.
func (o *Object) Bytes() ([]byte, error) {
	o.place(o.nameTable, o.names)
	o.header.Shoff = o.align()
	o.header.Shnum, o.sections[0].Size = uint16(len(o.sections)), 0
	if len(o.sections) >= int(elf.SHN_LORESERVE) {
		o.header.Shnum, o.sections[0].Size = 0, uint64(len(o.sections))
	}
	if _, err := binary.Encode(o.data, order, o.header); err != nil {
		return nil, err
	}
	return binary.Append(o.data, order, o.sections)
}
