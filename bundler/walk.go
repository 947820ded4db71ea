package bundler

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"goffload/bundler/internal/ar"
	"goffload/bundler/internal/bitcode"
	"goffload/bundler/internal/elffile"
	"goffload/bundler/offload"
)

// ErrNotBinary is what Walk returns for a file that cannot hold device code,
// such as a linker script.
var ErrNotBinary = errors.New("not an object, archive, library or executable")

// An Object is an ELF file or bitcode, alone or in an archive. It is valid during the
// visit that it is passed to.
type Object struct {
	Member string // its name in the archive, if any
	file   *elf.File
	// bitcode is the object, if it is a module. file is then what that carries, or empty.
	bitcode []byte
}

// Walk visits the object at path, or each one in the archive at path.
func Walk(path string, visit func(Object) error) error {
	err := withFile(path, func(r *io.SectionReader) error {
		if !ar.Is(prefix(r)) {
			return visitObject(r, "", visit)
		}
		members, err := ar.Members(r)
		if err != nil {
			return err
		}
		for _, m := range members {
			if err := visitMember(path, m, visit); err != nil && !errors.Is(err, ErrNotBinary) {
				return fmt.Errorf("%s: %w", m.Name, err)
			}
		}
		return nil
	})
	var named *os.PathError
	if err == nil || errors.As(err, &named) && named.Path == path {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func visitMember(archive string, m ar.Member, visit func(Object) error) error {
	if m.Data != nil {
		return visitObject(m.Data, m.Name, visit)
	}
	path := m.Name
	if !filepath.IsAbs(path) {
		// Not Join: a ".." must be resolved by the file system, through links.
		path = filepath.Dir(archive) + "/" + path
	}
	return withFile(path, func(r *io.SectionReader) error { return visitObject(r, m.Name, visit) })
}

func withFile(path string, use func(*io.SectionReader) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() { // opening a pipe could block
		return ErrNotBinary
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(io.NewSectionReader(f, 0, info.Size())), f.Close())
}

func prefix(r io.ReaderAt) []byte {
	b := make([]byte, ar.MagicSize)
	n, _ := r.ReadAt(b, 0) // a short file matches no magic
	return b[:n]
}

func visitObject(r *io.SectionReader, member string, visit func(Object) error) (err error) {
	o := Object{Member: member}
	switch magic := prefix(r); {
	case bytes.HasPrefix(magic, []byte(bitcode.Magic)):
		if o.bitcode, err = io.ReadAll(io.NewSectionReader(r, 0, math.MaxInt64)); err != nil {
			return err
		}
		carried, err := bitcode.Embedded(o.bitcode)
		if err != nil {
			return err
		}
		if r = io.NewSectionReader(bytes.NewReader(carried), 0, int64(len(carried))); carried == nil {
			o.file = &elf.File{FileHeader: elf.FileHeader{Type: elf.ET_REL}}
			return visit(o)
		}
	case !bytes.HasPrefix(magic, []byte(elf.ELFMAG)):
		return ErrNotBinary
	}
	if o.file, err = elffile.Open(r); errors.Is(err, elffile.ErrForeign) {
		return ErrNotBinary
	} else if err != nil {
		return fmt.Errorf("damaged or truncated ELF file: %w", err)
	}
	return visit(o)
}

// Name returns what a linker would call the object, which is at path or in it.
func (o Object) Name(path string) string {
	if o.Member == "" {
		return path
	}
	return path + "(" + o.Member + ")"
}

// Has reports whether the object has a section of that name.
func (o Object) Has(section string) bool { return o.file.Section(section) != nil }

// Linked reports whether the object is an executable or a shared library.
func (o Object) Linked() bool { return o.file.Type != elf.ET_REL }

// Units returns a mark for each CUDA or OpenMP source that went into the object.
func (o Object) Units() ([]Unit, error) {
	data, err := o.Contents(UnitSection)
	if err != nil {
		return nil, err
	}
	return decodeUnits(data)
}

// Containers returns the offload containers in the sections of that name.
func (o Object) Containers(section string) ([]offload.Container, error) {
	return decodeAll(o, section, offload.Decode)
}

// decodeAll reads the records that a linker laid end to end, with padding.
func decodeAll[T any](o Object, section string, decode func([]byte) (T, []byte, error)) ([]T, error) {
	data, err := o.Contents(section)
	if err != nil {
		return nil, err
	}
	var all []T
	for {
		if data = bytes.TrimLeft(data, "\x00"); len(data) == 0 {
			return all, nil
		}
		var record T
		if record, data, err = decode(data); err != nil {
			return nil, fmt.Errorf("section %s: %w", section, err)
		}
		all = append(all, record)
	}
}

// Contents returns the sections of that name, joined.
func (o Object) Contents(section string) ([]byte, error) {
	var all []byte
	for _, s := range o.file.Sections {
		if s.Name != section || s.Type == elf.SHT_NOBITS {
			continue
		}
		data, err := elffile.Data(s)
		if err != nil {
			return nil, fmt.Errorf("section %s: %w", section, err)
		}
		all = append(all, data...)
	}
	return all, nil
}
