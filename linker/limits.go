package linker

import (
	"bytes"
	"fmt"
	"strconv"

	"goffload/internal/lazy"
	"goffload/ptx"
)

// The limits of every NVIDIA GPU, in bytes.
const (
	maxConstants     = 64 << 10
	maxStaticShared  = 48 << 10
	maxParameters    = 32764
	maxOldParameters = 4096 // before PTX 8.1
)

var (
	versionDirective = lazy.Regexp(`(?m)^\.version (\d+\.\d)`)
	specificTarget   = lazy.Regexp(`(?m)^\.target sm_\d+[af]`) // which may have more static shared memory
)

// FitPTX refuses finished PTX that no GPU would load. Without ptxas nothing else would until then, and the CPU device
// would run it. It returns the PTX with a version that allows its kernels' parameters. name makes a symbol readable.
func FitPTX(text []byte, name func(symbol string) string) ([]byte, error) {
	module, err := ptx.Parse(string(text))
	if err != nil {
		return text, nil //nolint:nilerr // it is for ptxas or the driver to judge
	}
	if size, largest := constants(module); size > maxConstants {
		return nil, fmt.Errorf("device code has %d bytes of constant memory, and a GPU has room for %d; move %s to global memory, as with __device__ const",
			size, maxConstants, name(largest.Name))
	}
	head, shared := text[:min(len(text), 1024)], newSharedUse(module)
	for _, f := range module.Functions {
		if !f.Kernel {
			continue
		}
		switch size := extent(f.Params); {
		case size > maxParameters:
			return nil, fmt.Errorf("kernel %s has %d bytes of parameters, and a GPU takes %d; pass a pointer to device memory", name(f.Name), size, maxParameters)
		case size > maxOldParameters:
			text = raiseVersion(text, 8.1)
		}
		if size := shared.of(f); size > maxStaticShared && !specificTarget().Match(head) {
			return nil, fmt.Errorf("kernel %s has %d bytes of static shared memory, and a GPU allows %d; make them dynamic", name(f.Name), size, maxStaticShared)
		}
	}
	return text, nil
}

func raiseVersion(text []byte, least float64) []byte {
	m := versionDirective().FindSubmatch(text)
	if m == nil {
		return text
	}
	if version, _ := strconv.ParseFloat(string(m[1]), 64); version >= least {
		return text
	}
	return bytes.Replace(text, m[0], fmt.Appendf(nil, ".version %.1f", least), 1)
}

// extent returns the size of variables that are laid out in order.
func extent(variables []*ptx.Variable) (size int64) {
	for _, v := range variables {
		size += -size&(max(v.Align, 1)-1) + v.Size
	}
	return size
}

func constants(module *ptx.Module) (size int64, largest *ptx.Variable) {
	var all []*ptx.Variable
	for _, v := range module.Variables {
		if v.Space != "const" || v.Extern {
			continue
		}
		if all = append(all, v); largest == nil || v.Size > largest.Size {
			largest = v
		}
	}
	return extent(all), largest
}

// sharedUse has, for each function and shared variable, its own bytes and the names that it mentions.
type sharedUse struct {
	bytes    map[string]int64
	mentions map[string][]string
	total    int64
}

func newSharedUse(module *ptx.Module) *sharedUse {
	u := &sharedUse{bytes: map[string]int64{}, mentions: map[string][]string{}}
	for _, v := range module.Variables {
		u.declare(v.Name, v)
	}
	for _, f := range module.Functions {
		u.read(f.Name, f.Body)
	}
	return u
}

func (u *sharedUse) declare(owner string, v *ptx.Variable) {
	if v.Space == "shared" && !v.Extern {
		u.bytes[owner] += v.Size
		u.total += v.Size
	}
}

func (u *sharedUse) read(function string, block ptx.Block) {
	for _, statement := range block {
		switch s := statement.(type) {
		case ptx.Block:
			u.read(function, s)
		case *ptx.Variable:
			u.declare(function, s)
		case *ptx.Instruction:
			for _, o := range s.Operands {
				if o.Name != "" && o.Name[0] != '%' {
					u.mentions[function] = append(u.mentions[function], o.Name)
				}
			}
		}
	}
}

// of returns the static shared memory of a kernel and of all that it calls by name, without any padding.
func (u *sharedUse) of(kernel *ptx.Function) (size int64) {
	if u.total <= maxStaticShared {
		return u.total
	}
	seen := map[string]bool{}
	for pending := []string{kernel.Name}; len(pending) > 0; pending = pending[1:] {
		if name := pending[0]; !seen[name] {
			seen[name] = true
			size += u.bytes[name]
			pending = append(pending, u.mentions[name]...)
		}
	}
	return size
}
