package linker

import (
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"goffload/bundler"
)

// An Input is the relocatable device code of one object, for one architecture.
type Input struct {
	Name    string // the object's
	Symbols []bundler.Symbol
	// Lazy code is linked only if other code needs a symbol of it.
	Lazy bool
}

// Resolve does for device code what a linker does with objects and archives. It returns
// which inputs to link, and for each symbol that none of those defines, the ones that need it.
func Resolve(inputs []Input) (taken []bool, undefined map[string][]string, err error) {
	taken = make([]bool, len(inputs))
	var queue []int
	definer := map[string]int{}
	for _, lazy := range []bool{false, true} {
		for i, in := range inputs {
			if in.Lazy != lazy {
				continue
			}
			if !lazy {
				taken[i], queue = true, append(queue, i)
			}
			for _, s := range in.Symbols {
				if _, known := definer[s.Name]; s.Defined && !known {
					definer[s.Name] = i
				}
			}
		}
	}

	undefined, strong := map[string][]string{}, map[string]string{}
	for ; len(queue) > 0; queue = queue[1:] {
		in := inputs[queue[0]]
		for _, s := range in.Symbols {
			switch i, defined := definer[s.Name]; {
			case s.Defined && !s.Weak && strong[s.Name] != "":
				return nil, nil, fmt.Errorf("%s and %s both define %s; make it static or inline, or define it once",
					strong[s.Name], in.Name, demangle.Filter(s.Name))
			case s.Defined && !s.Weak:
				strong[s.Name] = in.Name
			case !s.Needed() || strings.HasPrefix(s.Name, "llvm."):
			case !defined:
				undefined[s.Name] = append(undefined[s.Name], in.Name)
			case !taken[i]:
				taken[i], queue = true, append(queue, i)
			}
		}
	}
	return taken, undefined, nil
}
