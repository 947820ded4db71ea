// Package fatbin reads and writes NVIDIA's fatbinary, the format in which a
// CUDA object carries its PTX and cubins.
package fatbin

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// A Kind says what an entry holds.
type Kind uint16

// The kinds of entry.
const (
	PTX   Kind = 1
	Cubin Kind = 2
	// Goffload is goffload's own entry, described in package cpuimage.
	// cuobjdump passes over it if its SM is one that cuobjdump knows.
	Goffload Kind = 0x4000
)

// An Entry is one image of a fatbinary.
type Entry struct {
	Kind         Kind
	SM           int    // 90 for sm_90a
	Suffix       string // "a" for sm_90a
	Major, Minor int    // the version of the PTX ISA or of the cubin's format
	JITOptions   string // for ptxas, when the driver compiles this PTX
	Compat       []byte // a cubin's .nv.compat section, repeated in the header from sm_100 on
	Data         []byte // when read, with padding unless it is compressed
	Compression  Compression
	ExpandedSize uint64 // of compressed data
}

// A Compression is one that nvcc applies. Its value is its flag in the entry's header.
type Compression uint64

// The compressions.
const (
	Uncompressed Compression = 0
	LZ4          Compression = 0x2000 // one block, without a frame
	Zstd         Compression = 0x8000
)

// Arch returns the name of the entry's architecture.
func (e Entry) Arch() string { return fmt.Sprintf("sm_%d%s", e.SM, e.Suffix) }

// Magic begins a fatbinary, and WrapperMagic the structure through which an object registers one.
const Magic, WrapperMagic = "\x50\xED\x55\xBA", "\xB1\x43\x62\x46"

// HeaderSize is the number of bytes that Size needs.
const HeaderSize = 16

const (
	magic           = 0xBA55ED50
	entryHeaderSize = 64
	optionsSize     = 8 // an offset and a size; any JITOptions, a NUL and any Compat follow
	alignment       = 8

	flagsLinux64 = 0x11
	flagCompat   = 0x1000000
)

var suffixFlags = map[string]uint64{"a": 0x100000, "f": 0x200000}

type header struct {
	Magic      uint32
	Version    uint16
	HeaderSize uint16
	Size       uint64
}

type entryHeader struct {
	Kind         Kind
	Version      uint16
	HeaderSize   uint32
	Size         uint64
	Compressed   uint32 // Size, less the padding
	Options      uint32
	Minor, Major uint16
	SM           uint32
	_            [2]uint32
	Flags        uint64
	_            uint64
	Expanded     uint64
}

var order = binary.LittleEndian

// Encode returns a fatbinary that holds the entries. It compresses none itself.
func Encode(entries []Entry) []byte {
	out := make([]byte, HeaderSize)
	for _, e := range entries {
		out = appendEntry(out, e)
	}
	put(out, header{magic, 1, HeaderSize, uint64(len(out) - HeaderSize)})
	return out
}

func appendEntry(out []byte, e Entry) []byte {
	h := entryHeader{
		Kind: e.Kind, Version: 0x0101,
		Major: uint16(e.Major), Minor: uint16(e.Minor), SM: uint32(e.SM),
		Flags: flagsLinux64 | suffixFlags[e.Suffix] | uint64(e.Compression),
	}
	if e.Compression != Uncompressed {
		h.Compressed, h.Expanded = uint32(len(e.Data)), e.ExpandedSize
	}
	start := len(out)
	out = append(out, make([]byte, entryHeaderSize)...)
	if len(e.Compat) > 0 {
		h.Flags |= flagCompat
	}
	// cuobjdump rejects a PTX entry without options, even if they are empty.
	if e.Kind == PTX || len(e.Compat) > 0 {
		h.Options = entryHeaderSize
		out = order.AppendUint32(out, entryHeaderSize+optionsSize)
		out = order.AppendUint32(out, uint32(len(e.JITOptions)+len(e.Compat))) // no entry has both
		out = append(out, e.JITOptions...)
		out = pad(append(append(out, 0), e.Compat...))
	}
	h.HeaderSize = uint32(len(out) - start)

	out = append(out, e.Data...)
	if e.Kind == PTX && e.Compression == Uncompressed {
		out = append(out, 0)
	}
	out = pad(out)
	h.Size = uint64(len(out)-start) - uint64(h.HeaderSize)
	put(out[start:], h)
	return out
}

func pad(b []byte) []byte { return append(b, make([]byte, -len(b)&(alignment-1))...) }

func put(b []byte, fixedSize any) {
	if _, err := binary.Encode(b, order, fixedSize); err != nil {
		panic(err) // the caller made room
	}
}

// Size returns the length of the fatbinary that begins with data.
func Size(data []byte) (int, error) {
	var h header
	if _, err := binary.Decode(data, order, &h); err != nil || h.Magic != magic {
		return 0, errors.New("not a fatbinary")
	}
	if h.Version != 1 || h.HeaderSize != HeaderSize || h.Size > 1<<40 {
		return 0, fmt.Errorf("unsupported fatbinary: version %d, header of %d bytes, %d bytes of entries",
			h.Version, h.HeaderSize, h.Size)
	}
	return HeaderSize + int(h.Size), nil
}

// Decode reads the fatbinary at the start of data and returns what follows it.
// The entries point into data.
func Decode(data []byte) (entries []Entry, rest []byte, err error) {
	size, err := Size(data)
	if err != nil {
		return nil, nil, err
	}
	if size > len(data) {
		return nil, nil, fmt.Errorf("truncated fatbinary: %d of %d bytes", len(data), size)
	}
	for at := HeaderSize; at < size; {
		e, n, ok := decodeEntry(data[at:size])
		if !ok {
			return nil, nil, fmt.Errorf("damaged fatbinary: the entry at byte %d does not fit", at)
		}
		entries = append(entries, e)
		at += n
	}
	return entries, data[size:], nil
}

func decodeEntry(data []byte) (e Entry, size int, ok bool) {
	var h entryHeader
	if _, err := binary.Decode(data, order, &h); err != nil {
		return e, 0, false
	}
	start := int(h.HeaderSize)
	if start < entryHeaderSize || start > len(data) || h.Size > uint64(len(data)-start) {
		return e, 0, false
	}
	size = start + int(h.Size)
	e = Entry{
		Kind: h.Kind, SM: int(h.SM), Major: int(h.Major), Minor: int(h.Minor),
		Compression: Compression(h.Flags) & (LZ4 | Zstd), Data: data[start:size],
	}
	if e.Compression != Uncompressed {
		e.Data, e.ExpandedSize = e.Data[:min(uint64(h.Compressed), h.Size)], h.Expanded
	}
	for suffix, flag := range suffixFlags {
		if h.Flags&flag != 0 {
			e.Suffix = max(e.Suffix, suffix)
		}
	}
	if h.Flags&flagCompat != 0 {
		if int(h.Options)+optionsSize > start {
			return e, 0, false
		}
		at, n := int(order.Uint32(data[h.Options:]))+1, int(order.Uint32(data[h.Options+4:]))
		if at+n > start {
			return e, 0, false
		}
		e.Compat = data[at : at+n]
	} else if e.Kind == PTX && h.Options != 0 && int(h.Options)+optionsSize <= start {
		at, n := int(order.Uint32(data[h.Options:])), int(order.Uint32(data[h.Options+4:]))
		if at+n <= start {
			e.JITOptions = string(data[at : at+n])
		}
	}
	return e, size, true
}

// Without returns the fatbinary less its entries of one kind. The others are
// kept byte for byte, with any field that this package does not know.
func Without(data []byte, kind Kind) ([]byte, error) {
	_, rest, err := Decode(data)
	if err != nil {
		return nil, err
	}
	out := make([]byte, HeaderSize)
	for body := data[HeaderSize : len(data)-len(rest)]; len(body) > 0; {
		e, n, _ := decodeEntry(body)
		if e.Kind != kind {
			out = append(out, body[:n]...)
		}
		body = body[n:]
	}
	put(out, header{magic, 1, HeaderSize, uint64(len(out) - HeaderSize)})
	return out, nil
}
