package cudart

import (
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
)

// Memory and semaphores of other APIs, which only a GPU has. The driver's descriptions are the runtime's,
// whose last field is 32 bits of flags, and then zeros.

// importedMipmap is a cudaExternalMemoryMipmappedArrayDesc.
type importedMipmap struct {
	offset        uint64
	channels      channels
	size          cu.Extent
	flags, levels uint32
}

func padded(words []uint64) *[16]uint64 {
	var all [16]uint64
	last := copy(all[:], words) - 1
	all[last] = uint64(uint32(all[last]))
	return &all
}

func interopCalls() abi.Calls {
	return abi.Calls{
		"cudaImportExternalMemory":    func(_ *context, out *uintptr, d *[5]uint64) error { return cu.API.ImportMemory(out, padded(d[:])) },
		"cudaImportExternalSemaphore": func(_ *context, out *uintptr, d *[4]uint64) error { return cu.API.ImportSemaphore(out, padded(d[:])) },
		"cudaExternalMemoryGetMappedBuffer": func(_ *context, out *uintptr, memory uintptr, d *[3]uint64) error {
			return cu.API.MapImported(out, memory, padded(d[:]))
		},
		"cudaExternalMemoryGetMappedMipmappedArray": func(_ *context, out *uintptr, memory uintptr, d *importedMipmap) error {
			return withArray(&d.channels, d.size, d.flags, func(a *cu.Array) error {
				return cu.API.MapImportedMipmap(out, memory, &cu.ImportedMipmap{Offset: d.offset, Array: *a, Levels: d.levels})
			})
		},
	}
}
