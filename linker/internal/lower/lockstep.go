package lower

import (
	"fmt"
	"slices"
)

// In most kernels with barriers, every thread of a block comes to the same ones in the same order.
// Where that can be proved, the block runs in lockstep. It has one resume point for all its threads,
// and a register that is sure to follow its stride is saved once for each row.

// An agreement is what is certain of a register's values in the threads of a block.
type agreement int

const (
	sameInBlock agreement = iota
	stridedInRow
	unrelated
)

// A divergence is the search for what threads may do differently.
type divergence struct {
	agreement map[*register]agreement
	apart     map[*block]bool // threads may run it different numbers of times
	finished  map[*block]int  // when a depth-first walk left it
}

// findLockstep reports whether the kernel runs in lockstep, and if so marks the registers that rows keep.
func (s schedule) findLockstep() bool {
	if len(s.waits) == 1 || !s.waitsOnly("WAIT_BLOCK") {
		return false
	}
	d := divergence{map[*register]agreement{}, map[*block]bool{}, map[*block]int{}}
	d.walk(s.points[0], map[*block]bool{})
	blocks, split := reachable(s.points[:1], true), map[*block]bool{}
	for changed := true; changed; {
		changed = false
		for _, b := range blocks {
			for _, e := range b.effects {
				for _, r := range e.writes {
					if a := d.result(e, r); a > d.agreement[r] {
						d.agreement[r], changed = a, true
					}
				}
			}
			if len(b.targets) > 0 && !split[b] && (b.guard == nil || d.agreement[b.guard] != sameInBlock) {
				if split[b], changed = true, true; !d.rejoins(b) {
					return false
				}
			}
		}
	}
	for _, point := range s.points {
		for _, r := range point.live {
			r.keptByRow = r.saved && r.stride.known() && d.agreement[r] != unrelated
		}
	}
	return true
}

func (d divergence) walk(b *block, seen map[*block]bool) {
	seen[b] = true
	for _, next := range b.successors() {
		if !seen[next] {
			d.walk(next, seen)
		}
	}
	d.finished[b] = len(d.finished) + 1
}

// result returns what is certain of a register that an instruction writes.
func (d divergence) result(e *effect, written *register) agreement {
	computes := slices.Contains(cheap, e.Opcode) || e.Opcode == "div" || e.Opcode == "rem" || e.loadsParameter()
	if !computes || e.solitary || e.unknown || d.apart[e.block] {
		return unrelated
	}
	worst := sameInBlock
	if e.readsColumn() || e.readsSpecial("%tid.y") || e.readsSpecial("%tid.z") {
		worst = stridedInRow
	}
	for _, r := range e.reads {
		worst = max(worst, d.agreement[r])
	}
	if known := written.stride.known(); known && e.result() != written.stride || worst == stridedInRow && (!known || !e.isLinear()) {
		return unrelated
	}
	return worst
}

// rejoins follows the threads that part at a branch, until all have come to one block or have
// exited. It reports false if some may wait before that.
func (d divergence) rejoins(branch *block) bool {
	// The order only decides how soon the block is found. It is that of the flow, with waits last.
	urgency := func(b *block) int {
		if b.wait != "" {
			return 0
		}
		return d.finished[b]
	}
	var ahead []*block
	seen, exited := map[*block]bool{}, false
	for b := branch; ; {
		for _, next := range b.successors() {
			if !seen[next] {
				seen[next], ahead = true, append(ahead, next)
			}
		}
		if exited = exited || b.next == nil; len(ahead) == 0 || len(ahead) == 1 && !exited {
			return true
		}
		if b = slices.MaxFunc(ahead, func(a, b *block) int { return urgency(a) - urgency(b) }); b.wait != "" {
			return false
		}
		d.apart[b], ahead = true, slices.DeleteFunc(ahead, func(other *block) bool { return other == b })
	}
}

// keptByRow returns the registers of that kind among some of each block's.
func keptByRow(blocks []*block, among func(*block) []*register) (kept []*register) {
	for _, b := range blocks {
		for _, r := range among(b) {
			if r.keptByRow && !slices.Contains(kept, r) {
				kept = append(kept, r)
			}
		}
	}
	return kept
}

func mentionedIn(b *block) []*register { return b.mentions }
func writtenIn(b *block) []*register   { return b.writes }

// emitRow surrounds a row's threads with the loads and the saves of what it keeps. Those are the
// values of its first thread, before the region and after it.
func emitRow(out *printer, r region, threads func()) {
	for _, reg := range keptByRow(r.blocks, mentionedIn) {
		out.line("%s before_%s = SAVED_AT(%[1]s, %[3]d, from), after_%[2]s = before_%[2]s;", reg.cType(), reg, reg.offset)
	}
	threads()
	for _, reg := range keptByRow(r.blocks, writtenIn) {
		out.line("SAVED_AT(%s, %d, from) = after_%s;", reg.cType(), reg.offset, reg)
	}
}

// emitKeeping ends a thread. Every one of a row gives the same values.
func emitKeeping(out *printer, blocks []*block) {
	for _, reg := range keptByRow(blocks, writtenIn) {
		out.line("  after_%s = ALONG_ROW(%[1]s, self.tid.x, %d);", reg, -reg.stride)
	}
}

// restored returns a saved register's value in the i-th thread.
func (r *register) restored(i string) string {
	if r.keptByRow {
		return fmt.Sprintf("ALONG_ROW(before_%s, x + %s, %d)", r, i, r.stride)
	}
	return fmt.Sprintf("SAVED_AT(%s, %d, index + %s)", r.cType(), r.offset, i)
}
