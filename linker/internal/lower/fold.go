package lower

import "slices"

// A row whose threads all go round a paced loop would save their counters at the end of each
// turn, and check at the start of the next that those still follow their strides. If they are
// sure to, the row is folded: only its first thread's are saved, until the threads part.

// A fold is a way round a paced loop that only adds to the guessed registers.
type fold struct {
	leaf     int
	counters []*register // the guesses that it changes
	steps    []*effect   // which change them
}

// findFold returns nil if no leaf will do.
func (w row) findFold(leaves []*path) *fold {
	at := slices.IndexFunc(leaves, func(p *path) bool { return p.rest.wait == "WAIT_PACE" && p.rest.next == w.entries[0] })
	if at < 0 {
		return nil
	}
	f, exact := &fold{leaf: at}, map[*register]bool{}
	for _, reg := range w.guesses {
		exact[reg] = true
	}
	for _, b := range leaves[at].code() {
		for _, e := range b.effects {
			keeps := e.keepsStrides(exact)
			for _, reg := range e.writes {
				if exact[reg] = keeps; slices.Contains(w.guesses, reg) && !slices.Contains(f.counters, reg) {
					f.counters = append(f.counters, reg)
				}
			}
			if keeps && e.writes[0].recipe == nil {
				f.steps = append(f.steps, e)
			}
		}
	}
	if slices.ContainsFunc(f.counters, func(reg *register) bool { return !exact[reg] }) {
		return nil
	}
	return f
}

// keepsStrides reports whether a result follows its stride exactly, even if it wraps.
func (e *effect) keepsStrides(exact map[*register]bool) bool {
	if e.unknown || e.solitary || e.Guard != nil || len(e.writes) != 1 || !e.writes[0].stride.known() || !slices.Contains(cheap, e.Opcode) {
		return false
	}
	return e.isLinear() && !slices.ContainsFunc(e.reads, func(r *register) bool { return !exact[r] && (r.recipe == nil || r.recipe.perThread) })
}

// emitChoice folds the row if its first run is all of it and stays in the loop, and otherwise unfolds it.
func (f *fold) emitChoice(out *printer) {
	out.line("const pred was_folded = IS_FOLDED != 0, folded = FOLD_IF(first_path == %d) != 0;", f.leaf)
	for _, reg := range f.counters {
		out.line("if (was_folded && !folded) AT_ONCE(count) SAVED(%s, %d) = %s;", reg.cType(), reg.offset, reg.guess())
	}
}

// withoutSaves returns the leaf's last block, which is to leave the counters to emitSaves.
func (f *fold) withoutSaves(last *block) *block {
	rest, next := *last, *last.next
	next.live = slices.DeleteFunc(slices.Clone(next.live), func(reg *register) bool { return slices.Contains(f.counters, reg) })
	rest.next = &next
	return &rest
}

// emitSaves ends a run's turn. Its threads' resume points stay as they are.
func (f *fold) emitSaves(out *printer, w row) {
	out.line("any |= %d, all &= %[1]d; AT_ONCE(folded ? 1 : run) {", w.entries[0].point)
	w.emitThread(out)
	for _, e := range f.steps {
		out.line("  %s", e.statements())
	}
	for _, reg := range f.counters {
		out.line("  SAVED(%s, %d) = %s;", reg.cType(), reg.offset, reg)
	}
	out.line("}")
}
