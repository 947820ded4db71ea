package check

// #include "check.h"
import "C"

import (
	"fmt"
	"strings"
	"syscall"
	"unsafe"

	"goffload/bundler/cpuimage"
	"goffload/runtime/finding"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/race"
)

type step = finding.Step

func verb(writes bool) string { return map[bool]string{false: "read", true: "write"}[writes] }

func accessName(how cpuimage.How) string {
	if how&cpuimage.Reads != 0 && how&cpuimage.Writes != 0 {
		return "atomic"
	}
	return verb(how&cpuimage.Writes != 0)
}

var faultNames = map[finding.Rule]string{
	finding.OutOfBounds: "out of bounds", finding.UseAfterFree: "after a free", finding.Misaligned: "misaligned",
	finding.HostPointer: "a pointer to the host's pageable memory",
}

func inKernel(text string, place uint64) step {
	return step{Text: text, InKernel: true, Place: libc.String(uintptr(place))}
}

func placeOf(text *C.char) uint64 { return uint64(uintptr(unsafe.Pointer(text))) }

func threadName(index uint32, size [3]uint32) string {
	return fmt.Sprintf("thread (%d,%d,%d)", index%size[0], index/size[0]%size[1], index/size[0]/size[1])
}

func byThread(lead, kernel string, block [3]uint32, index uint32, size [3]uint32, place uint64) step {
	s := inKernel(fmt.Sprintf("%s %s of block (%d,%d,%d) in {}", lead, threadName(index, size), block[0], block[1], block[2]), place)
	s.Symbol = kernel
	return s
}

// position says where an address lies in or beside some bytes.
func position(address, start, size uint64, of string) string {
	switch offset := address - start; {
	case address < start:
		return fmt.Sprintf("the address is %d bytes before %s of %d bytes", -offset, of, size)
	case offset >= size:
		return fmt.Sprintf("the address is %d bytes after %s of %d bytes", offset-size, of, size)
	default:
		return fmt.Sprintf("the address is %d bytes into %s of %d bytes", offset, of, size)
	}
}

// locate describes an address that is not in shared or local memory.
func locate(address uintptr) []step {
	var c C.struct_goffload_region
	if !C.goffload_find_region(C.u64(address), &c) {
		return []step{{Text: fmt.Sprintf("the address, %#x, is near no allocation", address)}}
	}
	return describeRegion(&c, uint64(address), "")
}

func describeRegion(c *C.struct_goffload_region, address uint64, sharedNames string) (steps []step) {
	at := func(of string) string { return position(address, uint64(c.start), uint64(c.size), of) }
	switch r := holder(uintptr(c.start)); {
	case c.space == C.GOFFLOAD_OF_THREAD:
		return []step{{Text: at("the thread's local memory")}}
	case c.space == C.GOFFLOAD_OF_BLOCK && int(c.part) < len(strings.Fields(sharedNames)):
		return []step{{Text: at("the __shared__ variable {}"), Symbol: strings.Fields(sharedNames)[c.part]}}
	case c.space == C.GOFFLOAD_OF_BLOCK:
		return []step{{Text: at("the launch's dynamic shared memory")}}
	case c.space == C.GOFFLOAD_OF_HEAP:
		if steps = []step{inKernel(at("an allocation")+", which a kernel made", placeOf(c.made))}; c.is_freed {
			steps = append(steps, inKernel("and freed", placeOf(c.freed)))
		}
	case r == nil:
		return []step{{Text: fmt.Sprintf("the address, %#x, is near no allocation", address)}}
	case r.made == nil:
		steps = []step{{Text: at(r.kind), Symbol: r.symbol}}
	default:
		if steps = []step{{Text: at(r.kind) + ", which was made", Callers: frames(r.made)}}; r.freed != nil {
			steps = append(steps, step{Text: "and freed", Callers: frames(r.freed)})
		}
	}
	return steps
}

func isMapped(address uint64) bool {
	const page = 4096
	_, _, errno := syscall.Syscall(syscall.SYS_MSYNC, uintptr(address&^(page-1)), page, syscall.MS_ASYNC)
	return errno == 0
}

func (l *Launch) describe(w *C.struct_goffload_watcher, f *C.struct_goffload_found) {
	how, address, count, other := cpuimage.How(f.how), uint64(f.address), uint64(f.count), uint64(f.other)
	by := byThread("by", l.Kernel, *(*[3]uint32)(unsafe.Pointer(&f.block)), uint32(f.thread), l.Block, placeOf(f.place))
	steps := append([]step{by}, describeRegion(&f.region, address, C.GoString(w.shared_names))...)
	invalid := func(rule finding.Rule, size uint32) {
		space := map[C.u32]string{C.GOFFLOAD_OF_BLOCK: "__shared__ ", C.GOFFLOAD_OF_THREAD: "local ", C.GOFFLOAD_OF_HOST: "global ", C.GOFFLOAD_OF_HEAP: "global "}
		report(rule, fmt.Sprintf("Invalid %s%s of size %d: %s", space[f.region.space], accessName(how), size, faultNames[rule]), count, steps...)
	}
	switch f.mistake {
	case C.GOFFLOAD_MISALIGNED:
		invalid(finding.Misaligned, 1<<(how/cpuimage.Alignment&7))
	case C.GOFFLOAD_BAD_ACCESS:
		rule := finding.OutOfBounds
		switch inArena := uintptr(address)-guarded.Start < arenaSize || uintptr(address)-open.Start < arenaSize; {
		case bool(f.region.is_freed):
			rule = finding.UseAfterFree
		case f.region.space == C.GOFFLOAD_NOWHERE && !inArena && isMapped(address):
			rule, steps[1].Text = finding.HostPointer, fmt.Sprintf("the address is %#x; copy the memory to the device, or map or register it", address)
		}
		invalid(rule, 1<<(how&7))
	case C.GOFFLOAD_BAD_FREE:
		report(finding.BadFree, map[C.bool]string{true: "Invalid free of what has been freed", false: "Invalid free of what malloc has not given"}[f.region.is_freed], count, steps...)
	case C.GOFFLOAD_OTHER_BARRIER:
		report(finding.DivergentBarrier, "Barrier error: threads of a block wait at different barriers", count, by, inKernel("while others wait", other))
	case C.GOFFLOAD_SKIPPED_BARRIER:
		report(finding.DivergentBarrier, "Barrier error: not all threads of a block reach it", count, by,
			step{Text: threadName(uint32(other), l.Block) + " goes past it, to the code that follows"})
	case C.GOFFLOAD_BAD_MASK:
		report(finding.BadMask, "Barrier error: the mask of a warp operation leaves out its caller", count, by,
			step{Text: fmt.Sprintf("the mask is %#08x, and the thread is lane %d", other, f.thread%32)})
	default:
		reportUndefined(f, by)
	}
}

func reportUndefined(f *C.struct_goffload_found, by step) {
	use := map[C.u32]string{
		C.GOFFLOAD_UNDEFINED_BRANCH: "decides a branch", C.GOFFLOAD_UNDEFINED_ADDRESS: "decides an address", C.GOFFLOAD_UNDEFINED_RESULT: "goes into a result",
	}[f.mistake]
	switch origin, count := uint64(f.other), uint64(f.count); {
	case origin&C.GOFFLOAD_ABSENT != 0:
		report(finding.AbsentLane, "Shuffle from a lane that takes no part: its value "+use, count, by, inKernel("the shuffle is", origin&^C.GOFFLOAD_ABSENT))
	case origin == cpuimage.NeverSet:
		report(finding.Uninitialized, "Uninitialized value "+use, count, by, step{Text: "it comes from a local variable that has not been set"})
	default:
		report(finding.Uninitialized, "Uninitialized value "+use, count, by, inKernel("it comes from memory that nothing has written, which was read", origin))
	}
}

// Deadlock reports one that the scheduler has found.
func (l *Launch) Deadlock(block [3]uint32, cause string) {
	steps := []step{{Text: fmt.Sprintf("in block (%d,%d,%d) of {}", block[0], block[1], block[2]), Symbol: l.Kernel}, {Text: cause}}
	report(finding.Deadlock, "Barrier error: the threads of a block wait for ever", 1, steps...)
}

// Fault reports a bad address that no check has seen first, as in a call of printf.
func (l *Launch) Fault(block [3]uint32, cause string) {
	steps := []step{{Text: fmt.Sprintf("in block (%d,%d,%d) of {}", block[0], block[1], block[2]), Symbol: l.Kernel}, {Text: cause}}
	report(finding.OutOfBounds, "Invalid access that has ended a kernel", 1, steps...)
}

var remedies = map[race.Cause][2]string{
	race.OtherLane:   {"lanes of a warp", "put __syncwarp() between them"},
	race.OtherWarp:   {"warps of a block", "put __syncthreads() between them, or make both atomic"},
	race.OtherBlock:  {"blocks", "make both atomic, or order them by a flag with __threadfence() on both sides"},
	race.OtherStream: {"streams", "order the streams with an event, or use one"},
	race.NarrowScope: {"atomics whose scope is too narrow", "give both a scope that has the two threads"},
	race.NoAcquire:   {"threads that lack a fence", "the second has read a flag that would order them; put __threadfence() after that read"},
}

func reportRaces(races []*race.Race) {
	for _, r := range races {
		space, where := "global", locate(uintptr(r.Address))
		if r.Later.Shared {
			space, where = "shared", nil
		}
		steps := append(append(describeAccess(r.Later, r.Earlier, "a"), describeAccess(r.Earlier, r.Later, "and a")...), where...)
		report(finding.Race, fmt.Sprintf("Race reported in %s memory between %s", space, remedies[r.Cause][0]), r.Count, append(steps, step{Text: remedies[r.Cause][1]})...)
	}
}

func describeAccess(a, other race.Access, article string) []step {
	l := a.Label.(label)
	what := article + " " + verb(a.Writes)
	if a.Size == 0 {
		return []step{{Text: fmt.Sprintf("%s by %s in %s", what, l.name, l.Stream), Callers: frames(l.callers)}}
	}
	if a.Scope != 0 {
		what += []string{cpuimage.BlockScope: " (atomic in its block)", " (atomic in its cluster)", " (atomic or volatile)"}[a.Scope]
	}
	steps := []step{byThread(fmt.Sprintf("%s of size %d by", what, a.Size), l.name, a.Block, a.Thread, l.block, a.Place)}
	if a.Operation != other.Operation {
		steps = append(steps, step{Text: "which was launched in " + l.Stream, Callers: frames(l.callers)})
	}
	return steps
}
