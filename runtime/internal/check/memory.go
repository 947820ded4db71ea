package check

// #include <stdlib.h>
// #include "check.h"
import "C"

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unsafe"

	"goffload/bundler/cpuimage"
	"goffload/runtime/finding"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

type bounds = C.struct_goffload_region

// A region is memory that the host has given kernels.
type region struct {
	*bounds
	kind, symbol string
	arena        *arena
	made, freed  []uintptr
	id           string // if it may leak
}

func (r *region) outer() ranges.Range {
	return ranges.Range{Start: uintptr(r.low), End: uintptr(r.high)}
}
func (r *region) inner() ranges.Range { return ranges.Of(uintptr(r.start), uint64(r.size)) }

var regions struct {
	sync.Mutex
	ranges.Map[*region]
	freed []*region // that reports can still describe
	count int
}

// holder returns the region whose red zones hold an address, or nil.
func holder(address uintptr) *region {
	regions.Lock()
	defer regions.Unlock()
	_, r, _ := regions.First(ranges.Of(address, 1))
	return r
}

// add is called with regions held.
func (r *region) add(outer, inner ranges.Range) {
	for _, old, overlaps := regions.First(outer); overlaps; _, old, overlaps = regions.First(outer) {
		old.remove()
	}
	r.bounds = (*C.struct_goffload_region)(C.goffload_grown(nil, 0, C.sizeof_struct_goffload_region))
	r.low, r.high, r.start, r.size, r.space = C.u64(outer.Start), C.u64(outer.End), C.u64(inner.Start), C.u64(inner.Size()), C.GOFFLOAD_OF_HOST
	regions.Insert(outer, r)
	C.goffload_add_region(r.bounds)
}

func (r *region) remove() {
	if _, found, _ := regions.First(r.outer()); found == r {
		regions.Delete(r.outer().Start)
		C.goffload_remove_region(r.bounds)
		kept := *r.bounds
		C.free(unsafe.Pointer(r.bounds))
		r.bounds = &kept
	}
}

// Allocate returns memory with red zones, or zero. Only the device's own has to be written before it is read, since the host's writes are not seen.
func Allocate(size, alignment uint64, kind string, isDevices bool) uintptr {
	const narrowest, widest = 1 << 10, 1 << 20
	r := &region{kind: kind, arena: &open, made: Callers()}
	if isDevices {
		r.arena = &guarded
	}
	whole := (size + alignment - 1) &^ (alignment - 1)
	zone := min(max(whole, narrowest), widest)
	regions.Lock()
	outer := r.arena.take(whole + 2*zone + alignment)
	if outer.Size() > 0 {
		r.add(outer, ranges.Of((outer.Start+uintptr(zone+alignment-1))&^uintptr(alignment-1), size))
		if regions.count++; request.Leaks && r.made != nil && !strings.HasSuffix(kind, "variable") {
			r.id = fmt.Sprint(os.Getpid(), ".", regions.count)
		}
	}
	regions.Unlock()
	if outer.Size() == 0 {
		return 0
	}
	if isDevices && wants(finding.Initialization) {
		r.defined = (*C.u8)(C.calloc(C.size_t(size), 1))
	}
	if r.id != "" {
		write(finding.Record{Holds: r.id, Finding: &finding.Finding{Rule: finding.Leak, Title: fmt.Sprintf("Leaked %d bytes at the program's end", size), Count: 1,
			Steps: []finding.Step{{Text: kind + " that was made", Callers: frames(r.made)}}}})
	}
	return uintptr(r.start)
}

// Claim says that the program frees what Allocate has returned. Free may follow later, in the order of a stream.
func Claim(address uintptr) {
	if !On() {
		return
	}
	if r := holder(address); r != nil && r.arena != nil {
		if r.freed = Callers(); r.id != "" {
			write(finding.Record{Frees: r.id})
		}
	}
}

// Free takes no turn if all work is done.
func Free(address uintptr, t *Turn) {
	const remembered = 1 << 14
	r := holder(address)
	withDevice(func() {
		if t != nil {
			t.touch("the free", func(o toucher) { o.touch(r.inner(), true) })
		}
		detector.Forget(r.inner())
		regions.Lock()
		defer regions.Unlock()
		C.free(unsafe.Pointer(r.defined))
		r.is_freed, r.defined = true, nil
		r.arena.giveBack(r.outer())
		if regions.freed = append(regions.freed, r); len(regions.freed) > remembered {
			regions.freed[0].remove()
			regions.freed = regions.freed[1:]
		}
	})
}

// Admit lets kernels use memory that is not from Allocate.
func Admit(r ranges.Range, kind string) { admit(&region{kind: kind, made: Callers()}, r, r) }

// AdmitVariable is for one in an image, where a red zone follows each.
func AdmitVariable(r ranges.Range, symbol string) {
	const half = cpuimage.VariableRedZone / 2
	admit(&region{kind: "the variable {}", symbol: symbol}, ranges.Range{Start: r.Start - 16, End: r.End + half}, r)
}

func admit(r *region, outer, inner ranges.Range) {
	regions.Lock()
	defer regions.Unlock()
	r.add(outer, inner)
}

// Dismiss undoes those for all in a range, which no work uses.
func Dismiss(within ranges.Range) {
	withDevice(func() { detector.Forget(within) })
	regions.Lock()
	defer regions.Unlock()
	for _, r, overlaps := regions.First(within); overlaps; _, r, overlaps = regions.First(within) {
		r.remove()
	}
}

// Trust says that a library may write anywhere in the allocation that holds an address, if one does.
func Trust(address uintptr) {
	if !On() {
		return
	}
	if r := holder(address); r != nil && r.defined != nil {
		withDevice(func() {
			C.free(unsafe.Pointer(r.defined))
			r.defined = nil
		})
	}
}

// definedAt returns the address of the bits that say which of a range's are defined, or zero.
func definedAt(within ranges.Range) uintptr {
	r := holder(within.Start)
	if r == nil || r.defined == nil || !r.inner().Contains(within) {
		return 0
	}
	return uintptr(unsafe.Pointer(r.defined)) + within.Start - uintptr(r.start)
}

func copyDefined(to, from ranges.Range) {
	switch target, source := definedAt(to), definedAt(from); {
	case target == 0:
	case source == 0:
		libc.Fill(target, 0xff, to.Size())
	default:
		libc.Copy(target, source, to.Size())
	}
}

// RefusedFree is for a call that has been given what is no allocation's start.
func RefusedFree(address uintptr) {
	if !On() {
		return
	}
	title := "Invalid free of what is not an allocation"
	if r := holder(address); r != nil && (r.is_freed || r.freed != nil) {
		title = "Invalid free of what has been freed"
	}
	report(finding.BadFree, title, 1, append([]finding.Step{{Text: "by the host", Callers: frames(Callers())}}, locate(address)...)...)
}

// RefusesRange is for a copy or a fill that lies in no one allocation. It reports one that begins in or beside one.
func RefusesRange(wanted ranges.Range) bool {
	rule, r := finding.OutOfBounds, holder(wanted.Start)
	switch {
	case r == nil:
		return false
	case bool(r.is_freed) || r.freed != nil:
		rule = finding.UseAfterFree
	case r.inner().Contains(ranges.Of(wanted.Start, 1)):
		wanted.Start = r.inner().End
	}
	report(rule, "Invalid copy or fill: "+faultNames[rule], 1, append([]finding.Step{{Text: "by the host", Callers: frames(Callers())}}, locate(wanted.Start)...)...)
	return true
}
