// Package ar lists the members of a static archive, in the forms that GNU ar
// and llvm-ar write: with a table of long names, with BSD names, and thin.
package ar

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	magic      = "!<arch>\n"
	thinMagic  = "!<thin>\n"
	headerSize = 60
	maxName    = 4096
)

// MagicSize is the number of bytes that Is needs.
const MagicSize = len(magic)

// A Member is a file in an archive.
type Member struct {
	Name string
	// Data is nil in a thin archive, where Name is the path of the file,
	// relative to the archive's folder.
	Data *io.SectionReader
}

// Is reports whether a file that begins with prefix is an archive.
func Is(prefix []byte) bool {
	return bytes.HasPrefix(prefix, []byte(magic)) || bytes.HasPrefix(prefix, []byte(thinMagic))
}

// Members returns the files in the archive, in order.
func Members(r *io.SectionReader) ([]Member, error) {
	var header [headerSize]byte
	if _, err := r.ReadAt(header[:MagicSize], 0); err != nil || !Is(header[:]) {
		return nil, errors.New("not an archive")
	}
	thin := string(header[:MagicSize]) == thinMagic

	var members []Member
	var longNames []byte
	for at := int64(MagicSize); at < r.Size(); at += at & 1 {
		damaged := func() error { return fmt.Errorf("damaged archive: bad member at byte %d", at) }
		if _, err := r.ReadAt(header[:], at); err != nil || string(header[58:]) != "`\n" {
			return nil, damaged()
		}
		name := strings.TrimRight(string(header[:16]), " ")
		size, err := strconv.ParseInt(strings.TrimRight(string(header[48:58]), " "), 10, 64)
		isTable := name == "/" || name == "//" || name == "/SYM64/"
		if thin && !isTable {
			size = 0
		}
		if err != nil || size < 0 || size > r.Size()-at-headerSize {
			return nil, damaged()
		}
		data := io.NewSectionReader(r, at+headerSize, size)
		switch {
		case name == "//":
			if longNames, err = io.ReadAll(data); err != nil {
				return nil, err
			}
		case !isTable:
			m, ok := member(name, data, longNames)
			if !ok {
				return nil, damaged()
			}
			if thin {
				m.Data = nil
			}
			members = append(members, m)
		}
		at += headerSize + size
	}
	return members, nil
}

// member resolves the name field of a header.
func member(field string, data *io.SectionReader, longNames []byte) (Member, bool) {
	if digits, ok := strings.CutPrefix(field, "#1/"); ok {
		n, err := strconv.ParseUint(digits, 10, 32)
		if err != nil || n > maxName {
			return Member{}, false
		}
		name := make([]byte, n)
		_, err = io.ReadFull(data, name)
		rest := io.NewSectionReader(data, int64(n), data.Size()-int64(n))
		return Member{string(bytes.TrimRight(name, "\x00")), rest}, err == nil
	}
	if digits, ok := strings.CutPrefix(field, "/"); ok {
		at, err := strconv.Atoi(strings.TrimRight(digits, " /"))
		if err != nil || at < 0 || at >= len(longNames) {
			return Member{}, false
		}
		name, _, found := bytes.Cut(longNames[at:min(len(longNames), at+maxName)], []byte("/\n"))
		return Member{string(name), data}, found
	}
	return Member{strings.TrimSuffix(field, "/"), data}, true
}
