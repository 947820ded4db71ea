package check

// #include "check.h"
import "C"

import (
	"fmt"
	"sync"
	"syscall"
	"unsafe"

	"goffload/runtime/finding"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// An arena gives out each address once, until it has gone round. So a stale pointer leads to nothing else for long.
type arena struct {
	ranges.Range
	next uintptr
	live ranges.Map[struct{}]
}

// The device's own memory lies in one, and what the host may use too in the other.
var guarded, open arena

const arenaSize, largePage = 1 << 40, 2 << 20

func reserveArenas() error {
	for _, a := range []*arena{&guarded, &open} {
		start, _, errno := syscall.Syscall6(syscall.SYS_MMAP, 0, arenaSize, syscall.PROT_READ|syscall.PROT_WRITE,
			syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS|syscall.MAP_NORESERVE, ^uintptr(0), 0)
		if errno != 0 {
			return fmt.Errorf("goffload check needs 2 TiB of addresses (%w); lift ulimit -v, and let the system overcommit", errno)
		}
		a.Range, a.next = ranges.Of(start, arenaSize), start
		advise(a.Range, syscall.MADV_HUGEPAGE) // else guarding it would take a step for each small page
	}
	protect(syscall.PROT_NONE)
	C.goffload_guard_range(C.u64(guarded.Start), arenaSize)
	return nil
}

func advise(r ranges.Range, advice uintptr) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, r.Start, uintptr(r.Size()), advice) // it is only advice
}

// take returns an empty range if there is no room.
func (a *arena) take(size uint64) ranges.Range {
	for rounds := 0; rounds < 2; {
		r := ranges.Of(a.next, size)
		switch other, _, isTaken := a.live.First(r); {
		case !a.Contains(r):
			a.next, rounds = a.Start, rounds+1
		case isTaken:
			a.next = other.End
		default:
			a.next = r.End
			a.live.Insert(r, struct{}{})
			return r
		}
	}
	return ranges.Range{}
}

// giveBack returns to the system the large pages that nothing else is in, and not the one that is being filled.
func (a *arena) giveBack(r ranges.Range) {
	a.live.Delete(r.Start)
	isUsed := func(page uintptr) bool {
		_, _, isTaken := a.live.First(ranges.Of(page, largePage))
		return isTaken || page == a.next&^(largePage-1)
	}
	first, last := max(r.Start&^(largePage-1), a.Start), (r.End-1)&^(largePage-1)
	if isUsed(first) {
		first += largePage
	}
	if !isUsed(last) {
		last += largePage
	}
	if first < last {
		advise(ranges.Range{Start: first, End: min(last, a.End)}, syscall.MADV_DONTNEED)
	}
}

var visitors struct {
	sync.Mutex
	count int
}

func protect(protection uintptr) {
	if _, _, errno := syscall.Syscall(syscall.SYS_MPROTECT, guarded.Start, arenaSize, protection); errno != 0 {
		libc.Fatal("cannot guard the device's memory: %v", errno)
	}
}

// Visit opens the device's memory, which is otherwise closed so that the host's accesses show, until its result is called.
func Visit() (leave func()) {
	if !On() {
		return func() {}
	}
	visitors.Lock()
	defer visitors.Unlock()
	if visitors.count++; visitors.count == 1 {
		protect(syscall.PROT_READ | syscall.PROT_WRITE)
	}
	return func() {
		visitors.Lock()
		defer visitors.Unlock()
		if visitors.count--; visitors.count == 0 {
			protect(syscall.PROT_NONE)
		}
	}
}

// watchHost reports the first fault, and lets the program go on.
func watchHost() {
	t := C.goffload_await_trespass()
	callers := unsafe.Slice((*uintptr)(unsafe.Pointer(&t.callers)), t.depth)
	steps := append([]finding.Step{{Text: "by the host", Callers: frames(callers)}}, locate(uintptr(t.address))...)
	report(finding.DevicePointer, "Invalid "+verb(t.writes != 0)+" of device memory on the host", 1,
		append(steps, finding.Step{Text: "copy it with cudaMemcpy, or allocate it with cudaMallocManaged"})...)
	Visit()
	C.goffload_forgive()
}
