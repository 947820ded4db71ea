package lower

import "slices"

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

// suitsGangs reports whether neighbouring blocks should run as one. They then take the turns of a grid-stride
// loop together, and so walk through memory in order, or with no loop at all they share the cost of starting.
// They have to share nothing else, and raise no fault that names a block.
func (s schedule) suitsGangs(shared sharedLayout) (suits bool) {
	const saved = 128 // bytes for each thread, which have to stay in the cache
	if shared.used > 0 || s.savedSize > saved || !s.waitsOnly("WAIT_PACE") {
		return false
	}
	for _, b := range reachable(s.points[:1], true) {
		for _, e := range b.effects {
			if e.unknown || slices.Contains([]string{"call", "trap", "brkpt", "brx"}, e.Opcode) {
				return false
			}
			suits = suits || e.readsSpecial("%nctaid.x")
		}
	}
	if len(s.waits) == 1 {
		return s.regions[0].isVectorized()
	}
	return suits
}
