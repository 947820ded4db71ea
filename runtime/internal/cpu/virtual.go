package cpu

import (
	"cmp"
	"errors"
	"syscall"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// granularity is a GPU's.
const granularity = 2 << 20

// allocationProperties is a CUmemAllocationProp.
type allocationProperties struct {
	allocationType, handleTypes uint32
	location                    cu.Location
	_                           uintptr
	compression                 uint8
	_                           [7]uint8
}

const fileDescriptorType = 1

// A backing is memory that can be mapped at any addresses. It is a shared mapping itself, of which those are copies.
type backing struct {
	named
	pages      ranges.Range
	device     *device
	properties allocationProperties
	file       int // if it can be exported, or else -1
	references int // of its handle
	mappings   int
}

type mapping struct {
	*backing
	access accessList
}

var reservations ranges.Map[struct{}]

func virtualCalls() abi.Calls {
	return abi.Calls{
		"cuMemGetAllocationGranularity": func(out *uint64, _ *allocationProperties, recommended uint32) error {
			return set(out, granularity, recommended <= 1)
		},
		"cuMemAddressReserve": reserveAddresses,
		"cuMemAddressFree":    freeAddresses,
		"cuMemCreate":         createBacking,
		"cuMemRelease": func(b *backing) error {
			if b.references == 0 {
				return cu.InvalidValue
			}
			b.references--
			return b.collect()
		},
		"cuMemMap":       mapBacking,
		"cuMemUnmap":     unmap,
		"cuMemSetAccess": setAccess,
		"cuMemGetAccess": func(out *uint64, l *cu.Location, address uintptr) error {
			return eachMapping(address, 1, func(_ ranges.Range, m *mapping) error { return give(out, uint64(m.access[*l])) })
		},
		"cuMemRetainAllocationHandle": func(out *uintptr, address uintptr) error {
			return eachMapping(address, 1, func(_ ranges.Range, m *mapping) error {
				m.references++
				return give(out, m.handle)
			})
		},
		"cuMemGetAllocationPropertiesFromHandle": func(out *allocationProperties, b *backing) error { return give(out, b.properties) },
		"cuMemExportToShareableHandle": func(out *int32, b *backing, handleType uint32, flags uint64) error {
			if handleType != fileDescriptorType || flags != 0 || b.file < 0 {
				return cu.InvalidValue
			}
			file, err := syscall.Dup(b.file)
			return cmp.Or(systemError(err), give(out, int32(file)))
		},
		"cuMemImportFromShareableHandle": importBacking,
	}
}

func systemError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOMEM):
		return cu.OutOfMemory
	}
	return cu.OperatingSystem.Explain("the system refused to manage the device's memory: %v", err)
}

func mmap(address uintptr, size uint64, protection, flags, file int) (ranges.Range, error) {
	start, _, errno := syscall.Syscall6(syscall.SYS_MMAP, address, uintptr(size), uintptr(protection), uintptr(flags|syscall.MAP_NORESERVE), uintptr(file), 0)
	if errno != 0 {
		return ranges.Range{}, systemError(errno)
	}
	return ranges.Of(start, size), nil
}

const anonymous = syscall.MAP_PRIVATE | syscall.MAP_ANONYMOUS

// onPages makes a system call that takes a range, and perhaps one more argument.
func onPages(call uintptr, r ranges.Range, argument uintptr) error {
	if _, _, errno := syscall.Syscall(call, r.Start, uintptr(r.Size()), argument); errno != 0 && r.Size() > 0 {
		return systemError(errno)
	}
	return nil
}

func areGranules(sizes ...uint64) bool {
	for _, size := range sizes {
		if size%granularity != 0 {
			return false
		}
	}
	return true
}

func reserveAddresses(out *uintptr, size, align uint64, wished uintptr, flags uint64) error {
	if size == 0 || !areGranules(size) || align&(align-1) != 0 || flags != 0 {
		return cu.InvalidValue
	}
	align = max(align, granularity)
	all, err := mmap(wished, size, syscall.PROT_NONE, anonymous, -1)
	if err == nil && uint64(all.Start)%align != 0 {
		_ = onPages(syscall.SYS_MUNMAP, all, 0) // whole mappings, here and below, always go
		all, err = mmap(0, size+align, syscall.PROT_NONE, anonymous, -1)
	}
	if err != nil {
		return err
	}
	r := ranges.Of(all.Start+-all.Start&uintptr(align-1), size)
	_ = onPages(syscall.SYS_MUNMAP, ranges.Range{Start: all.Start, End: r.Start}, 0)
	_ = onPages(syscall.SYS_MUNMAP, ranges.Range{Start: r.End, End: all.End}, 0)
	return locked(func() error {
		reservations.Insert(r, struct{}{})
		return give(out, r.Start)
	})
}

func freeAddresses(address uintptr, size uint64) error {
	return locked(func() error {
		r, _, _ := reservations.First(ranges.Of(address, 0))
		if _, _, inUse := memory.First(r); size == 0 || r != ranges.Of(address, size) || inUse {
			return cu.InvalidValue
		}
		reservations.Delete(address)
		return onPages(syscall.SYS_MUNMAP, r, 0)
	})
}

func createBacking(out *uintptr, size uint64, p *allocationProperties, flags uint64) (err error) {
	switch {
	case size == 0 || !areGranules(size) || flags != 0 || p.allocationType != pinnedType:
		return cu.InvalidValue
	case p.handleTypes > fileDescriptorType:
		return cu.Missing("handles other than file descriptors")
	case size > totalMemory():
		return cu.OutOfMemory
	}
	b := &backing{properties: *p, file: -1}
	if b.properties.compression = 0; p.handleTypes == fileDescriptorType { // to compress is only a hint
		if b.file, err = libc.MemoryFile("goffload-memory"); err == nil {
			err = syscall.Ftruncate(b.file, int64(size))
		}
	}
	return b.open(out, size, systemError(err))
}

func importBacking(out *uintptr, file uintptr, handleType uint32) (err error) {
	var info syscall.Stat_t
	if handleType != fileDescriptorType || syscall.Fstat(int(file), &info) != nil || info.Size == 0 || !areGranules(uint64(info.Size)) {
		return cu.InvalidValue
	}
	b := &backing{properties: allocationProperties{allocationType: pinnedType, handleTypes: handleType, location: cu.Location{Type: cu.OnDevice}}}
	b.file, err = syscall.Dup(int(file))
	return b.open(out, uint64(info.Size), systemError(err))
}

// open gives a backing its pages and its handle, unless there has been an error.
func (b *backing) open(out *uintptr, size uint64, err error) error {
	if err == nil {
		b.device, err = deviceAt(b.properties.location)
	}
	if err == nil {
		b.pages, err = mmap(0, size, syscall.PROT_NONE, syscall.MAP_SHARED|syscall.MAP_ANONYMOUS*int(cu.Flag(b.file < 0)), b.file)
	}
	return locked(func() error {
		if err != nil {
			return cmp.Or(err, b.collect())
		}
		b.references = 1
		return give(out, b.register(b))
	})
}

// collect frees one that is no longer used.
func (b *backing) collect() error {
	if b.references+b.mappings > 0 {
		return nil
	}
	if b.file >= 0 {
		_ = syscall.Close(b.file) // nothing is lost with it
	}
	return cmp.Or(b.unregister(), onPages(syscall.SYS_MUNMAP, b.pages, 0))
}

func mapBacking(address uintptr, size, offset uint64, b *backing, flags uint64) error {
	const mayMove, fixed = 1, 2
	r := ranges.Of(address, size)
	_, _, inUse := memory.First(r)
	if size == 0 || !areGranules(uint64(address), size) || offset != 0 || flags != 0 || size > b.pages.Size() || inUse || !isReserved(r) {
		return cu.InvalidValue
	}
	if _, _, errno := syscall.Syscall6(syscall.SYS_MREMAP, b.pages.Start, 0, uintptr(size), mayMove|fixed, address, 0); errno != 0 {
		return systemError(errno)
	}
	b.mappings++
	(&allocation{kind: mapped, device: b.device, owner: &mapping{b, accessList{}}}).place(r)
	return nil
}

// isReserved allows for reservations that adjoin.
func isReserved(r ranges.Range) bool {
	for reservation := range reservations.Overlapping(r) {
		if reservation.Start <= r.Start {
			r.Start = reservation.End
		}
	}
	return r.Start >= r.End
}

// eachMapping visits those of a range, if they leave no gap.
func eachMapping(address uintptr, size uint64, visit func(ranges.Range, *mapping) error) error {
	return locked(func() error {
		a, err := access(address, size, true)
		if err != nil || a.kind != mapped || size == 0 {
			return cu.InvalidValue
		}
		for r, a := range memory.Overlapping(ranges.Of(address, size)) {
			if m, ok := a.owner.(*mapping); ok {
				err = cmp.Or(err, visit(r, m))
			}
		}
		return err
	})
}

func unmap(address uintptr, size uint64) error {
	whole := ranges.Of(address, size)
	err := locked(func() error { return devices[0].primary.drainWith() })
	if err = cmp.Or(err, eachMapping(address, size, func(r ranges.Range, _ *mapping) error { return require(whole.Contains(r)) })); err != nil {
		return err
	}
	return eachMapping(address, size, func(r ranges.Range, m *mapping) error {
		holder(r.Start).remove()
		m.mappings--
		_, err := mmap(r.Start, r.Size(), syscall.PROT_NONE, anonymous|syscall.MAP_FIXED, -1)
		return cmp.Or(err, m.collect())
	})
}

// setAccess gives every device the most that any has, since they share the host's tables of pages.
func setAccess(address uintptr, size uint64, first *cu.Access, count uint64) error {
	return eachMapping(address, size, func(r ranges.Range, m *mapping) error {
		err := m.access.set(first, count)
		var protection uint32 // the flags are those of mprotect
		for _, flags := range m.access {
			protection |= flags
		}
		return cmp.Or(err, onPages(syscall.SYS_MPROTECT, r, uintptr(protection)))
	})
}
