package cpu

import (
	"runtime"

	"goffload/runtime/internal/libc"
)

// A loan is C memory that a call shows the program, and that lasts as long as what holds the loan.
type loan struct{ block *block }

type block struct {
	address uintptr
	size    int
	_       *block // so that Go does not allocate it together with others, which would delay its cleanup
}

// reserve returns at least size bytes, which are the same as before if those were enough.
func (l *loan) reserve(size int) uintptr {
	if l.block == nil || l.block.size < size {
		l.block = &block{address: libc.Alloc(uint64(max(size, 1)), 16), size: size}
		if l.block.address == 0 {
			libc.Fatal("out of memory")
		}
		runtime.AddCleanup(l.block, libc.Free, l.block.address)
	}
	return l.block.address
}

func lend[T any](l *loan, values []T, size int) uintptr {
	address := l.reserve(size * len(values))
	copy(libc.Slice[T](address, len(values)), values)
	return address
}

func (l *loan) text(text string) uintptr { return lend(l, append([]byte(text), 0), 1) }
