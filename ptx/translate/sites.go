package translate

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/ptx"
	"goffload/ptx/ir"
)

// describe gives the values to come the site of an instruction.
func (t *translator) describe(source *ptx.Instruction) {
	t.module.sites++
	site := &ir.Site{Place: t.place(source.Location), How: howOf(source)}
	// An optimizer gives no line to an instruction that it has made from several.
	if source.Location.Line > 0 || len(t.module.files) == 0 {
		const ordinals = ^cpuimage.How(0) / cpuimage.Ordinal
		site.How += (t.module.sites%ordinals + 1) * cpuimage.Ordinal
	}
	t.Line.Site = site
}

// place makes up for a compiler that does not say where it has inlined, with the last line of the function's own file.
func (t *translator) place(l ptx.Location) string {
	const deepest = 16
	text := func(l ptx.Location) string { return fmt.Sprint(t.module.files[l.File], ":", l.Line) }
	if l.Line > 0 && (t.near.Line == 0 || l.File == t.near.File) {
		t.near = l
	}
	var lines []string
	for at := &l; at != nil && len(lines) < deepest; at = at.InlinedAt {
		if at.Line > 0 {
			lines = append(lines, text(*at))
		}
	}
	if l.InlinedAt == nil && l != t.near && t.near.Line > 0 {
		lines = append(lines, "~"+text(t.near))
	}
	return strings.Join(lines, "\n")
}

var accessing = strings.Fields("ld ldu st atom red cp ldmatrix stmatrix mbarrier")

// howOf follows PTX's memory model, in which a volatile access is a relaxed one. So is one that passes the caches, as old code has it.
// Reads and Writes say only that the instruction's accesses are the program's own.
func howOf(in *ptx.Instruction) (how cpuimage.How) {
	has := func(modifiers ...string) bool {
		return slices.ContainsFunc(in.Modifiers, func(m string) bool { return slices.Contains(modifiers, m) })
	}
	when := func(holds bool, bits cpuimage.How) {
		if holds {
			how |= bits
		}
	}
	isBarrier := in.Opcode == "mbarrier" && !has("init") || in.Opcode == "cp" && has("mbarrier")
	scope := cpuimage.How(cpuimage.DeviceScope)
	switch {
	case has("cluster") || isBarrier:
		scope = cpuimage.ClusterScope
	case has("cta", "proxy"):
		scope = cpuimage.BlockScope
	}
	when(slices.Contains(accessing, in.Opcode) || in.Opcode == "wmma" && !has("mma"), cpuimage.Reads|cpuimage.Writes)
	when(isBarrier || slices.Contains([]string{"atom", "red", "fence", "membar"}, in.Opcode) ||
		in.Opcode != "cp" && has("volatile", "relaxed", "acquire", "release", "cg", "cv", "wt"), scope*cpuimage.Strength)
	when(has("acquire", "acq_rel") || isBarrier && has("test_wait", "try_wait"), cpuimage.Acquires)
	when(has("release", "acq_rel") || isBarrier && has("arrive", "arrive_drop"), cpuimage.Releases)
	when(has("exch", "volatile"), cpuimage.Exchanges)
	when(in.Opcode == "bar" || has("aligned"), cpuimage.Aligned)
	return how
}

// alignTo says what the next access has to be aligned to, as the first element of a vector is to the whole.
func (t *translator) alignTo(bytes int) {
	if s := t.Line.Site; s != nil {
		t.Line.Site = &ir.Site{Place: s.Place, How: s.How&^(7*cpuimage.Alignment) | cpuimage.How(bits.TrailingZeros(uint(bytes)))*cpuimage.Alignment}
	}
}

// meetForChecks shows that an instruction waits for its whole warp, which nothing else depends on.
func (in *instruction) meetForChecks() {
	if in.module.options.Checks == AllChecks {
		in.present(in.constant(-1, "u32"))
	}
}
