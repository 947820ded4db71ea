package pass

import "goffload/ptx/ir"

// A Target is what the passes need to know about a processor's vectors.
type Target struct {
	Name          string
	VectorBytes   int
	MasksCheaply  bool // it has registers for masks, which any load, store or scatter can take at no cost
	HasHalves     bool // its shuffles are cheap only within each half of a vector
	ConvertsLongs bool // to floats and back
}

func (t *Target) canMask(element ir.Type) bool { return t.MasksCheaply || element.Size() >= 4 }

// Needs are what a version of a kernel asks of a launch.
type Needs uint32

const (
	RowsAreWarps Needs = 1 << iota // the block is one row, or its rows are whole warps
	WholeWarps                     // its rows are whole warps
	NarrowGrid                     // the grid's width in threads is at most ir.MaxGridWidth
	TinyRows                       // its rows are too short to gain from vectors
	Linear                         // it asks nothing, and its groups are consecutive threads; else each lies within a row
)

// NeedNames has their names, in order.
const NeedNames = "RowsAreWarps WholeWarps NarrowGrid TinyRows Linear"

// A Version is one way to run a kernel. A launch takes the first whose needs it meets, on a processor that has its target.
type Version struct {
	Code    *ir.Func
	Target  *Target // or nil for any processor
	Lanes   int
	Needs   Needs
	Waits   bool // each group needs a stack of its own
	IsQuick bool // its code is to be short rather than fast
	Yields  bool // it gains if several blocks run as one
}

// needsWarps reports whether it would show if a group were not a warp.
func needsWarps(v *ir.Value) bool {
	return v.Op == ir.Exchange || countsOnRejoining(v) || isBarrier(v) && !isPlainBarrier(v) || v.Op == ir.Read && v.Imm == ir.FieldIndex
}

// vectorVersions returns those that a kernel is to have, with no code yet.
func vectorVersions(f *ir.Func, targets []*Target) (versions []Version) {
	hasRows := f.Has(func(v *ir.Value) bool { return v.Op == ir.Thread && v.Imm > 0 })
	hasWarps := f.Has(needsWarps)
	for _, t := range targets {
		v := Version{Target: t, Lanes: chooseLanes(f, t, hasRows)}
		if hasWarps {
			v.Lanes, v.Needs = ir.WarpSize, RowsAreWarps
			if f.Has(func(v *ir.Value) bool { return v.Op == ir.Read && v.Imm == ir.FieldBlockSize }) {
				v.Needs |= WholeWarps
			}
		}
		versions = append(versions, v)
	}
	// Other shapes of block are rare, so they get one target, and only if the kernel looks at its rows or is quick to compile.
	const small = 1000 // values
	switch other := (Version{Target: targets[len(targets)-1], Lanes: ir.WarpSize, Needs: Linear}); {
	case f.Has(func(v *ir.Value) bool { return v.Op == ir.Read && v.Imm == ir.FieldExchange }) && f.Size() >= small:
		// Code for tensor cores is large, and counts its warps by rows.
	case hasWarps && hasRows:
		versions = append(versions, other)
	case versions[0].Needs&WholeWarps != 0 && f.Size() < small:
		other.Needs = RowsAreWarps
		versions = append(versions, other)
	}
	return versions
}

// chooseLanes is for a kernel that cannot tell its warps. More lanes share the scalar work and hide
// latency, and fewer suit blocks of several rows, which are mostly 16 wide, and take fewer registers.
func chooseLanes(f *ir.Func, t *Target, hasRows bool) int {
	const large = 400 // values
	registers := 4
	if f.Size() > large || f.Has(func(v *ir.Value) bool { return v.Type == ir.F64 }) {
		registers = 2
	}
	lanes := min(registers*t.VectorBytes/4, ir.WarpSize)
	if hasRows {
		return min(lanes, 16)
	}
	return lanes
}
