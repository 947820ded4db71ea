// Package ranges maps disjoint ranges of addresses to values, in logarithmic time.
package ranges

import (
	"iter"
	"math/rand/v2"
)

// A Range is the addresses from Start up to but not including End.
type Range struct{ Start, End uintptr }

// Of returns the range of size bytes at start, cut short at the last address.
func Of(start uintptr, size uint64) Range {
	return Range{start, start + min(uintptr(size), ^start)}
}

// Size returns the number of bytes in the range.
func (r Range) Size() uint64 { return uint64(r.End - r.Start) }

// Contains reports whether all of other lies in r.
func (r Range) Contains(other Range) bool { return r.Start <= other.Start && other.End <= r.End }

// A Map is a treap. The zero Map is empty.
type Map[V any] struct{ root *node[V] }

type node[V any] struct {
	Range
	value       V
	priority    uint32
	left, right *node[V]
}

// Insert adds a range that is not empty and overlaps no other.
func (m *Map[V]) Insert(r Range, value V) {
	below, above := split(m.root, r.Start)
	m.root = join(join(below, &node[V]{Range: r, value: value, priority: rand.Uint32()}), above)
}

// Delete removes the range that begins at start, if there is one.
func (m *Map[V]) Delete(start uintptr) {
	below, rest := split(m.root, start)
	_, above := split(rest, start+1)
	m.root = join(below, above)
}

// First returns the lowest range that overlaps r. An empty r stands for the one
// byte at its start.
func (m *Map[V]) First(r Range) (found Range, value V, ok bool) {
	for n := m.root; n != nil; {
		if n.End <= r.Start {
			n = n.right
			continue
		}
		if n.Start < r.End || n.Start <= r.Start {
			found, value, ok = n.Range, n.value, true
		}
		n = n.left
	}
	return found, value, ok
}

// Overlapping yields the ranges that overlap r, in order.
func (m *Map[V]) Overlapping(r Range) iter.Seq2[Range, V] {
	return func(yield func(Range, V) bool) {
		for r.Start < r.End {
			found, value, ok := m.First(r)
			if !ok || !yield(found, value) {
				return
			}
			r.Start = found.End
		}
	}
}

// split returns the nodes that start below an address, and the others.
func split[V any](n *node[V], at uintptr) (below, rest *node[V]) {
	switch {
	case n == nil:
		return nil, nil
	case n.Start < at:
		n.right, rest = split(n.right, at)
		return n, rest
	default:
		below, n.left = split(n.left, at)
		return below, n
	}
}

func join[V any](below, above *node[V]) *node[V] {
	switch {
	case below == nil:
		return above
	case above == nil:
		return below
	case below.priority > above.priority:
		below.right = join(below.right, above)
		return below
	default:
		above.left = join(below, above.left)
		return above
	}
}
