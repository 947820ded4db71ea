package translate

import "goffload/ptx/ir"

// An mbarrier is a word of 64 bits whose layout PTX leaves open. Here its low half counts the arrivals that are
// still to come, its top bit is the phase, and the bits between have the arrivals that each phase takes.

func expectedOf(state number) number { return state.shl(1).shr(33) }
func phaseOf(state number) number    { return state.shr(63) }

// arrive returns the state after some arrivals, of which some do not come again.
func arrive(state, count, dropped number) number {
	state = state.sub(count).sub(dropped.shl(32))
	return state.unless(state.to("u32").eq(0), state.add(expectedOf(state)).xor(int64(-1<<63)))
}

func (in *instruction) arriveAt(address number, flags ir.Flags, count, dropped number) number {
	args := []*ir.Value{address.Value, count.to("u64").Value, dropped.to("u64").Value}
	callee := in.module.updateFunction("arrive", "u64", "u64", false)
	return in.number(in.New(ir.Value{Op: ir.Atomic, Type: ir.I64, Flags: flags, Callee: callee, Args: args}), "u64")
}

func (in *instruction) barrierAddress(i int) (address number, flags ir.Flags) {
	space, _ := in.takeAccess()
	if in.need("b64"); i >= len(in.Operands) {
		in.refuse()
	}
	return in.address(in.Operands[i], space)
}

func (in *instruction) mbarrier() {
	switch operation := in.need("init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait", "pending_count"); operation {
	case "init":
		in.arity(2)
		address, flags := in.barrierAddress(0)
		in.Store(flags, address.Value, in.source(1, "u32").to("u64").mul(1<<32+1).Value)
	case "inval":
		in.barrierAddress(0)
	case "pending_count":
		in.arity(2)
		in.need("b64")
		in.result(in.source(1, "u32"))
	case "arrive", "arrive_drop":
		in.take("noComplete")
		address, flags := in.barrierAddress(1)
		count := in.constant(1, "u32")
		if len(in.Operands) > 2 {
			count = in.source(2, "u32")
		}
		dropped := count
		if operation == "arrive" {
			dropped = count.like(0)
		}
		in.result(in.arriveAt(address, flags, count, dropped))
	default:
		address, flags := in.barrierAddress(1)
		if len(in.Operands) < 3 { // a fourth only says for how long to try
			in.refuse()
		}
		awaited := phaseOf(in.source(2, "u64"))
		if in.has("parity") {
			awaited = in.source(2, "u32").and(1).to("u64")
		}
		in.result(phaseOf(in.number(in.Load(ir.I64, flags|ir.Ordered, address.Value), "u64")).ne(awaited))
	}
}

// arriveAfterCopies is for copies that have been made already. So an arrival that is also added to those awaited changes nothing.
func (in *instruction) arriveAfterCopies() {
	in.need("arrive")
	if address, flags := in.barrierAddress(0); in.has("noinc") {
		in.arriveAt(address, flags, in.constant(1, "u32"), in.constant(0, "u32"))
	}
}
