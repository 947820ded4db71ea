package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// Structures of four words, such as float4, are the commonest by far. On a processor whose shuffles are
// cheap only within the halves of a vector, eight of them are transposed as two squares, one in each half.

const quad, twoSquares = 4, 8

// isQuads reports whether a run moves such a structure for each lane, whole, with the lanes' adjoining.
func (w *widener) isQuads(r *run, p place) bool {
	const size = 4
	offsets := r.offsets()
	return w.Target.HasHalves && accessedType(r.accesses[0].Value).Size() == size && isConsecutive(p.offsets, quad*size) &&
		len(offsets) == quad && slices.Max(offsets)-slices.Min(offsets) == (quad-1)*size
}

func (r *run) offsets() (offsets []int64) {
	for _, a := range r.accesses {
		offsets = append(offsets, a.offset)
	}
	return offsets
}

func counting(first, n int) []int64 {
	table := make([]int64, n)
	for i := range table {
		table[i] = int64(first + i)
	}
	return table
}

func (w *widener) transpose(rows [quad]*ir.Value) (columns [quad]*ir.Value) {
	for i, pick := range [][]int64{{0, 8, 1, 9, 4, 12, 5, 13}, {2, 10, 3, 11, 6, 14, 7, 15}} {
		upper, lower := w.Permute(rows[0], rows[1], pick), w.Permute(rows[2], rows[3], pick)
		columns[2*i] = w.Permute(upper, lower, []int64{0, 1, 8, 9, 4, 5, 12, 13})
		columns[2*i+1] = w.Permute(upper, lower, []int64{2, 3, 10, 11, 6, 7, 14, 15})
	}
	return columns
}

func (w *widener) join(pieces ...*ir.Value) *ir.Value {
	if len(pieces) == 1 {
		return pieces[0]
	}
	x, y := w.join(pieces[:len(pieces)/2]...), w.join(pieces[len(pieces)/2:]...)
	return w.Permute(x, y, counting(0, 2*x.Type.Lanes()))
}

func (w *widener) accessQuads(r *run, p place, flags ir.Flags) (loaded []*ir.Value) {
	t, start := accessedType(r.accesses[0].Value), slices.Min(r.offsets())
	field := func(a access) int64 { return (a.offset - start) / t.Size() }
	structure := func(lane int) *ir.Value { return w.With(ir.Add, p.base, start+p.offsets[lane]) }
	var fields [quad][]*ir.Value
	for first := 0; first < w.lanes(); first += twoSquares {
		var rows [quad]*ir.Value
		if r.accesses[0].Op == ir.Load {
			for i := range rows {
				rows[i] = w.join(w.Load(t.Vector(quad), flags, structure(first+i)), w.Load(t.Vector(quad), flags, structure(first+quad+i)))
			}
			for i, column := range w.transpose(rows) {
				fields[i] = append(fields[i], column)
			}
			continue
		}
		for _, a := range r.accesses {
			rows[field(a)] = w.Permute(w.vector(a.Args[1]), w.vector(a.Args[1]), counting(first, twoSquares))
		}
		columns := w.transpose(rows)
		for i := range twoSquares {
			w.Store(flags, structure(first+i), w.Permute(columns[i%quad], columns[i%quad], counting(i/quad*quad, quad)))
		}
	}
	for _, a := range r.accesses {
		if a.Op == ir.Load {
			loaded = append(loaded, w.join(fields[field(a)]...))
		}
	}
	return loaded
}
