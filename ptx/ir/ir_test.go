package ir_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"goffload/ptx/ir"
	"goffload/ptx/ir/irtest"
)

const counting = `func count i32 i32
b0:
  jump b1
b1: b0 b1
  v0 i32 = phi i32:0 v1
  v1 i32 = add v0 i32:1
  v2 bool = lts v1 p0
  store.shared v0 i32x2:1,2
  branch v2 b1 b2
b2: b1
  return v1
`

func TestTextReadsBack(t *testing.T) {
	if got := irtest.Parse(t, counting).String(); got != counting {
		t.Error(got)
	}
}

func TestVariablesBecomePhis(t *testing.T) {
	b := ir.NewBuilder(ir.NewFunc("count", ir.I32, ir.I32))
	i := b.NewVariable(b.Const(ir.I32, 0), nil)
	b.Repeat(func() *ir.Value {
		before := b.Get(i)
		next := b.With(ir.Add, before, 1)
		b.Set(i, next)
		goesOn := b.Do(ir.LtS, next, b.Param(0))
		b.Store(ir.Shared, before, b.Consts(ir.I32, []int64{1, 2}))
		return goesOn
	})
	b.Return(b.Get(i))
	b.ToSSA()
	irtest.Expect(t, b.Func, counting)
}

func TestVerifyFindsFaults(t *testing.T) {
	for want, damage := range map[string]func(loop *ir.Block){
		"does not reach it": func(loop *ir.Block) { loop.Values[1].Args[0] = loop.Values[1] },
		"do not agree":      func(loop *ir.Block) { loop.Values[2].Args[1] = loop.Values[3].Args[1] },
		"lacks an argument": func(loop *ir.Block) { loop.Values[0].Args = loop.Values[0].Args[:1] },
		"only one end":      func(loop *ir.Block) { loop.Succs[1].Preds = loop.Preds[:1] },
	} {
		f := irtest.Parse(t, counting)
		if damage(f.Blocks[1]); f.Verify() == nil || !strings.Contains(f.Verify().Error(), want) {
			t.Errorf("got %v, want %q", f.Verify(), want)
		}
	}
}

// run returns the result of integer operations on two parameters.
func run(v *ir.Value, params [2]int64) (int64, bool) {
	if v.Op == ir.Param {
		return params[v.Imm], true
	}
	var args []int64
	for _, a := range v.Args {
		n, ok := run(a, params)
		if args = append(args, n); !ok {
			return 0, false
		}
	}
	if ir.Shl <= v.Op && v.Op <= ir.ShrU && uint64(args[1]) >= 32 {
		return 0, false
	}
	if v.Op == ir.Const {
		return v.Imm, true
	}
	return ir.Evaluate(v, args...)
}

func TestFoldingKeepsResultsAndBoundsHold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ops := []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.MinU, ir.DivS, ir.DivU, ir.RemS, ir.RemU, ir.Shl, ir.ShrS, ir.ShrU}
	number := func() int64 {
		return []int64{0, 1, 2, 3, 4, 5, 8, 15, 16, 31, 255, -1, -2, -16, 1<<31 - 1, -1 << 31}[random.IntN(16)]
	}
	for range 30_000 {
		b := ir.NewBuilder(ir.NewFunc("f", ir.I32, ir.I32, ir.I32))
		type pair struct{ plain, folded *ir.Value }
		do := func(op ir.Op, t ir.Type, args ...pair) pair {
			plain, folded := ir.Value{Op: op, Type: t}, ir.Value{Op: op, Type: t}
			for _, a := range args {
				plain.Args, folded.Args = append(plain.Args, a.plain), append(folded.Args, a.folded)
			}
			return pair{&plain, b.New(folded)}
		}
		var grow func(depth int) pair
		grow = func(depth int) pair {
			switch kind := random.IntN(10); {
			case depth == 0 || kind < 2:
				leaf := []*ir.Value{b.Param(0), b.Param(1), b.Const(ir.I32, number()), b.Const(ir.I32, number())}[random.IntN(4)]
				return pair{leaf, leaf}
			case kind == 2:
				condition := do([]ir.Op{ir.Eq, ir.LtS, ir.LtU}[random.IntN(3)], ir.Bool, grow(depth-1), grow(depth-1))
				return do(ir.Select, ir.I32, condition, grow(0), grow(depth-1))
			case kind == 3:
				return do([]ir.Op{ir.ZExt, ir.SExt}[random.IntN(2)], ir.I32, do(ir.Trunc, ir.I8, grow(depth-1)))
			}
			return do(ops[random.IntN(len(ops))], ir.I32, grow(depth-1), grow(random.IntN(depth)))
		}
		v, params := grow(4), [2]int64{number(), ir.I32.Wrap(random.Int64() >> random.IntN(64))}
		want, ok := run(v.plain, params)
		got, _ := run(v.folded, params)
		if b.Block.Control = v.folded; ok && (got != want || ir.I32.Unsigned(want) > ir.Bound(v.folded) || want&(1<<ir.LowZeros(v.folded)-1) != 0) {
			t.Fatalf("for %v got %d, want %d, within %#x and with %d low zeros:\n%s", params, got, want, ir.Bound(v.folded), ir.LowZeros(v.folded), b.Func)
		}
	}
}
