package translate

import (
	"goffload/ptx"
	"goffload/ptx/ir"
)

func (in *instruction) sleep() {
	in.need("u32")
	in.New(ir.Value{Op: ir.Poll, Args: []*ir.Value{in.Const(ir.I32, 0)}}) // a sleep may be as short as zero
}

func (in *instruction) exchange(kind ir.Wait, x, members, from number) number {
	return in.number(in.New(ir.Value{Op: ir.Exchange, Type: ir.I32, Imm: kind, Args: []*ir.Value{x.Value, members.Value, from.Value}}), "u32")
}

// combine is an exchange that reads no one lane.
func (in *instruction) combine(kind ir.Wait, x, members number) number {
	return in.exchange(kind, x.to("u32"), members, members.like(0))
}

func (in *instruction) ballot(vote, members number) number {
	return in.combine(ir.WaitBallot, vote, members)
}
func (in *instruction) present(members number) number { return in.ballot(members.like(1), members) }
func (in *instruction) active() number {
	return in.number(in.New(ir.Value{Op: ir.Active, Type: ir.I32}), "u32")
}

func (in *instruction) barrier() {
	in.take("cta")
	if in.take("aligned"); in.has("cluster") {
		in.clusterBarrier()
		return
	}
	operands, kind, reduction, vote := in.Operands, ir.WaitBarrier, "", in.constant(0, "pred")
	switch in.need("warp", "sync", "arrive", "red") {
	case "warp":
		in.need("sync")
		in.arity(1)
		in.present(in.source(0, "u32"))
		return
	case "arrive":
		in.arity(2)
		kind = ir.WaitArrive
	case "red":
		last := len(operands) - 1
		if last < 2 {
			in.refuse()
		}
		operands, kind, reduction, vote = operands[1:last], ir.WaitCount, in.need("popc", "and", "or"), in.source(last, "pred")
	}
	if len(operands) == 1 {
		operands = []ptx.Operand{operands[0], {Kind: ptx.Integer}}
	}
	if len(operands) != 2 {
		in.refuse()
	}
	if reduction == "and" {
		vote = vote.not()
	}
	args := []*ir.Value{in.value(operands[0], "u32").Value, in.value(operands[1], "u32").Value, vote.Value}
	votes := in.number(in.New(ir.Value{Op: ir.Barrier, Type: ir.I32, Imm: kind, Args: args}), "u32")
	switch reduction {
	case "":
		return
	case "and":
		votes = votes.eq(0)
	case "or":
		votes = votes.ne(0)
	}
	in.needType(types{"u32", "pred"})
	in.result(votes)
}

// takeMembers returns the lanes of an instruction that has some operands before its mask.
// The forms from before Volta have none, and take the lanes that are active.
func (in *instruction) takeMembers(operands int) number {
	if in.has("sync") {
		in.arity(operands + 1)
		return in.source(operands, "u32")
	}
	in.arity(operands)
	return in.active()
}

func (in *instruction) shuffle() {
	members := in.takeMembers(4)
	in.need("b32")
	// The last operand packs the mask of a segment and its last lane.
	lane, by, packed := in.laneID().cast("s32"), in.source(2, "s32").and(31), in.source(3, "s32")
	segment := packed.shr(8).and(31)
	first := lane.and(segment)
	limit := first.or(packed.and(31).and(segment.not()))
	var from number
	mode := in.need("up", "down", "bfly", "idx")
	switch mode {
	case "up":
		from = lane.sub(by)
	case "down":
		from = lane.add(by)
	case "bfly":
		from = lane.xor(by)
	default:
		from = first.or(by.and(segment.not()))
	}
	valid := from.le(limit)
	if mode == "up" {
		valid = from.ge(limit)
	}
	in.results(in.exchange(ir.WaitShuffle, in.source(1, "u32"), members, lane.unless(valid, from)), valid)
}

func (in *instruction) vote() {
	members := in.takeMembers(2)
	in.needType(types{"pred", "b32"})
	switch vote := in.source(1, "pred"); in.need("all", "any", "uni", "ballot") {
	case "all":
		in.result(in.ballot(vote.not(), members).eq(0))
	case "any":
		in.result(in.ballot(vote, members).ne(0))
	case "uni":
		in.result(in.ballot(vote, members).eq(0).or(in.ballot(vote.not(), members).eq(0)))
	default:
		in.result(in.ballot(vote, members))
	}
}

func (in *instruction) match() {
	members := in.takeMembers(2)
	x := in.source(1, in.needType(words))
	same := in.combine(ir.WaitMatch, x, members)
	if x.t.bits() == 64 {
		same = same.and(in.combine(ir.WaitMatch, x.shr(32), members))
	}
	if in.need("any", "all") == "any" {
		in.result(same)
		return
	}
	all := same.eq(in.present(members))
	in.results(same.unless(all.not(), 0), all)
}

func (in *instruction) reduce() {
	members := in.takeMembers(2)
	x := in.source(1, in.needType(types{"u32", "s32", "b32"}))
	kinds := map[string]ir.Wait{"add": ir.WaitAdd, "and": ir.WaitAnd, "or": ir.WaitOr, "xor": ir.WaitXor, "min": ir.WaitMinU, "max": ir.WaitMaxU}
	if x.t.isSigned() {
		kinds["min"], kinds["max"] = ir.WaitMinS, ir.WaitMaxS
	}
	in.result(in.combine(kinds[in.need("add", "min", "max", "and", "or", "xor")], x, members))
}

func (in *instruction) elect() {
	leader := in.present(in.takeMembers(1)).do(ir.TrailingZeros)
	in.results(leader, in.laneID().eq(leader))
}

func (in *instruction) activeMask() {
	in.arity(1)
	in.need("b32")
	in.result(in.active())
}
