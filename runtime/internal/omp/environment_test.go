package omp

import (
	"runtime"
	"strings"
	"testing"

	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// hostWords returns n words of C memory, and the item that maps some of them.
func hostWords(t *testing.T, n int) ([]uintptr, func(first, count int, bits mapType) item) {
	base := libc.Alloc(uint64(8*n), 8)
	t.Cleanup(func() { libc.Free(base) })
	words := libc.Slice[uintptr](base, n)
	clear(words)
	return words, func(first, count int, bits mapType) item {
		return item{base: base, begin: base + uintptr(8*first), size: uint64(8 * count), mapType: bits}
	}
}

func onCPU(t *testing.T) *device.Device {
	runtime.LockOSThread()
	must(t, cpu.Install(0))
	system, err := device.Open(false)
	must(t, err)
	return system.Devices[0]
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if err != nil {
			t.Fatalf("step %d: %v", i, err)
		}
	}
}

func TestAConstructCountsOnce(t *testing.T) {
	e := environment{device: onCPU(t)}
	host, part := hostWords(t, 4)
	host[1] = 7
	must(t, e.enter([]item{part(0, 4, 0), part(1, 1, mapTo), part(2, 1, mapTo)}))
	host[1] = 8
	must(t, e.exit([]item{part(1, 1, mapFrom)}))
	if host[1] != 7 || e.lookUp(part(0, 0, 0).begin) != 0 {
		t.Errorf("host has %d, and the mapping is at %#x", host[1], e.lookUp(part(0, 0, 0).begin))
	}
}

func TestDeleteLeavesAHold(t *testing.T) {
	e := environment{device: onCPU(t)}
	_, part := hostWords(t, 1)
	must(t, e.enter([]item{part(0, 1, mapHold)}), e.enter([]item{part(0, 1, 0)}), e.exit([]item{part(0, 1, mapDelete)}))
	held := e.lookUp(part(0, 1, 0).begin)
	must(t, e.exit([]item{part(0, 1, mapHold)}))
	if after := e.lookUp(part(0, 1, 0).begin); held == 0 || after != 0 {
		t.Errorf("at %#x while held, and at %#x after", held, after)
	}
}

func TestBothSchemesAttachAndCopiesPassOver(t *testing.T) {
	for _, scheme := range []mapType{mapPointerAndObject | mapTo, mapAttach} {
		e := environment{device: onCPU(t)}
		holder, field := hostWords(t, 3)
		_, element := hostWords(t, 4)
		section := element(2, 2, mapTo)
		holder[1] = section.base
		pointer := item{base: field(1, 1, 0).begin, begin: section.begin, size: 8, mapType: scheme}
		whole := field(0, 3, mapTo|mapFrom|mapAlways)
		must(t, e.enter([]item{whole, section, pointer}), e.update([]item{whole}))

		onDevice := libc.Slice[uintptr](e.lookUp(whole.begin), 3)
		if onDevice[1] != e.lookUp(section.begin)-16 {
			t.Errorf("scheme %#x: the device's pointer is %#x", scheme, onDevice[1])
		}
		onDevice[0], onDevice[2] = 5, 6
		must(t, e.exit([]item{whole, section, pointer}))
		if holder[0] != 5 || holder[1] != section.base || holder[2] != 6 {
			t.Errorf("scheme %#x: the host has %#x", scheme, holder)
		}
	}
}

func TestOnlyAnImplicitMapMayOverhang(t *testing.T) {
	e := environment{device: onCPU(t)}
	_, part := hostWords(t, 4)
	must(t, e.enter([]item{part(1, 2, 0)}), e.enter([]item{part(0, 4, mapImplicit|mapTo|mapAlways)}))
	if err := e.enter([]item{part(0, 4, 0)}); err == nil || !strings.Contains(err.Error(), "overlaps") {
		t.Errorf("got %v", err)
	}
}
