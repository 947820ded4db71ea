package pass

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"goffload/ptx/ir"
)

// planRows returns a few rows that hold all that a run touches, or nil. A load's may have short gaps.
func (w *widener) planRows(r *run, p place) []row {
	const mostRows, mostWaste, gap = 8, 4, 32
	size, slack := accessedType(r.accesses[0].Value).Size(), int64(0)
	if r.accesses[0].Op == ir.Load {
		slack = gap / size
	}
	if r.accesses[0].offset%size != 0 || slices.ContainsFunc(p.offsets, func(n int64) bool { return n%size != 0 || ir.I32.Wrap(n) != n }) {
		return nil
	}
	rows, total := cover(slices.Concat(r.elements(p)...), slack), 0
	for _, row := range rows {
		total += int(row.length)
	}
	if len(rows) > mostRows || total > max(mostWaste, len(r.accesses))*w.lanes() {
		return nil
	}
	return rows
}

// elements returns those of each access, lane by lane.
func (r *run) elements(p place) (all [][]int64) {
	for _, a := range r.accesses {
		elements := make([]int64, len(p.offsets))
		for lane, offset := range p.offsets {
			elements[lane] = (offset + a.offset) / accessedType(a.Value).Size()
		}
		all = append(all, elements)
	}
	return all
}

// shuffleName tells a helper by the elements that it moves, counted from the first of the rows.
func shuffleName(op ir.Op, flags ir.Flags, rows []row, elements ...[]int64) string {
	var text []byte
	for _, e := range slices.Concat(elements...) {
		text = fmt.Append(text, e-rows[0].first, " ")
	}
	for _, r := range rows {
		text = fmt.Append(text, r.first-rows[0].first, r.length, " ")
	}
	return fmt.Sprintf("%s%s.%.8x", op, flags, sha256.Sum256(text))
}

// loadShuffled leaves small elements to a helper, since their shuffles take long to compile.
func (w *widener) loadShuffled(r *run, p place, flags ir.Flags, rows []row) (loaded []*ir.Value) {
	t, rows := r.accesses[0].Type, evenRows(rows, flags&ir.Private != 0)
	load := func(b *ir.Builder, start *ir.Value) (sources []*ir.Value) {
		for _, row := range rows {
			sources = append(sources, b.Load(t.Vector(int(row.length)), flags, b.With(ir.Add, start, (row.first-rows[0].first)*t.Size())))
		}
		return sources
	}
	pick := func(b *ir.Builder, sources []*ir.Value, elements []int64) *ir.Value {
		return b.Assemble(sources, len(elements), func(lane int) (int, int64) {
			i := slices.IndexFunc(rows, func(row row) bool { return elements[lane] < row.first+row.length })
			return i, elements[lane] - rows[i].first
		})
	}
	var sources []*ir.Value
	start := w.With(ir.Add, p.base, rows[0].first*t.Size())
	for _, elements := range r.elements(p) {
		if t.Size() < 4 {
			loaded = append(loaded, w.helper(shuffleName(ir.Load, flags, rows, elements), t.Vector(w.lanes()), []*ir.Value{start},
				func(b *ir.Builder, args []*ir.Value) *ir.Value { return pick(b, load(b, args[0]), elements) }))
			continue
		}
		if sources == nil {
			sources = load(w.Builder, start)
		}
		loaded = append(loaded, pick(w.Builder, sources, elements))
	}
	return loaded
}

func (w *widener) storeShuffled(r *run, p place, flags ir.Flags, rows []row) []*ir.Value {
	type origin struct{ access, lane int }
	size, elements, origins := accessedType(r.accesses[0].Value).Size(), r.elements(p), map[int64]origin{}
	args := []*ir.Value{w.With(ir.Add, p.base, rows[0].first*size)}
	for i, a := range r.accesses {
		args = append(args, w.vector(a.Args[1]))
		for lane, e := range elements[i] {
			origins[e] = origin{i, lane}
		}
	}
	store := func(b *ir.Builder, args []*ir.Value) *ir.Value {
		for _, row := range evenRows(rows, false) {
			b.Store(flags, b.With(ir.Add, args[0], (row.first-rows[0].first)*size), b.Assemble(args[1:], int(row.length), func(i int) (int, int64) {
				o := origins[row.first+int64(i)]
				return o.access, int64(o.lane)
			}))
		}
		return nil
	}
	if size < 4 {
		w.helper(shuffleName(ir.Store, flags, rows, elements...), ir.Void, args, store)
	} else {
		store(w.Builder, args)
	}
	return nil
}
