// Package offload reads and writes LLVM's offload container: one device image
// with a map of strings that describes it.
package offload

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// An ImageKind is the format of a container's image.
type ImageKind uint16

// The image kinds, as LLVM numbers them.
const (
	Untyped ImageKind = iota
	Object
	Bitcode
	Cubin
	Fatbinary
	PTX
)

// A Producer is the offloading model that an image belongs to.
type Producer uint16

// The producers on whose numbers LLVM 19 to 22 agree.
const (
	NoProducer Producer = iota
	OpenMP
	CUDA
)

// The keys that LLVM's tools read.
const (
	KeyTriple = "triple"
	KeyArch   = "arch"
)

// KeyKeepPointers is goffload's own. It lists, with spaces, the regions of a linked image in which a pointer
// to memory that is not mapped keeps its value, as from OpenMP 5.2 on.
const KeyKeepPointers = "goffload.keep-pointers"

// KeyPTX is goffload's own too. It holds what a linked cubin was made from, for the CPU device.
const KeyPTX = "goffload.ptx"

// A Container is a device image and its description.
type Container struct {
	Kind     ImageKind
	Producer Producer
	Strings  map[string]string
	Image    []byte
}

// Alignment is that of a container, of its size and of the image in it.
const Alignment = 8

// maxStrings bounds the work that a damaged container can cause. LLVM writes
// three or four pairs.
const maxStrings = 256

var (
	magic = [4]byte{0x10, 0xFF, 0x10, 0xAD}
	order = binary.LittleEndian
)

type header struct {
	Magic                  [4]byte
	Version                uint32
	Size, Entry, EntrySize uint64
}

type entry struct {
	Kind             ImageKind
	Producer         Producer
	Flags            uint32
	Pairs, PairCount uint64
	Image, ImageSize uint64
}

const (
	headerSize = 32
	entrySize  = 40
	pairSize   = 16
)

// Encode returns the container's bytes and the offset of the image in them.
func (c Container) Encode() (data []byte, imageOffset int) {
	keys := slices.Sorted(maps.Keys(c.Strings))
	const pairs = headerSize + entrySize
	data = make([]byte, pairs+pairSize*len(keys))
	for i, key := range keys {
		for j, text := range []string{key, c.Strings[key]} {
			order.PutUint64(data[pairs+pairSize*i+8*j:], uint64(len(data)))
			data = append(append(data, text...), 0)
		}
	}
	data = pad(data)
	imageOffset = len(data)
	data = pad(append(data, c.Image...))

	_, err := binary.Encode(data, order, struct {
		header
		entry
	}{
		header{magic, 1, uint64(len(data)), headerSize, entrySize},
		entry{c.Kind, c.Producer, 0, pairs, uint64(len(keys)), uint64(imageOffset), uint64(len(c.Image))},
	})
	if err != nil {
		panic(err) // data begins with room for both
	}
	return data, imageOffset
}

func pad(b []byte) []byte { return append(b, make([]byte, -len(b)&(Alignment-1))...) }

// Decode reads the container at the start of data and returns what follows it.
// The image points into data.
func Decode(data []byte) (c Container, rest []byte, err error) {
	var h header
	if _, err := binary.Decode(data, order, &h); err != nil || h.Magic != magic {
		return c, nil, errors.New("not an offload container")
	}
	if h.Version != 1 {
		return c, nil, fmt.Errorf("unsupported offload container: version %d", h.Version)
	}
	if h.Size < headerSize || h.Size > uint64(len(data)) {
		return c, nil, fmt.Errorf("truncated offload container: %d of %d bytes", len(data), h.Size)
	}
	c, ok := decodeEntry(data[:h.Size], h.Entry)
	if !ok {
		return c, nil, errors.New("damaged offload container: an offset points outside it")
	}
	return c, data[h.Size:], nil
}

func decodeEntry(data []byte, offset uint64) (c Container, ok bool) {
	var e entry
	raw, ok := span(data, offset, entrySize)
	if _, err := binary.Decode(raw, order, &e); !ok || err != nil || e.PairCount > maxStrings {
		return c, false
	}
	pairs, ok := span(data, e.Pairs, e.PairCount*pairSize)
	if !ok {
		return c, false
	}
	c = Container{Kind: e.Kind, Producer: e.Producer, Strings: map[string]string{}}
	for pair := range slices.Chunk(pairs, pairSize) {
		key, keyOK := text(data, order.Uint64(pair))
		value, valueOK := text(data, order.Uint64(pair[8:]))
		if !keyOK || !valueOK {
			return c, false
		}
		c.Strings[key] = value
	}
	c.Image, ok = span(data, e.Image, e.ImageSize)
	return c, ok
}

func span(data []byte, offset, size uint64) ([]byte, bool) {
	if n := uint64(len(data)); offset > n || size > n-offset {
		return nil, false
	}
	return data[offset : offset+size], true
}

func text(data []byte, offset uint64) (string, bool) {
	if offset > uint64(len(data)) {
		return "", false
	}
	s, _, terminated := bytes.Cut(data[offset:], []byte{0})
	return string(s), terminated
}
