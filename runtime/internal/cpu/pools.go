package cpu

import (
	"cmp"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
)

// A pool takes its memory from the C library as it is asked for, and gives it back in the order of a stream.
// So it reserves only what is used, and a sanitizer sees each allocation.
type pool struct {
	named
	device    *device
	maxSize   uint64
	used      usage
	reuses    [3]int32
	threshold uint64
	access    accessList
}

// usage is a number of bytes, and the highest that it has been.
type usage struct{ now, highest uint64 }

func (u *usage) add(bytes int64) {
	u.now += uint64(bytes)
	u.highest = max(u.highest, u.now)
}

// resetHighest is what a program does by setting it to zero.
func (u *usage) resetHighest(value uint64) error { return set(&u.highest, u.now, value == 0) }

// An accessList has the flags of each location that has been given some.
type accessList map[cu.Location]uint32

func (l accessList) set(first *cu.Access, count uint64) error {
	for _, a := range unsafe.Slice(first, count) {
		if _, err := deviceAt(a.Location); err != nil || a.Flags != 0 && a.Flags != cu.ReadOnly && a.Flags != cu.ReadWrite {
			return cmp.Or[error](err, cu.InvalidValue)
		}
		l[a.Location] = a.Flags
	}
	return nil
}

// deviceAt takes the host's memory for the first device's.
func deviceAt(l cu.Location) (*device, error) {
	switch l.Ordinal() {
	case cu.HostOrdinal:
		return devices[0], nil
	case cu.InvalidOrdinal:
		return nil, cu.InvalidValue
	}
	return findDevice(l.ID)
}

func newPool(d *device, maxSize uint64) *pool {
	p := &pool{device: d, maxSize: maxSize, reuses: [3]int32{1, 1, 1}, access: accessList{{Type: cu.OnDevice, ID: d.ordinal}: cu.ReadWrite}}
	p.register(p)
	return p
}

const pinnedType = 1 // the one type of allocation

func poolCalls() abi.Calls {
	at := func(l *cu.Location, allocationType uint32, use func(*device) error) error {
		d, err := deviceAt(*l)
		if err != nil || allocationType != pinnedType {
			return cmp.Or[error](err, cu.InvalidValue)
		}
		return locked(func() error { return use(d) })
	}
	return abi.Calls{
		"cuMemPoolCreate": func(out *uintptr, p *cu.PoolProperties) error {
			if p.HandleTypes != 0 {
				return cu.Missing("pools that processes share")
			}
			return at(&p.Location, p.Type, func(d *device) error { return give(out, newPool(d, p.MaxSize).handle) })
		},
		"cuMemPoolDestroy":          (*pool).destroy,
		"cuDeviceGetDefaultMemPool": func(out *uintptr, d *device) error { return give(out, d.defaultPool.handle) },
		"cuDeviceGetMemPool":        func(out *uintptr, d *device) error { return give(out, d.pool.handle) },
		"cuDeviceSetMemPool":        (*device).setPool,
		"cuMemGetDefaultMemPool": func(out *uintptr, l *cu.Location, t uint32) error {
			return at(l, t, func(d *device) error { return give(out, d.defaultPool.handle) })
		},
		"cuMemGetMemPool": func(out *uintptr, l *cu.Location, t uint32) error {
			return at(l, t, func(d *device) error { return give(out, d.pool.handle) })
		},
		"cuMemSetMemPool": func(l *cu.Location, t uint32, handle uintptr) error {
			return at(l, t, func(d *device) error {
				p, err := findValue[*pool](handle)
				if err != nil {
					return err
				}
				return d.setPool(p)
			})
		},
		"cuMemPoolGetAttribute": (*pool).attribute,
		"cuMemPoolSetAttribute": (*pool).setAttribute,
		"cuMemPoolSetAccess":    func(p *pool, first *cu.Access, count uint64) error { return p.access.set(first, count) },
		"cuMemPoolGetAccess":    func(out *uint32, p *pool, l *cu.Location) error { return give(out, p.access[*l]) },
		"cuMemPoolTrimTo":       func(*pool, uint64) error { return nil }, // it holds nothing that is not in use

		"cuMemAllocFromPoolAsync": allocateFrom,
		"cuMemAllocAsync": func(out *uintptr, size uint64, s cu.Stream) error {
			return withQueue(s, func(q *queue) error { return allocateFrom(out, size, q.context.device.pool, q) })
		},
		"cuMemFreeAsync": func(address uintptr, s cu.Stream) error {
			return withQueue(s, func(q *queue) error { return q.free(address) })
		},
	}
}

func (d *device) setPool(p *pool) error { return set(&d.pool, p, p.device == d) }

// destroy leaves what is allocated until that is freed.
func (p *pool) destroy() error {
	switch d := p.device; p {
	case d.defaultPool:
		return cu.InvalidValue
	case d.pool:
		d.pool = d.defaultPool
	}
	return p.unregister()
}

// The attributes of a pool, after the three that allow reuse.
const (
	releaseThreshold = iota + 4
	reservedNow
	reservedHighest
	usedNow
	usedHighest
)

func (p *pool) attribute(a int32, out *uint64) error {
	switch a {
	case 1, 2, 3:
		return give((*int32)(unsafe.Pointer(out)), p.reuses[a-1])
	case releaseThreshold:
		return give(out, p.threshold)
	case reservedNow, usedNow:
		return give(out, p.used.now)
	}
	return set(out, p.used.highest, a == reservedHighest || a == usedHighest)
}

func (p *pool) setAttribute(a int32, value *uint64) error {
	switch a {
	case 1, 2, 3:
		return give(&p.reuses[a-1], *(*int32)(unsafe.Pointer(value)))
	case releaseThreshold:
		return give(&p.threshold, *value)
	case reservedHighest, usedHighest:
		return p.used.resetHighest(*value)
	}
	return cu.InvalidValue
}

func allocateFrom(out *uintptr, size uint64, p *pool, q *queue) error {
	captured, err := q.captures()
	switch {
	case err != nil:
		return err
	case size == 0:
		return give(out, 0)
	case captured:
		a, err := newGraphAllocation(q.capture.graph, p.device, size)
		if err != nil {
			return err
		}
		q.captureNode(a)
		return give(out, a.Start)
	case p.maxSize != 0 && size > p.maxSize-p.used.now:
		return cu.OutOfMemory
	}
	if err = (&allocation{kind: pooled, device: p.device, owner: p}).allocate(out, size); err == nil {
		p.used.add(int64(size))
	}
	return err
}

func (q *queue) free(address uintptr) error {
	captured, err := q.captures()
	switch {
	case err != nil || address == 0:
		return err
	case captured:
		o, err := newGraphFree(address)
		if err == nil {
			q.captureNode(o)
		}
		return err
	}
	giveBack, err := forget(global, address)
	if err != nil {
		return err
	}
	check.Claim(address)
	q.push(giveBack)
	return q.throttle()
}
