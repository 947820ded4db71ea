// Package compile turns a PTX module into the sources of a CPU image, which runs its kernels with no GPU.
//
//	PTX ─ translate ─ pass ─ emit ─ LLVM's IR
package compile

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"

	"goffload/ptx"
	"goffload/ptx/emit"
	"goffload/ptx/ir"
	"goffload/ptx/pass"
	"goffload/ptx/translate"
)

// Options say what kind of image is wanted.
type Options struct {
	Vectors          bool // else threads run one by one, as a debugger and a sanitizer need
	Lines            bool
	AddressSanitizer bool
	Checks           translate.Checks
	// Level is that of the only processor to run it, or zero.
	Level int
	// Apart lets a large module's image have its variables and no kernel. Kernel then asks for an image with just that one.
	Apart  bool
	Kernel string
	// Quick trades that kernel's speed for the time to compile it. It gets its usual version alone, without optimization.
	Quick bool
	// FirstABI is for a runtime that knows only version 1.
	FirstABI bool
	// Dump names a pass after which to print each function in place of the image, or is "all".
	Dump string
}

// Support returns the C of the library that every image is linked with.
func Support() []byte { return emit.Support() }

// SupportFlags compile that. The scheduler runs between groups with no vzeroupper, when any use of SSE would be slow.
var SupportFlags = []string{"-std=gnu11", "-O2", "-fPIC", "-fvisibility=hidden", "-mno-implicit-float", "-fcf-protection=none"}

// Flags turn the sources into an image.
func (o Options) Flags() []string {
	flags := []string{"-w", "-fPIC", "-shared", "-nostartfiles", "-Wl,-z,noseparate-code"}
	switch {
	case o.Vectors: // reassignment, which is for AVX-512, takes minutes in a kernel with thousands of masks
		flags = append(flags, "-O2", "-Xclang", "-disable-llvm-passes", "-mllvm", "-disable-x86-domain-reassignment")
	default:
		flags = append(flags, "-O1")
	}
	if o.Quick {
		flags = append(flags, "-mllvm", "-optimize-regalloc=false", "-mllvm", "-regalloc=fast")
	}
	if o.Checks != 0 { // each check is a branch, and splitting a value's range across thousands of them takes long
		flags = append(flags, "-mllvm", "-grow-region-complexity-budget=200")
	}
	if o.AddressSanitizer { // the program has its runtime, which knows nothing of the groups' stacks
		flags = append(flags, "-fsanitize=address", "-mllvm", "-asan-stack=0")
	} else {
		flags = append(flags, "-Wl,--no-undefined")
	}
	if o.Lines {
		return flags
	}
	return append(flags, "-s")
}

// apartSize is the size of PTX, in bytes, whose kernels are worth a compile each.
const apartSize = 48 << 10

// IsLong reports whether a kernel is worth a Quick image before its full one. It goes by the length of its text.
func IsLong(text []byte, kernel string) bool {
	const long = 16 << 10 // bytes, which take about a second
	head := []byte(".entry " + kernel + "(")
	at := bytes.LastIndex(text, head) // a declaration comes before its definition
	if at < 0 || len(text) < at+len(head)+long {
		return false
	}
	body := text[at+len(head):][:long]
	return !bytes.Contains(body, []byte(".entry ")) && !bytes.Contains(body, []byte(".func "))
}

// Sources returns one file of LLVM's IR, or for a large module several, which are compiled one by one and linked. An edit to a
// kernel leaves most of them as they were. A kernel that cannot be translated fails when launched; only unreadable PTX is an error.
func (o Options) Sources(text []byte) ([][]byte, error) {
	source, m, err := o.read(string(text), o.Kernel)
	if err == nil && o.Kernel != "" && m.UsesAddresses() { // which of those there are depends on all kernels
		source, m, err = o.read(string(text), "")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lower for the CPU: %w", err)
	}
	options := &emit.Options{AddressSanitizer: o.AddressSanitizer, Checked: o.Checks != translate.NoChecks, FirstABI: o.FirstABI, Quick: o.Quick}
	if o.Vectors {
		options.Targets = emit.Targets(o.Level)
	}
	if o.Lines {
		options.Files = source.Files
	}
	c := compilation{Module: m, options: options, pipeline: &pass.Pipeline{Targets: options.Targets, Addressed: m.Addressed, Quick: o.Quick}}
	c.pipeline.ChecksBounds, c.pipeline.ChecksAll = o.Checks == translate.BoundsChecks, o.Checks == translate.AllChecks
	var dump []byte
	if o.Dump != "" {
		c.pipeline.After = func(name string, f *ir.Func) {
			if o.Dump == name || o.Dump == "all" {
				dump = fmt.Appendf(dump, "; after %s\n%s\n", name, f)
			}
			if invalid := f.Verify(); invalid != nil && err == nil {
				err = fmt.Errorf("after %s: %s: %w", name, f.Name, invalid)
			}
		}
	}
	var files [][]byte
	switch {
	case o.Kernel != "":
		files = c.oneKernel(o.Kernel)
	case o.Apart && len(text) > apartSize && len(m.Kernels) > 1:
		files = [][]byte{c.common(emit.NewFile(options), true)}
	default:
		files = c.whole()
	}
	if o.Dump != "" {
		return [][]byte{dump}, err
	}
	return files, nil
}

func (o Options) read(text, kernel string) (*ptx.Module, *translate.Module, error) {
	source, err := ptx.ParseFor(text, kernel)
	if err != nil {
		return nil, nil, err
	}
	return source, translate.New(source, translate.Options{Lines: o.Lines, RedZones: o.AddressSanitizer || o.Checks != translate.NoChecks, Checks: o.Checks}), nil
}

type compilation struct {
	*translate.Module
	options  *emit.Options
	pipeline *pass.Pipeline
}

func (c compilation) kernel(source *ptx.Function) (k *translate.Kernel, finished pass.Kernel) {
	if k = c.Kernel(source); k.Code != nil {
		finished = c.pipeline.Kernel(k.Code)
	}
	return k, finished
}

func (c compilation) variables() []*translate.Variable {
	return slices.DeleteFunc(slices.Clone(c.Variables), func(v *translate.Variable) bool { return v.Refusal != "" })
}

// symbols returns all that has an address.
func (c compilation) symbols() (names []string) {
	for _, v := range c.variables() {
		if names = append(names, v.Symbol()); v.Managed {
			names = append(names, v.PointerSymbol())
		}
	}
	return append(names, c.AddressedSymbols()...)
}

// common ends a file with what an image has once.
func (c compilation) common(file *emit.File, kernelsApart bool) []byte {
	for _, v := range c.variables() {
		file.Variable(v)
	}
	for _, f := range c.Addressed() {
		file.Addressed(c.pipeline.Function(f))
	}
	for _, l := range c.Launchables() {
		file.Launchable(l)
	}
	var symbols, apart []string
	if kernelsApart {
		symbols = c.symbols()
		for _, k := range c.Kernels {
			apart = append(apart, k.Name)
		}
	}
	file.Module(symbols, apart)
	return file.Text()
}

// oneKernel leaves the image empty if there is no such kernel.
func (c compilation) oneKernel(name string) [][]byte {
	c.options.Imports = map[string]int{}
	for i, symbol := range c.symbols() {
		c.options.Imports[symbol] = i
	}
	file := emit.NewFile(c.options)
	if i := slices.IndexFunc(c.Kernels, func(k *ptx.Function) bool { return k.Name == name }); i >= 0 {
		file.Kernel(c.kernel(c.Kernels[i]))
	}
	file.Module(nil, nil)
	return [][]byte{file.Text()}
}

// partSize is about a second's work for clang, in values. A kernel costs as much as some, however short it is.
const partSize, perKernel = 12_000, 60

// whole cuts between neighbouring kernels, the more likely the larger they are. The lot is drawn from a name, so that no cut
// depends on another. Each part has copies of the functions that it calls, and goes on while those outweigh its own code.
func (c compilation) whole() (files [][]byte) {
	file, seenIn := emit.NewFile(c.options), map[*ir.Func]int{}
	var before, own, copied int
	for _, source := range c.Kernels {
		k, finished := c.kernel(source)
		size := perKernel
		for _, v := range finished.Versions {
			size += v.Code.Size()
		}
		for _, f := range finished.Callees {
			if _, seen := seenIn[f]; !seen {
				size += f.Size()
			}
		}
		if own > copied && int(crc32.ChecksumIEEE([]byte(k.Name))%(2*partSize)) < before+size && before+size > 0 {
			files, file, own, copied = append(files, file.Text()), emit.NewFile(c.options), 0, 0
		}
		for _, f := range finished.Callees {
			if part, seen := seenIn[f]; seen && part != len(files) {
				copied += f.Size()
			}
			seenIn[f] = len(files)
		}
		file.Kernel(k, finished)
		before, own = size, own+size
	}
	if files != nil {
		files, file = append(files, file.Text()), emit.NewFile(c.options)
	}
	return append(files, c.common(file, false))
}
