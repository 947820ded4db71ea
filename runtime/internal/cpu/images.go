package cpu

// #include "pool.h"
import "C"

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/lowering"
)

// level returns that of x86-64 whose code is to run.
var level = sync.OnceValue(func() int {
	own := int(C.goffload_level())
	if text := libc.Getenv("GOFFLOAD_CPU_LEVEL"); slices.Contains([]string{"1", "2", "3", "4"}, text) {
		return min(own, int(text[0]-'0'))
	} else if text != "" {
		libc.Report("GOFFLOAD_CPU_LEVEL is %q, and is ignored; set it to a number from 1 to 4", text)
	}
	return own
})

func isELF(code []byte) bool { return bytes.HasPrefix(code, []byte("\x7fELF")) }

func isNative(code []byte) bool {
	const machine, x86 = 18, 62 // e_machine and EM_X86_64
	return isELF(code) && len(code) > machine && code[machine] == x86
}

const elfHeaderSize = 64

// binarySize returns that of a fatbinary or an ELF file, from its header, or else zero.
func binarySize(header []byte) int {
	if size, err := fatbin.Size(header); err == nil {
		return size
	}
	var h struct {
		_                                  [32]byte
		Phoff, Shoff                       uint64
		_                                  [6]byte
		Phentsize, Phnum, Shentsize, Shnum uint16
	}
	if _, err := binary.Decode(header, binary.LittleEndian, &h); err != nil || !isELF(header) {
		return 0
	}
	const limit = 1 << 40
	return int(max(min(h.Shoff, limit)+uint64(h.Shnum)*uint64(h.Shentsize), min(h.Phoff, limit)+uint64(h.Phnum)*uint64(h.Phentsize)))
}

// imageAt returns what the driver's calls are given without a size: a fatbinary, its wrapper, an ELF file or PTX.
func imageAt(first *byte) []byte {
	switch start := textAt(first); {
	case strings.HasPrefix(start, fatbin.WrapperMagic):
		return imageAt((*[2]*byte)(unsafe.Pointer(first))[1])
	case strings.HasPrefix(start, fatbin.Magic):
		return unsafe.Slice(first, binarySize(unsafe.Slice(first, fatbin.HeaderSize)))
	case isELF([]byte(start)):
		return unsafe.Slice(first, binarySize(unsafe.Slice(first, elfHeaderSize)))
	default:
		return []byte(start)
	}
}

// sources has the PTX of the cubins that the process has compiled, by their digests.
var sources sync.Map

// KeepSource lets a cubin be loaded, by way of the PTX that it was made from.
func KeepSource(cubin, ptx []byte) { sources.Store(sha256.Sum256(imageAt(&cubin[0])), ptx) }

// lowered returns the CPU image of anything but a native one, and the PTX for any kernels that it lacks.
func lowered(image []byte) (entry *cpuimage.Entry, source *lowering.Source, err error) {
	if isELF(image) {
		ptx, known := sources.Load(sha256.Sum256(image))
		if !known {
			return nil, nil, cu.NoImageForDevice.Explain("it is a GPU's machine code, and the CPU runs only PTX")
		}
		image = ptx.([]byte)
	}
	if !bytes.HasPrefix(image, []byte(fatbin.Magic)) {
		if !bytes.Contains(image, []byte(".version")) {
			return nil, nil, cu.InvalidImage
		}
		source = lowering.NewSource(image, level())
		if entry, err = source.Module(); err != nil {
			return nil, nil, cu.InvalidPTX.Explain("its PTX has no CPU image, and %v", err)
		}
		return entry, source, nil
	}
	entries, _, err := fatbin.Decode(image)
	var own *cpuimage.Entry
	if err == nil {
		own, err = cpuimage.Find(entries)
	}
	switch hasImage := own != nil && own.Image != nil; {
	case err != nil:
		return nil, nil, cu.InvalidImage.Explain("%v", err)
	case hasImage && own.Revision >= cpuimage.Revision && !check.On():
		return own, nil, nil
	default:
		source = lowering.NewSource(lowering.PTX(image), level())
		if entry, err = source.Module(); err == nil {
			return entry, source, nil
		} else if hasImage && (own.Revision == 0 && !check.On() || lowering.PTX(image) == nil) { // as in version 1
			return own, nil, nil
		}
		return nil, nil, check.Fail("a module", cu.NoImageForDevice.Explain("it has no CPU image, and %v; rebuild with --offload-arch=cpu as well", err))
	}
}

func open(code []byte) (libc.Library, error) {
	library, err := libc.OpenImage(code)
	if err != nil {
		return library, cu.InvalidImage.Explain("cannot load its CPU image: %v", err)
	}
	if libc.Tracing() {
		libc.Report("load a CPU image of %d bytes", len(code))
	}
	return library, nil
}

// description returns that of an image of version 2.
func description(library libc.Library) *C.struct_goffload_module {
	return libc.At[C.struct_goffload_module](library.Symbol(cpuimage.ModuleSymbol))
}
