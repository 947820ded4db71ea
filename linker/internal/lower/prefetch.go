package lower

import (
	"fmt"
	"slices"
)

// A GPU hides the time that memory takes behind its other threads. A processor hides it by
// guessing what comes next, and cannot where a row's next address lies far from its last. So the
// lowering says it. That follows the row's first thread only, and a wrong address does no harm.

const cacheLine = 64

// A stream is the memory that a row's threads use side by side.
type stream struct {
	base *register
	line int64 // from there
}

// streams has those that have been asked for.
type streams map[stream]bool

// add returns the register in an instruction's address, if that is in a new stream of global memory.
func (asked streams) add(e *effect, foreseen func(*register) bool) *register {
	base, offset := e.base()
	s := stream{base, offset / cacheLine}
	if base == nil || !foreseen(base) || base.stride <= 0 || base.stride > cacheLine || asked[s] || slices.Contains(e.Modifiers, "shared") {
		return nil
	}
	asked[s] = true
	return base
}

func (e *effect) prefetch() string {
	base, offset := e.base()
	return fmt.Sprintf("PREFETCH(%s + %#xull, %d * count, %d);", base, uint64(offset), base.stride, cacheLine)
}

// prefetchNextTile asks for the row's part of the next block's memory, if a block has several rows.
func prefetchNextTile(out *printer, r region) {
	inTile := func(base *register) bool {
		return base.recipe != nil && dependsOn(base, "%tid.y") && dependsOn(base, "%ctaid.x")
	}
	var accesses []*effect
	var bases []*register
	asked := streams{}
	for _, b := range r.blocks {
		for _, e := range b.effects {
			if base := asked.add(e, inTile); base != nil {
				accesses, bases = append(accesses, e), append(bases, base)
			}
		}
	}
	if len(r.entries) > 1 || len(accesses) == 0 {
		return
	}
	out.line("IN_NEXT_TILE { const u64 i = 0; THREAD(0);")
	emitRecipes(out, recipesFor(bases), map[*register]bool{})
	for _, e := range accesses {
		out.line("  %s", e.prefetch())
	}
	out.line("}")
}

func dependsOn(r *register, special string) bool {
	return slices.ContainsFunc(recipesFor([]*register{r}), func(r *recipe) bool { return r.readsSpecial(special) })
}

// prefetchLaterTurn asks for what a row will use some turns later, if the region is a turn of a
// paced loop. It ignores the branches within the loop.
func prefetchLaterTurn(out *printer, r region) {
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
	asked := streams{}
	for _, b := range loop {
		for _, e := range b.effects {
			if asked.add(e, func(base *register) bool { return known[base] }) != nil {
				out.line("  if (turn == TURNS_AHEAD) %s", e.prefetch())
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
