package plan

import (
	"bytes"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
)

// splitsDevice reports whether a CUDA device pass leaves optimization to another job. That is keyed by the IR, so the cache
// answers it after an edit to host code. It cannot name the line of a loop that it failed to unroll, nor go to a launcher.
// It also gives values names, which relocatable code would keep.
func (p *planner) splitsDevice(c pass) bool {
	spoils := func(a cmdline.Arg) bool {
		wantsLines := a.Name == "-W" && slices.Contains([]string{"pass-failed", "error=pass-failed", "everything"}, a.Value)
		return a.Reaches(c.kind(), c.arch) && (wantsLines || !a.Is(cmdline.SurvivesBitcode|cmdline.ShapesOnlyIR))
	}
	return p.Optimized(c.kind(), c.arch) && p.Launcher == nil && !p.Relocatable() && !p.reachesOutside && !slices.ContainsFunc(p.Args, spoils)
}

// cudaModule adds a device pass, and returns its optimized IR.
func (p *planner) cudaModule(c pass) string {
	written, given, optimized := c.temp(".written.ll"), c.temp(".given.ll"), c.temp(".ll")
	if !p.splitsDevice(c) {
		p.runPass(p.dumping(c), optimized, "-S", "-emit-llvm")
		return optimized
	}
	// The order of a value's uses can change what the optimizer does.
	p.runPass(p.dumping(c).with("-Xclang", "-emit-llvm-uselists"), written, toUnoptimizedText...)
	// After an edit to host code, only the host pass has more work after it. After any other, the order makes no difference.
	p.graph[len(p.graph)-1].Yields = true
	p.runPass(c, optimized, "-S", "-emit-llvm")
	whole := p.takeBack()
	p.repeatable(p.step(c.source, "drop source offsets", steps.DropOffsets{}, []string{written}, given), c.source).Target = c.target()
	// Clang's driver gives a device pass the same.
	args := append(p.codegenFlags(c), "-mllvm", "-enable-memcpyopt-without-libcalls", "-S", "-emit-llvm", "-o", "-", given)
	j := p.repeatable(p.command(c.source, "optimize", args, []string{given}, optimized), c.source)
	j.Target, j.Stdout, j.Keeps, j.FromSource = c.target(), optimized, isNotModuleID, whole
	p.classify(j, c)
	return optimized
}

// isNotModuleID drops the comment that names a temporary file.
func isNotModuleID(line []byte) bool { return !bytes.HasPrefix(line, []byte("; ModuleID = ")) }
