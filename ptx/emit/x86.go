package emit

import (
	"fmt"
	"strings"

	"goffload/ptx/ir"
	"goffload/ptx/pass"
)

// This file and the support library have all that is particular to x86-64.

// A level is one of the instruction set's.
type level struct {
	pass.Target
	number     int
	attributes string
}

const v3Features = "+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+popcnt,+movbe,+fast-gather"

// levels has the best first. Any other processor runs one lane at a time.
var levels = []*level{
	{
		pass.Target{Name: "v4", VectorBytes: 64, MasksCheaply: true, ConvertsLongs: true}, 4,
		`"target-cpu"="x86-64-v4" "target-features"="` + v3Features + `,+avx512f,+avx512vl,+avx512bw,+avx512dq,+avx512cd" "prefer-vector-width"="512" "min-legal-vector-width"="512"`,
	},
	{pass.Target{Name: "v3", VectorBytes: 32, HasHalves: true}, 3, `"target-cpu"="x86-64-v3" "target-features"="` + v3Features + `"`},
}

// Targets returns those to make vectors for: the best for a processor of the given level, or for level 0 all.
func Targets(processor int) (targets []*pass.Target) {
	for _, l := range levels {
		if processor == 0 || l.number <= processor && targets == nil {
			targets = append(targets, &l.Target)
		}
	}
	return targets
}

func levelOf(t *pass.Target) *level {
	for _, l := range levels {
		if &l.Target == t {
			return l
		}
	}
	return nil
}

const triple = `target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
`

// suspend passes on to the next group; see struct group. It comes back with the group in the same register.
// Every other is lost, so the compiler saves just those that are live.
func (w *writer) suspend() {
	clobbers := strings.Fields("rax rbx rcx rdx rsi r8 r9 r10 r11 r12 r13 r14 r15 memory flags")
	vectors := 16
	if w.hasMaskRegisters() {
		vectors, clobbers = 32, append(clobbers, strings.Fields("k0 k1 k2 k3 k4 k5 k6 k7")...)
	}
	for i := range vectors {
		clobbers = append(clobbers, fmt.Sprint("xmm", i))
	}
	const code = "leaq 1f(%rip), %rax; movq %rsp, (%rdi); movq %rax, 8(%rdi); movq %rbp, 16(%rdi); " +
		"movq 24(%rdi), %rdi; movq (%rdi), %rsp; movq 16(%rdi), %rbp; jmpq *8(%rdi); 1:"
	w.do(`call void asm sideeffect "%s", "{rdi},~{%s}"(ptr %%group)`, code, strings.Join(clobbers, "},~{"))
}

// withRounding writes code that runs under another rounding. Its operands and its result pass through
// volatile memory, which keeps it between the two changes of mode.
func (w *writer) withRounding(mode ir.Rounding, v *ir.Value, compute func(args []string) string) string {
	pin := func(t ir.Type, x string) string {
		slot := w.alloca(t.Size()*int64(max(t.Lanes(), 1)), 64)
		w.do("store volatile %s %s, ptr %s, align 1", w.typeOf(t), x, slot)
		return slot
	}
	unpin := func(t ir.Type, slot string) string {
		return w.let("load volatile %s, ptr %s, align 1", w.typeOf(t), slot)
	}
	control := func(instruction, slot string) {
		w.do(`call void asm sideeffect "%s $0", "*m,~{memory}"(ptr elementtype(i32) %s)`, instruction, slot)
	}
	args, before := make([]string, len(v.Args)), w.alloca(4, 4)
	for i, a := range v.Args {
		args[i] = pin(a.Type, w.name(a))
	}
	control("stmxcsr", before)
	bits := map[ir.Rounding]int{ir.Downward: 1, ir.Upward: 2, ir.TowardZero: 3}[mode] << 13
	control("ldmxcsr", pin(ir.I32, w.let("or i32 %s, %d", unpin(ir.I32, before), bits)))
	for i, a := range v.Args {
		args[i] = unpin(a.Type, args[i])
	}
	result := pin(v.Type, compute(args))
	control("ldmxcsr", before)
	return unpin(v.Type, result)
}
