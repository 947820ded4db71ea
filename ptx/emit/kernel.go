package emit

import (
	"fmt"
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/ptx/ir"
	"goffload/ptx/pass"
	"goffload/ptx/translate"
)

// Kernel writes a kernel's versions and its struct kernel. One that is refused has no versions.
func (file *File) Kernel(k *translate.Kernel, finished pass.Kernel) {
	symbol := global(cpuimage.KernelPrefix + k.Name)
	var params []string
	for i, offset := range k.ParamOffsets {
		params = append(params, word(offset), word(k.Params[i].Size))
	}
	sizes := func(directive string, absent int64) []int64 {
		if given := k.Directives[directive]; len(given) > 0 {
			return slices.Concat(given, []int64{1, 1})
		}
		return []int64{absent, absent, absent}
	}
	most, required := sizes("maxntid", 0), sizes("reqntid", 0)
	cluster := sizes("reqnctapercluster", 0)
	_, needsCluster := k.Directives["explicitcluster"]
	run, refusal, runRange, measure, versions := "null", "null", "null", "null", "null"
	var threadSize, localSize int64
	if k.Refusal != "" {
		refusal = file.string(k.Refusal)
	} else {
		runRange, measure = file.function("goffload_run_range"), file.function("goffload_measure")
		versions, threadSize = file.versions(finished)
		if localSize = pass.LocalSize(finished.Versions[len(finished.Versions)-1].Code); file.FirstABI {
			run = file.firstEntry(k.Name, symbol)
		}
	}
	guarded, named := "null", "null"
	if file.AddressSanitizer || file.Checked {
		var parts, names []string
		for _, part := range k.Shared.Parts {
			if part.Size > 0 {
				parts, names = append(parts, word(part.Offset), word(part.Size)), append(names, part.Name)
			}
		}
		guarded, named = file.constant(record(append(parts, word(0), word(0))...)), file.string(strings.Join(names, " "))
	}
	const page, leastThreads = 4096, 64 // that a runtime of version 1 has memory for
	exported := record("ptr "+run, "ptr "+refusal, "ptr "+file.constant(record(params...)), word(len(k.ParamOffsets)), word(k.ParamsSize),
		word(k.Shared.Size+2*pass.Margin+page), word(k.Shared.Used), word(localSize), word(threadSize+groupSize+warpSize+blockSize+2*pass.Margin/leastThreads+page),
		word(most[0]*most[1]*most[2]), word(required[0]), word(required[1]), word(required[2]), "ptr "+runRange, "ptr "+measure,
		word(cluster[0]), word(cluster[1]), word(cluster[2]), flag(needsCluster))
	fmt.Fprintf(&file.text, "%s = protected constant %s\n", symbol, record(exported, "ptr "+versions, "ptr "+guarded, "ptr "+named, word(k.Shared.Size)))
	if file.Quick && k.Refusal == "" {
		fmt.Fprintf(&file.text, "%s = constant %s\n", global(cpuimage.QuickPrefix+k.Name), long(int64(finished.Versions[0].Code.Size())))
	}
	if finished.OneLane != "" {
		fmt.Fprintf(&file.text, "%s = constant %s\n", global(cpuimage.OneLanePrefix+k.Name), byteArray(finished.OneLane))
	}
}

// function returns the symbol of one of the support library's, for its address.
func (file *File) function(name string) string {
	file.declare(global(name), "declare hidden i32 %s(...)", global(name))
	return global(name)
}

func (file *File) firstEntry(name, kernel string) string {
	symbol := global(name + ".run")
	fmt.Fprintf(&file.text, `define internal i32 %s(ptr %%l, i32 %%x, i32 %%y, i32 %%z) {
%%status = call i32 %s(ptr %s, ptr %%l, i32 %%x, i32 %%y, i32 %%z)
ret i32 %%status
}
`, symbol, file.function("goffload_run_block"), kernel)
	return symbol
}

// versions returns their table, and the largest of their stacks.
func (file *File) versions(k pass.Kernel) (table string, largest int64) {
	var rows []string
	for i, v := range k.Versions {
		l, number, as := levelOf(v.Target), 1, iterating
		if l != nil {
			number = l.number
		}
		if v.Waits {
			as = waiting
		}
		size, reserve := stackSize(k, v)
		run := "null"
		if i == 0 || !file.Quick {
			run = file.define(v.Code, l, as, fmt.Sprint(".", i))
		}
		if file.Quick { // its temporaries share no slots
			size *= 2
		}
		rows = append(rows, record("ptr "+run, word(number), word(v.Lanes), word(v.Needs),
			flag(v.Waits), flag(v.Yields), flag(k.Polls && v.Waits), flag(v.Code.Flushes), long(size), long(reserve)))
		largest = max(largest, size)
	}
	return file.constant(record(rows...)), largest
}

// stackSize errs on the large side, since only the pages that are used take memory.
// If the kernel can recurse, a call fails unless the reserve is left.
func stackSize(k pass.Kernel, v pass.Version) (size, reserve int64) {
	const forLibc, forHelpers, page = 64 << 10, 16 << 10, 4096
	const spread = 11 * 64 // so that the stacks' tops fall into different sets of a cache
	for _, f := range k.Callees {
		reserve += frameSize(f)
	}
	reserve += forLibc
	size = reserve + forHelpers + frameSize(v.Code)
	switch {
	case !k.Recurses:
		reserve = 0
	case v.Waits: // twice the most that CUDA allows a thread
		size += 1 << 20
	default:
		size += 8 << 20
	}
	return (size+page-1)/page*page + spread, reserve
}

// frameSize allows for every value to be spilled twice, with the temporaries that it may take.
func frameSize(f *ir.Func) (size int64) {
	for v := range f.Values {
		switch size += 2 * max(v.Type.Size(), 8) * int64(max(v.Type.Lanes(), 2)); {
		case v.Op == ir.Local:
			size += v.Imm + v.Aux
		case v.Op.IsArithmetic() && v.Imm != ir.Nearest:
			size += 2 << 10
		}
	}
	return size + 4<<10
}
