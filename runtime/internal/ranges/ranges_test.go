package ranges

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgainstAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var m Map[uintptr]
	var list []Range
	for range 20000 {
		r := Of(uintptr(random.IntN(500)), random.Uint64N(12))
		var want []Range
		for _, held := range list {
			if held.Start < max(r.End, r.Start+1) && r.Start < held.End {
				want = append(want, held)
			}
		}
		first, value, ok := m.First(r)
		if ok != (want != nil) || ok && (first != want[0] || value != first.Start) {
			t.Fatalf("First(%v) = %v, %v; want %v", r, first, ok, want)
		}
		var all []Range
		for held := range m.Overlapping(r) {
			all = append(all, held)
		}
		switch {
		case r.Size() == 0:
		case !slices.Equal(all, want):
			t.Fatalf("Overlapping(%v) = %v, want %v", r, all, want)
		case ok:
			m.Delete(first.Start)
			list = slices.DeleteFunc(list, func(held Range) bool { return held == first })
		default:
			m.Insert(r, r.Start)
			list = append(list, r)
			slices.SortFunc(list, func(a, b Range) int { return int(a.Start) - int(b.Start) })
		}
	}
}

func depth[V any](n *node[V]) int {
	if n == nil {
		return 0
	}
	return 1 + max(depth(n.left), depth(n.right))
}

func TestAscendingInsertsStayShallow(t *testing.T) {
	var m Map[bool]
	for i := range uintptr(100000) {
		m.Insert(Of(8*i, 8), true)
	}
	if d := depth(m.root); d > 100 {
		t.Errorf("depth %d", d)
	}
}
