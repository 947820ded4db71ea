package linker

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

var byValue = lazy.Regexp(`\bbyval\((.*?)\) align (\d+) [^%]*(%[\w.]+)$`)

const memcpy = "@llvm.memcpy.p0.p0.i64("

// CopyWrittenParams gives each kernel of an NVPTX module, in textual IR, a copy of the structures that it takes
// and may change. LLVM assumes that any pointer in such a parameter is to global memory, even one
// that the kernel has stored there. See testsuite/functions/dialect.cu.
func CopyWrittenParams(module []byte) (copied []byte, changed bool) {
	if !bytes.Contains(module, []byte(" byval(")) || !isForNVIDIA(module) {
		return module, false
	}
	kernels := map[string]bool{}
	for _, name := range Kernels(module) {
		kernels[name] = true
	}
	parts := strings.SplitAfter(string(module), "\n}\n")
	for i, part := range parts {
		start := strings.Index("\n"+part, "\ndefine ")
		if start < 0 {
			continue
		}
		header, body, _ := strings.Cut(part[start:], "\n")
		if f, ok := ir.ParseFunction(header); ok && kernels[f.Name] {
			parts[i] = part[:start] + header + "\n" + copyParams(f, body)
			changed = changed || parts[i] != part
		}
	}
	if changed && !bytes.Contains(module, []byte("declare void "+memcpy)) {
		parts = append(parts, "declare void "+memcpy+"ptr, ptr, i64, i1)\n")
	}
	return []byte(strings.Join(parts, "")), changed
}

func copyParams(kernel ir.Function, body string) string {
	var variables, copies string
	for n, param := range kernel.Params {
		m := byValue().FindStringSubmatch(param)
		if m == nil || strings.Contains(param, "grid_constant") || slices.ContainsFunc(strings.Fields(param), isReadOnly) {
			continue
		}
		kind, alignment, name := m[1], m[2], m[3]
		if isGridConstant(body, name) {
			continue
		}
		variable := fmt.Sprintf("%%goffload.param.%d", n)
		body = regexp.MustCompile(regexp.QuoteMeta(name)+`([^\w.])`).ReplaceAllString(body, variable+"$1")
		variables += fmt.Sprintf("  %s = alloca %s, align %s\n", variable, kind, alignment)
		copies += fmt.Sprintf("  call void %sptr align %s %s, ptr align %[2]s %[4]s, i64 ptrtoint (ptr getelementptr (%s, ptr null, i32 1) to i64), i1 false)\n",
			memcpy, alignment, variable, name, kind)
	}
	label := ""
	if !strings.HasPrefix(body, " ") {
		label, body, _ = strings.Cut(body, "\n")
		label += "\n"
	}
	return label + variables + copies + body
}

func isReadOnly(attribute string) bool { return attribute == "readonly" || attribute == "readnone" }

// isGridConstant goes by the annotation that ApplyAttributes reads.
func isGridConstant(body, param string) bool {
	for line := range strings.Lines(body) {
		if strings.Contains(line, "@llvm.var.annotation") && strings.Contains(line, " "+param+",") {
			return true
		}
	}
	return false
}
