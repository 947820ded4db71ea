package lower

import (
	"slices"

	"goffload/linker/internal/ptx"
)

// paceLoops has threads take the turns of some loops together, by a yield at the start of each.
// Those are the innermost loops in which neighbours walk through global memory side by side, as
// in a grid-stride loop. A thread that ran one alone would use a fraction of each cache line.
func (k *body) paceLoops() {
	last := make([]int, len(k.blocks)) // of the loop that starts at each block, or zero
	for _, b := range reachable(k.blocks[:1], true) {
		for _, next := range b.successors() {
			if next.id <= b.id {
				last[next.id] = b.id
			}
		}
	}
	for first, head := range k.blocks {
		if last[first] == 0 || last[first]-first > maxVectorized || !head.isLabel {
			continue
		}
		loop := k.blocks[first : last[first]+1]
		if !slices.ContainsFunc(loop[1:], func(b *block) bool { return last[b.id] != 0 || b.wait != "" }) && walksTogether(loop) {
			head.wait, head.next.loopEnd = "WAIT_PACE", last[first]
		}
	}
}

func walksTogether(loop []*block) (walks bool) {
	const short = 64 // instructions, for which the cache matters more than saving the registers
	count := 0
	for _, b := range loop {
		for _, e := range b.effects {
			if e.Opcode == "setp" && e.isInteger() && slices.ContainsFunc(e.reads, func(r *register) bool { return !r.stride.known() }) {
				return false // threads might leave it at all different times
			}
			s, accesses := e.address()
			count, walks = count+1, walks || accesses && s.known() && s != 0 && !slices.Contains(e.Modifiers, "shared")
		}
	}
	return walks && (count <= short || suitsVectors(loop))
}

// suitsGangs reports whether neighbouring blocks should take the turns of a grid-stride loop together, and
// so walk through memory in order. They have to share nothing, and raise no fault that names a block.
func (s schedule) suitsGangs(shared sharedLayout) (suits bool) {
	const saved = 128 // bytes for each thread, which have to stay in the cache
	if len(s.waits) == 1 || shared.used > 0 || s.savedSize > saved ||
		slices.ContainsFunc(s.waits[1:], func(wait string) bool { return wait != "WAIT_PACE" }) {
		return false
	}
	for _, b := range reachable(s.points[:1], true) {
		for _, e := range b.effects {
			if e.unknown || slices.Contains([]string{"call", "trap", "brkpt", "brx"}, e.Opcode) {
				return false
			}
			suits = suits || slices.ContainsFunc(e.Operands, func(o ptx.Operand) bool { return o.Name == "%nctaid.x" })
		}
	}
	return suits
}

const cacheLine = 64

// A stream is the memory that a row's threads use side by side.
type stream struct {
	base *register
	line int64 // from there
}

// emitPrefetch asks for the memory that a row will use some turns later, if the region is a turn
// of a paced loop. The processor would not guess it, since each turn is far from the last.
// This follows the row's first thread, and ignores the branches within the loop: a wrong address does no harm.
func emitPrefetch(out *printer, r region) {
	entry := r.entries[0]
	if len(r.entries) > 1 || entry.loopEnd == 0 {
		return
	}
	loop := slices.DeleteFunc(slices.Clone(r.blocks), func(b *block) bool { return b.id < entry.id || b.id > entry.loopEnd })
	var mentioned []*register
	for _, b := range loop {
		mentioned = append(mentioned, b.mentions...)
	}
	out.line("if (count >= WARP_SIZE && !block->is_gang) { const u64 i = 0; THREAD(0);")
	declared, known := map[*register]bool{}, foresight{}
	emitRecipes(out, recipesFor(mentioned), declared)
	declareRegisters(out, loop, declared)
	for _, reg := range entry.live {
		if known[reg] = declared[reg] && reg.saved && reg.stride.known(); known[reg] {
			out.line("  %s = SAVED(%s, %d);", reg, reg.cType(), reg.offset)
		}
	}
	out.line("EACH_TURN_AHEAD {")
	asked := map[stream]bool{}
	for _, b := range loop {
		for _, e := range b.effects {
			base, offset := e.base()
			if s := (stream{base, offset / cacheLine}); known[base] && base.stride > 0 && base.stride <= cacheLine && !asked[s] && !slices.Contains(e.Modifiers, "shared") {
				asked[s] = true
				out.line("  PREFETCH(%s + %#xull, %d * count, %d);", base, uint64(offset), base.stride, cacheLine)
			}
			if known.learn(e) {
				out.line("  %s", e.statements())
			}
		}
		if known[b.guard] && !b.next.leadsTo(entry) {
			out.line("  if (%s) break;", b.selector)
		} else if known[b.guard] && !b.targets[0].leadsTo(entry) {
			out.line("  if (!(%s)) break;", b.selector)
		}
	}
	out.line("} }")
}

// leadsTo reports whether a thread's next wait may be the one before a resume point.
func (b *block) leadsTo(point *block) bool {
	return slices.ContainsFunc(reachable([]*block{b}, false), func(b *block) bool { return b.next == point })
}
