package linker

import (
	"bytes"
	"fmt"
	"strings"

	"goffload/internal/lazy"
)

var (
	orderedAccess = lazy.Regexp(`^  (?:\S+ = )?(?:load atomic|store atomic|atomicrmw|cmpxchg|fence) `)
	ordering      = lazy.Regexp(` (acquire|release|acq_rel|seq_cst)\b`)
)

const memoryBarrier = "@llvm.nvvm.membar.sys()"

// FenceAtomics makes the atomics of an NVPTX module, in textual IR, relaxed, with barriers where their order needs them.
// LLVM 19 cannot generate an ordered load, store or fence, and drops the order of the other operations.
func FenceAtomics(module []byte) []byte {
	var out []byte
	changed := false
	for line := range strings.Lines(string(module)) {
		if !orderedAccess().MatchString(line) || !ordering().MatchString(line) {
			out = append(out, line...)
			continue
		}
		barrier := fmt.Sprintf("  call void %s%s\n", memoryBarrier, debugLocation().FindString(line))
		orders := strings.Join(ordering().FindAllString(line, -1), "")
		changed = true
		if strings.HasPrefix(line, "  fence ") {
			out = append(out, barrier...)
			continue
		}
		if strings.Contains(orders, "rel") || strings.Contains(orders, "seq") {
			out = append(out, barrier...)
		}
		out = append(out, ordering().ReplaceAllLiteralString(line, " monotonic")...)
		if strings.Contains(orders, "acq") || strings.Contains(orders, "seq") {
			out = append(out, barrier...)
		}
	}
	if declaration := "declare void " + memoryBarrier; changed && !bytes.Contains(module, []byte(declaration)) {
		out = append(out, declaration+"\n"...)
	}
	return out
}
