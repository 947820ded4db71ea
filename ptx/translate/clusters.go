package translate

import (
	"strings"

	"goffload/ptx/ir"
)

// The blocks of a cluster run on one core, and their shared memories lie one after another, in the order of their ranks.
// An address in shared::cluster is an offset from the block's own, and may be negative.

// clusterSize returns that along an axis, or for a fourth whether the launch has clusters.
func (t *translator) clusterSize(axis int64) number {
	return t.number(t.Load(ir.I32, ir.Invariant, t.field(ir.FieldCluster).add(4*axis).Value), "u32")
}

func (t *translator) placeInCluster(axis int64) number {
	return t.field(ir.FieldBlock+axis).do(ir.RemU, t.clusterSize(axis))
}

func (t *translator) rank() number {
	return t.placeInCluster(2).mul(t.clusterSize(1)).add(t.placeInCluster(1)).mul(t.clusterSize(0)).add(t.placeInCluster(0))
}

func (t *translator) ranks() number {
	return t.clusterSize(0).mul(t.clusterSize(1)).mul(t.clusterSize(2))
}

// clusterRegister is special for those of clusters.
func (t *translator) clusterRegister(name string) (number, bool) {
	stem, letter, _ := strings.Cut(name, ".")
	switch axis := int64(max(strings.Index("xyz", letter), 0)); stem {
	case "%cluster_nctaid":
		return t.clusterSize(axis), true
	case "%cluster_ctaid":
		return t.placeInCluster(axis), true
	case "%clusterid":
		return t.field(ir.FieldBlock+axis).do(ir.DivU, t.clusterSize(axis)), true
	case "%nclusterid":
		return t.field(ir.FieldGridSize+axis).do(ir.DivU, t.clusterSize(axis)), true
	case "%cluster_ctarank":
		return t.rank(), true
	case "%cluster_nctarank":
		return t.ranks(), true
	case "%is_explicit_cluster":
		return t.clusterSize(3), true
	}
	return number{}, false
}

// fromFirst turns an offset from the block's shared memory into one from its cluster's.
func (t *translator) fromFirst(offset number) number {
	return offset.add(t.rank().mul(t.field(ir.FieldSharedSize)).to(offset.t))
}

// inCluster returns the generic address for an offset. It subtracts, since a sum would be taken for the block's own memory.
func (t *translator) inCluster(offset number) number {
	return t.field(ir.FieldShared).sub(offset.to("u32").cast("s32").to("s64").neg().cast("u64"))
}

// clusterOffset returns operand 1 as an offset from the start of the cluster's memory.
func (in *instruction) clusterOffset() (offset number, t ptxType, isGeneric bool) {
	isGeneric, t = !in.has("shared::cluster"), in.needType(types{"u32", "u64"})
	if offset = in.source(1, t); isGeneric {
		offset = offset.sub(in.field(ir.FieldShared).to(t))
	}
	return in.fromFirst(offset.to("u32")), t, isGeneric
}

func (in *instruction) mapAddress() {
	in.arity(3)
	offset, t, isGeneric := in.clusterOffset()
	size := in.field(ir.FieldSharedSize)
	if offset = offset.do(ir.RemU, size).add(in.source(2, "u32").sub(in.rank()).mul(size)); isGeneric {
		offset = in.inCluster(offset)
	}
	in.result(offset.to(t))
}

func (in *instruction) rankOfAddress() {
	in.arity(2)
	offset, _, _ := in.clusterOffset()
	in.result(offset.do(ir.DivU, in.field(ir.FieldSharedSize)))
}

// clusterBarrier has a thread arrive only when it waits.
func (in *instruction) clusterBarrier() {
	in.take("release", "relaxed", "acquire")
	if in.need("arrive", "wait") == "wait" {
		in.New(ir.Value{Op: ir.Barrier, Type: ir.I32, Imm: ir.WaitBarrier, Args: []*ir.Value{in.Const(ir.I32, 0), in.Const(ir.I32, ir.WholeCluster), in.Const(ir.Bool, 0)}})
	}
}
