package lower

import (
	"fmt"
	"maps"
	"slices"
)

// Most branches compare a thread's index with a bound, and so divide a row into a few runs of
// threads that go the same way. Vectors are much quicker without masks, so a vectorized region
// finds those runs first, and has a loop for each way through such branches.

// A path is the start of a way through a region, with the ways that it may go on.
type path struct {
	blocks []*block // straight-line code so far, with its branches resolved
	rest   *block   // where it stands
	known  foresight

	decides []*effect // what its last stretch has to run for the branch at its end
	arms    []*path   // for a false and for a true selector; none if the branch is not foreseen
}

// A foresight has the registers whose values can be worked out without running the thread.
type foresight map[*register]bool

// learn takes in the next instruction, and reports whether that has to be run to work them out.
func (f foresight) learn(e *effect) bool {
	known := !e.unknown && slices.Contains(cheap, e.Opcode) &&
		!slices.ContainsFunc(e.reads, func(r *register) bool { return !f[r] && r.recipe == nil })
	for _, r := range e.writes {
		f[r] = known
	}
	return known && len(e.writes) > 0 && e.writes[0].recipe == nil
}

const maxPaths = 8

// findPaths follows the branches that can be foreseen from a region's guesses and recipes.
func (r region) findPaths(guesses []*register) (root *path, leaves []*path) {
	root = &path{rest: r.entries[0], known: foresight{}}
	for _, reg := range guesses {
		root.known[reg] = true
	}
	budget := weight(r.blocks) + 200
	for open := []*path{root}; len(open) > 0; open = open[1:] {
		p := open[0]
		p.advance()
		b := p.rest
		foreseen := b.guard != nil && (p.known[b.guard] || b.guard.recipe != nil) && (b.guard.stride == 0 || b.guard.stride == stepwise)
		if foreseen && len(leaves)+len(open) < maxPaths {
			if budget -= weight(p.blocks) + weight(reachable(b.targets, false)); budget >= 0 {
				p.arms = []*path{p.branch(b.targets[0]), p.branch(b.next)}
				open = append(open, p.arms...)
				continue
			}
		}
		leaves = append(leaves, p)
	}
	return root, leaves
}

// advance goes up to the end of the next block that branches, waits or returns.
func (p *path) advance() {
	for {
		b := p.rest
		for _, e := range b.effects {
			if p.known.learn(e) {
				p.decides = append(p.decides, e)
			}
		}
		if len(b.targets) > 0 || b.wait != "" || b.next == nil {
			return
		}
		p.blocks, p.rest = append(p.blocks, b), b.next
	}
}

func (p *path) branch(to *block) *path {
	resolved := *p.rest
	resolved.targets, resolved.next = nil, to
	return &path{blocks: append(slices.Clip(p.blocks), &resolved), rest: to, known: maps.Clone(p.known)}
}

// code returns all that a thread on a leaf runs.
func (p *path) code() []*block { return slices.Concat(p.blocks, reachable([]*block{p.rest}, false)) }

// emitChoice writes statements that set "path" to the number of a thread's leaf.
func (p *path) emitChoice(out *printer, leaves []*path, after func(*effect)) {
	if p.arms == nil {
		out.line("path = %d;", slices.Index(leaves, p))
		return
	}
	for _, e := range p.decides {
		out.line("  %s", e.statements())
		after(e)
	}
	out.line("if (%s) {", p.rest.selector)
	p.arms[1].emitChoice(out, leaves, after)
	out.line("} else {")
	p.arms[0].emitChoice(out, leaves, after)
	out.line("}")
}

// findDeciding adds the instructions that the choice among the paths may depend on to a set, and
// returns the registers that they read.
func (p *path) findDeciding(deciding map[*effect]bool) (reads []*register) {
	if p.arms == nil {
		return nil
	}
	reads = slices.Concat([]*register{p.rest.guard}, p.arms[0].findDeciding(deciding), p.arms[1].findDeciding(deciding))
	for _, e := range slices.Backward(p.decides) {
		if slices.ContainsFunc(e.writes, func(r *register) bool { return slices.Contains(reads, r) }) {
			deciding[e], reads = true, append(reads, e.reads...)
		}
	}
	for _, r := range recipesFor(reads) {
		deciding[r.effect] = true
	}
	return reads
}

// A witness is a value that shows whether threads between two others go the same way as both.
// A sum or a product has not wrapped between them if it rose by its whole stride and kept its
// sign. The order of two such values then changes at most once, and so not at all if both agree.
type witness struct {
	value  string
	stride stride
}

func (e *effect) witness() (w witness, needed bool) {
	switch r := e.writes[0]; {
	case r.stride == stepwise && e.Opcode == "setp":
		// An ordering needs only its result, but equality can hold for one thread in the middle.
		if a, b := e.compared(); e.hasAny("eq", "ne") {
			return witness{fmt.Sprintf("(u32)((%s >= %s) + (%[1]s > %[2]s))", a, b), 0}, true
		}
		return witness{"(u32)" + r.String(), 0}, true
	case r.stride.known() && (r.stride != 0 || slices.ContainsFunc(e.reads, func(r *register) bool { return r.stride != 0 })):
		return witness{r.String(), r.stride}, true
	}
	return w, false
}

// compared returns the operands of a stepwise setp.
func (e *effect) compared() (a, b string) {
	if e.operands[2] != nil {
		return e.operands[1].String(), e.operands[2].String()
	}
	return e.operands[1].String(), fmt.Sprintf("(%s)%#xull", e.operands[1].cType(), uint64(e.Operands[2].Value))
}

// emitEstimate ends the run where a comparison will change, unless something wraps. The witnesses
// decide, but this spares them the search.
func (e *effect) emitEstimate(out *printer) {
	if e.Opcode != "setp" || e.writes[0].stride != stepwise || e.term(1) == e.term(2) {
		return
	}
	rising, other := e.compared()
	gain, onReaching, onPassing := e.term(1)-e.term(2), !e.hasAny("le", "gt", "ls", "hi"), !e.hasAny("lt", "ge", "lo", "hs")
	if gain < 0 {
		rising, other, gain, onReaching, onPassing = other, rising, -gain, onPassing, onReaching
	}
	for past, changes := range []bool{onReaching, onPassing} {
		if changes {
			out.line("END_RUN_ON_CLOSING((s%d)(%s - %s) + %dll, %d);", 8*e.operands[1].size, other, rising, past, gain)
		}
	}
}
