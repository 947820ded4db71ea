package linker

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

// indexVariables are CUDA's, each with its special register.
var indexVariables = []struct{ name, register string }{
	{"threadIdx", "tid"}, {"blockIdx", "ctaid"}, {"blockDim", "ntid"}, {"gridDim", "nctaid"},
}

// localExpression matches a constant expression whose operand has become an instruction.
var localExpression = lazy.Regexp(`\b(getelementptr|ptrtoint)((?: [a-z]+)*) \(([^()]*%goffload\.index\.[^()]*)\)`)

// BindIndices stands in for the definitions of threadIdx and the like, which an optimized module
// in textual IR only declares. As under nvcc, a function that needs the address of one gets a copy on its stack.
func BindIndices(module []byte) (bound []byte, changed bool) {
	for _, v := range indexVariables {
		before, rest, declared := bytes.Cut(module, []byte("\n@"+v.name+" = "))
		declaration, after, _ := bytes.Cut(rest, []byte("\n"))
		if declared && bytes.Contains(declaration, []byte("addrspace(4) ")) {
			module, changed = bindIndex(unlist(string(before)+"\n"+string(after), v.name), v.name, v.register), true
		}
	}
	return module, changed
}

func indexAddress(name string) string { return "addrspacecast (ptr addrspace(4) @" + name + " to ptr)" }

var keptList = lazy.Regexp(`(?m)^(@(?:llvm\.compiler\.used|__clang_gpu_used_external) = [a-z_ ]+)\[\d+ x ptr\] \[(.*)\]`)

// unlist takes a variable off clang's lists of what to keep. It gets there if a __host__ __device__ function names it, and may be defined too.
func unlist(module, name string) string {
	return keptList().ReplaceAllStringFunc(module, func(line string) string {
		m := keptList().FindStringSubmatch(line)
		items := slices.DeleteFunc(ir.Split(m[2]), func(item string) bool { return item == "ptr "+indexAddress(name) })
		return fmt.Sprintf("%s[%d x ptr] [%s]", m[1], len(items), strings.Join(items, ", "))
	})
}

func bindIndex(module, name, register string) []byte {
	var out bytes.Buffer
	for rest := module; rest != ""; {
		before, after, _ := strings.Cut(rest, "\ndefine ")
		out.WriteString(before)
		if after == "" {
			break
		}
		header, after, _ := strings.Cut(after, "\n")
		body, after, _ := strings.Cut(after, "\n}")
		if strings.Contains(body, indexAddress(name)) {
			body = readMembers(body, name, register)
		}
		if strings.Contains(body, indexAddress(name)) {
			body = copyIndex(body, name, register)
		}
		fmt.Fprintf(&out, "\ndefine %s\n%s\n}", header, body)
		rest = after
	}
	for _, axis := range "xyz" {
		if intrinsic := readRegister(register, axis); !strings.Contains(module, intrinsic) {
			fmt.Fprintf(&out, "declare i32 %s\n", intrinsic)
		}
	}
	return out.Bytes()
}

func readRegister(register string, axis rune) string {
	return fmt.Sprintf("@llvm.nvvm.read.ptx.sreg.%s.%c()", register, axis)
}

var (
	memberLoad = lazy.Regexp(`^(.* = )load i32, ptr (?:getelementptr[a-z ]*\([^,]+, ptr )?addrspacecast \(ptr addrspace\(4\) @(\w+) to ptr\)` +
		`((?:, i\d+ \d+)*)\)?, align \d+(, !dbg !\d+)?`)
	// memberAxes tells a member by the indices of its address: none, a field's number, or an offset in bytes.
	memberAxes = map[string]rune{"": 'x', ", i32 0, i32 1": 'y', ", i32 0, i32 2": 'z', ", i64 4": 'y', ", i64 8": 'z'}
)

// readMembers has the loads of single members, which need no copy, read their registers.
func readMembers(body, name, register string) string {
	lines := strings.Split(body, "\n")
	for i, line := range lines {
		if !strings.Contains(line, "@"+name) {
			continue
		}
		if m := memberLoad().FindStringSubmatch(line); m != nil && m[2] == name && memberAxes[m[3]] != 0 {
			lines[i] = m[1] + "call i32 " + readRegister(register, memberAxes[m[3]]) + m[4]
		}
	}
	return strings.Join(lines, "\n")
}

// copyIndex rewrites a function's body to use a copy that it makes on entry.
func copyIndex(body, name, register string) string {
	var entry strings.Builder
	if !strings.HasPrefix(body, " ") { // the first block has a label
		label, rest, _ := strings.Cut(body, "\n")
		entry.WriteString(label + "\n")
		body = rest
	}
	local := "%goffload.index." + name
	fmt.Fprintf(&entry, "  %s = alloca [3 x i32], align 4\n", local)
	for i, axis := range "xyz" {
		fmt.Fprintf(&entry, "  %s.%c = call i32 %s\n", local, axis, readRegister(register, axis))
		fmt.Fprintf(&entry, "  %s.%c.at = getelementptr inbounds i32, ptr %[1]s, i32 %[3]d\n", local, axis, i)
		fmt.Fprintf(&entry, "  store i32 %s.%c, ptr %[1]s.%[2]c.at, align 4\n", local, axis)
	}
	// A tail call would promise not to touch the stack.
	body = strings.NewReplacer(indexAddress(name), local, " tail call ", " call ").Replace(body)
	for n := 0; ; n++ {
		m := localExpression().FindStringSubmatch(body)
		if m == nil {
			return entry.String() + body
		}
		value := fmt.Sprintf("%s.%d", local, n)
		fmt.Fprintf(&entry, "  %s = %s%s %s\n", value, m[1], m[2], m[3])
		body = strings.ReplaceAll(body, m[0], value)
	}
}
