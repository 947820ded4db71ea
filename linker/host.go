package linker

import (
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
	Marks      []byte
	Containers []byte
}

var (
	placeholder = lazy.Regexp(`\[[01] x i8\] zeroinitializer, section "\` + bundler.FatbinSection + `"`)
	constructor = lazy.Regexp(`i32 65535(, ptr @` + bundler.CUDAConstructor + `\b)`)
	protected   = lazy.Regexp(`(?m)^((?:define|declare|@\S+ =)(?: \w+)*) protected `)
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
	if e.Hide {
		module = openMPTable().ReplaceAll(protected().ReplaceAll(module, []byte("$1 hidden ")), []byte("$1 hidden $2 "))
	}
	if e.Fatbinary != nil {
		module = placeholder().ReplaceAllLiteral(module, fmt.Appendf(nil, `[%d x i8] c"%s", section "%s"`, len(e.Fatbinary), escapeIR(e.Fatbinary), bundler.FatbinSection))
	}
	module = appendSection(module, bundler.UnitSection+`, "", @progbits`, e.Marks)
	return appendSection(module, fmt.Sprintf(`%s, "e", @%#x`, bundler.OffloadSection, bundler.OffloadSectionType), e.Containers)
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
