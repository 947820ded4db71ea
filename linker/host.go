package linker

import (
	"bytes"
	"fmt"
	"strings"

	"goffload/bundler"
	"goffload/internal/lazy"
	"goffload/linker/internal/cstring"
)

// HostEdits are what package bundler does to a host object, for a host pass that
// has to stay IR.
type HostEdits struct {
	Fatbinary  []byte // takes the place of the empty one
	Unit       string // of relocatable CUDA
	Hide       bool   // protected symbols become hidden, as do OpenMP's tables
	OwnStubs   bool
	Marks      []byte
	Containers []byte
	Names      map[string]string // to register in the place of others
}

var (
	placeholder = lazy.Regexp(`\[[01] x i8\] zeroinitializer, section "\` + bundler.FatbinSection + `"`)
	constructor = lazy.Regexp(`i32 65535(, ptr @` + bundler.CUDAConstructor + `\b)`)
	protected   = lazy.Regexp(`(?m)^((?:define|declare|@\S+ =)(?: \w+)*) protected `)
	nameString  = lazy.Regexp(`\[\d+ x i8\] c"([\w$.]+)\\00"`)
	registrar   = lazy.Regexp(`(?m)^declare .* (@__cudaRegister\w+\().*\n`)
	openMPTable = lazy.Regexp(`(?m)^(@"?(?:\.offloading\.entry\.\S+|\S+\.region_id"?) = weak) (constant|global) `)
)

// Apply returns the module, in textual IR, with the edits.
func (e HostEdits) Apply(module []byte) []byte {
	priority := bundler.RegistrationPriority
	if e.Unit != "" {
		priority = bundler.RelocatablePriority
		module = bundler.ClangLinkNames().ReplaceAllFunc(module, func(name []byte) []byte { return []byte(bundler.LinkName(string(name), e.Unit)) })
	}
	module = constructor().ReplaceAll(module, fmt.Appendf(nil, "i32 %d$1", priority))
	module = dropUncalled(module)
	if e.OwnStubs {
		module = ownStubs(module, bundler.StubSuffix(e.Fatbinary))
	}
	if e.Hide {
		module = openMPTable().ReplaceAll(protected().ReplaceAll(module, []byte("$1 hidden ")), []byte("$1 hidden $2 "))
	}
	if len(e.Names) > 0 {
		module = nameString().ReplaceAllFunc(module, e.rename)
	}
	if e.Fatbinary != nil {
		module = placeholder().ReplaceAllLiteral(module, fmt.Appendf(nil, `[%d x i8] c"%s", section "%s"`, len(e.Fatbinary), escapeIR(e.Fatbinary), bundler.FatbinSection))
	}
	module = appendSection(module, bundler.UnitSection+`, "", @progbits`, e.Marks)
	return appendSection(module, fmt.Sprintf(`%s, "e", @%#x`, bundler.OffloadSection, bundler.OffloadSectionType), e.Containers)
}

var moduleID = lazy.Regexp(`\[\d+ x i8\] c"(__nv_[0-9a-f]+)\\00", section "` + bundler.NVCCModuleSection + `"`)

// NameModule gives a relocatable host module its unit in place of clang's digest of the source's path.
func NameModule(module []byte, unit string) []byte {
	module = DropSourceFolder(DropSourceOffsets(module))
	m := moduleID().FindSubmatch(module)
	if m == nil { // it has nothing to register
		return module
	}
	id := "__nv_" + unit
	constant := fmt.Appendf(nil, `[%d x i8] c"%s\00", section "%s"`, len(id)+1, id, bundler.NVCCModuleSection)
	return bytes.ReplaceAll(bytes.Replace(module, m[0], constant, 1), m[1], []byte(id))
}

var (
	implicitStub = lazy.Regexp(`(?m)^define linkonce_odr [^@\n]*@(\w*` + bundler.StubMark + `[\w$]*)\(`)
	stubName     = lazy.Regexp(`[@$]\w*` + bundler.StubMark + `[\w$]*`)
)

// ownStubs renames those that no other file can count on, with their comdats.
func ownStubs(module []byte, suffix string) []byte {
	implicit := map[string]bool{}
	for _, m := range implicitStub().FindAllSubmatch(module, -1) {
		implicit[string(m[1])] = true
	}
	return stubName().ReplaceAllFunc(module, func(name []byte) []byte {
		if implicit[string(name[1:])] {
			return []byte(string(name) + suffix)
		}
		return name
	})
}

// dropUncalled removes what clang declares for registration and does not call, which a link would take for a need.
func dropUncalled(module []byte) []byte {
	return registrar().ReplaceAllFunc(module, func(declaration []byte) []byte {
		if bytes.Count(module, registrar().FindSubmatch(declaration)[1]) == 1 {
			return nil
		}
		return declaration
	})
}

func (e HostEdits) rename(constant []byte) []byte {
	if name, ok := e.Names[string(nameString().FindSubmatch(constant)[1])]; ok {
		return fmt.Appendf(nil, `[%d x i8] c"%s\00"`, len(name)+1, name)
	}
	return constant
}

func appendSection(module []byte, section string, data []byte) []byte {
	if len(data) == 0 {
		return module
	}
	for _, line := range []string{".pushsection " + section, ".balign 8", ".ascii " + cstring.Quote(string(data)), ".popsection"} {
		module = fmt.Appendf(module, "module asm \"%s\"\n", escapeIR([]byte(line)))
	}
	return module
}

func escapeIR(data []byte) string {
	const digits = "0123456789ABCDEF"
	var b strings.Builder
	for _, c := range data {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			b.Write([]byte{'\\', digits[c>>4], digits[c&15]})
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
