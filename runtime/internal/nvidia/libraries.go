package nvidia

import (
	"fmt"
	"sync"
	"sync/atomic"

	"goffload/runtime/api"
	"goffload/runtime/internal/libc"
)

var usesCUDA13 atomic.Bool

// UseCUDA13 says which toolkit's libraries the program was built for.
func UseCUDA13() { usesCUDA13.Store(true) }

// libraries has those that have been found, by name.
var libraries sync.Map

// Symbol returns the address of a function in one of the toolkit's libraries.
// That is found as if the code at caller were linked with it.
func Symbol(l api.Library, symbol string, caller uintptr) (uintptr, error) {
	major := 12
	if l == api.Rand {
		major = 10
	} else if usesCUDA13.Load() {
		major = 13
	}
	name := fmt.Sprintf("lib%s.so.%d", l.Name, major)
	library, found := libraries.Load(name)
	if !found {
		opened, err := libc.OpenFor(caller, name)
		if err != nil {
			return 0, fmt.Errorf("%s needs NVIDIA's %s (%w); install that, or add its folder to LD_LIBRARY_PATH", symbol, name, err)
		}
		library, _ = libraries.LoadOrStore(name, opened)
	}
	if address := library.(libc.Library).Symbol(symbol); address != 0 {
		return address, nil
	}
	return 0, fmt.Errorf("NVIDIA's %s is too old to have %s; update it", name, symbol)
}
