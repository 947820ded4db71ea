package cpu

import (
	"cmp"
	"slices"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

func pointerCalls() abi.Calls {
	return abi.Join(adviceCalls(), abi.Calls{
		"cuPointerGetAttributes": pointerAttributes,
		"cuPointerGetAttribute": func(_ *context, out *uint64, attribute cu.PointerAttribute, address uintptr) error {
			a := holder(address)
			if a.kind == pageable || attribute == cu.PointerOnHost && a.onDevice() {
				return cu.InvalidValue
			}
			return a.describe(out, attribute, address)
		},
		// Every copy is done when a later call can tell, so the one attribute that can be set changes nothing.
		"cuPointerSetAttribute": func(_ *context, _ *int32, attribute cu.PointerAttribute, address uintptr) error {
			return require(attribute == cu.PointerSyncs && holder(address).kind != pageable)
		},
		"cuMemGetAddressRange_v2": func(_ *context, start cu.Optional[uintptr], size cu.Optional[uint64], address uintptr) error {
			a := holder(address)
			if a.kind == pageable {
				return cu.NotFound
			}
			start.Set(a.Start)
			size.Set(a.Size())
			return nil
		},
		"cuMemHostGetDevicePointer_v2": func(_ *context, out *uintptr, host uintptr, flags uint32) error {
			return set(out, host, flags == 0 && (holder(host).onHost() || holder(host).isManaged()))
		},
		"cuMemHostGetFlags": func(_ *context, out *uint32, host uintptr) error {
			return set(out, holder(host).flags, holder(host).onHost())
		},
	})
}

func pointerAttributes(count uint32, asked *cu.PointerAttribute, values **uint64, address uintptr) error {
	return inCurrent(func(*context) (err error) {
		a := holder(address)
		for i, attribute := range unsafe.Slice(asked, count) {
			err = cmp.Or(err, a.describe(unsafe.Slice(values, count)[i], attribute, address))
		}
		return err
	})
}

// describe gives zeros for memory that the device does not know.
func (a *allocation) describe(out *uint64, attribute cu.PointerAttribute, address uintptr) error {
	known := a.kind != pageable
	wide := func(value uintptr, applies bool) error { return give(out, uint64(value)*uint64(cu.Flag(applies))) }
	narrow := func(value int32) error { return give((*int32)(unsafe.Pointer(out)), value) }
	switch attribute {
	case cu.PointerContext:
		return wide(cmp.Or(a.context, &context{}).handle, true)
	case cu.PointerMemoryType:
		return narrow(int32(cu.InDevice)*cu.Flag(known) - cu.Flag(a.onHost()))
	case cu.PointerOnDevice:
		return wide(address, known)
	case cu.PointerOnHost:
		return wide(address, known && !a.onDevice())
	case cu.PointerBufferID:
		return give(out, a.id)
	case cu.PointerIsManaged:
		return narrow(cu.Flag(a.isManaged()))
	case cu.PointerOrdinal:
		return narrow(cmp.Or(a.device, &device{ordinal: cu.InvalidOrdinal}).ordinal)
	case cu.PointerRangeStart:
		return wide(a.Start, known)
	case cu.PointerRangeSize:
		return wide(a.End-a.Start, known)
	case cu.PointerSyncs, cu.PointerIsMapped:
		return narrow(cu.Flag(known))
	case cu.PointerIsShareable, cu.PointerHandleTypes, cu.PointerHasRDMA:
		return narrow(0)
	case cu.PointerAccess:
		return narrow(cu.ReadWrite * cu.Flag(known))
	case cu.PointerPool:
		p, _ := a.owner.(*pool)
		return wide(cmp.Or(p, &pool{}).handle, true)
	}
	return cu.InvalidValue
}

// Advice on managed memory is kept for programs to read back. All memory is equally near.
type advice struct {
	ranges.Range
	attribute int32
	ordinal   int32
	on        bool
}

// The attributes of a range. Advice sets the first three, and unsets them, in this order.
const (
	readMostly = iota + 1
	preferredLocation
	accessedBy
	lastPrefetch
	preferredType
	preferredID
	prefetchType
	prefetchID
)

func adviceCalls() abi.Calls {
	return abi.Calls{
		"cuMemAdvise": advise,
		"cuMemAdvise_v2": func(c *context, address uintptr, size uint64, kind uint32, where cu.Location) error {
			return advise(c, address, size, kind, where.Ordinal())
		},
		"cuMemPrefetchAsync": prefetch,
		"cuMemPrefetchAsync_v2": func(address uintptr, size uint64, where cu.Location, flags uint32, q *queue) error {
			return cmp.Or(require(flags == 0), prefetch(address, size, where.Ordinal(), q))
		},
		"cuStreamAttachMemAsync": func(_ *queue, address uintptr, size uint64, flags uint32) error {
			a, err := access(address, size, true)
			return cmp.Or(err, require(a.isManaged() && (flags == cu.AttachGlobal || flags == cu.AttachHost || flags == cu.AttachSingle)))
		},
		"cuMemRangeGetAttribute": rangeAttribute,
		"cuMemRangeGetAttributes": func(c *context, values **int32, sizes *uint64, asked *int32, count uint64, address uintptr, size uint64) (err error) {
			for i, attribute := range unsafe.Slice(asked, count) {
				err = cmp.Or(err, rangeAttribute(c, unsafe.Slice(values, count)[i], unsafe.Slice(sizes, count)[i], attribute, address, size))
			}
			return err
		},
	}
}

func advise(_ *context, address uintptr, size uint64, kind uint32, ordinal int32) error {
	given := advice{ranges.Of(address, size), int32(kind+1) / 2, ordinal, kind%2 == 1}
	if given.attribute == readMostly || given.attribute == preferredLocation && !given.on {
		given.ordinal = cu.HostOrdinal
	}
	if kind < 1 || given.attribute > accessedBy {
		return cu.InvalidValue
	}
	return given.keep()
}

func prefetch(address uintptr, size uint64, ordinal int32, _ *queue) error {
	return advice{ranges.Of(address, size), lastPrefetch, ordinal, true}.keep()
}

func (v advice) replaces(old advice) bool {
	return v.attribute == old.attribute && (v.attribute != accessedBy || v.ordinal == old.ordinal)
}

func (v advice) keep() error {
	const most = 1024
	if _, err := findDevice(v.ordinal); err != nil && v.ordinal != cu.HostOrdinal {
		return err
	}
	a, err := access(v.Start, v.Size(), true)
	if err != nil || !a.isManaged() {
		return cu.InvalidValue
	}
	a.advice = slices.DeleteFunc(a.advice[max(0, len(a.advice)-most):], func(old advice) bool { return v.replaces(old) && v.Contains(old.Range) })
	a.advice = append(a.advice, v)
	return nil
}

// advised returns the place that the last advice of a kind names, if that is for all of its range.
func (a *allocation) advised(asked advice) int32 {
	for _, v := range slices.Backward(a.advice) {
		if asked.replaces(v) && v.Start < asked.End && asked.Start < v.End {
			if v.on && v.Contains(asked.Range) {
				return v.ordinal
			}
			break
		}
	}
	return cu.InvalidOrdinal
}

func rangeAttribute(_ *context, out *int32, outSize uint64, attribute int32, address uintptr, size uint64) error {
	a, err := access(address, size, true)
	if err != nil || !a.isManaged() || out == nil || outSize == 0 || outSize%4 != 0 || outSize > 4 && attribute != accessedBy {
		return cu.InvalidValue
	}
	place := func(attribute, ordinal int32) int32 {
		return a.advised(advice{ranges.Of(address, size), attribute, ordinal, true})
	}
	switch attribute {
	case readMostly:
		return give(out, cu.Flag(place(readMostly, 0) != cu.InvalidOrdinal))
	case preferredLocation, preferredID:
		return give(out, place(preferredLocation, 0))
	case lastPrefetch, prefetchID:
		return give(out, place(lastPrefetch, 0))
	case preferredType, prefetchType:
		ordinal := place(map[int32]int32{preferredType: preferredLocation, prefetchType: lastPrefetch}[attribute], 0)
		return give(out, cu.OnDevice*cu.Flag(ordinal >= 0)+cu.OnHost*cu.Flag(ordinal == cu.HostOrdinal))
	case accessedBy:
		list := libc.Slice[int32](uintptr(unsafe.Pointer(out)), int(outSize/4))
		for ordinal := int32(cu.HostOrdinal); len(list) > 0; ordinal++ {
			if list[0] = place(accessedBy, ordinal); list[0] != cu.InvalidOrdinal || int(ordinal) >= len(devices) {
				list = list[1:]
			}
		}
		return nil
	}
	return cu.InvalidValue
}
