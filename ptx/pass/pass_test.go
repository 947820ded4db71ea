package pass

import (
	"strings"
	"testing"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
	"goffload/ptx/ir/irtest"
)

// check runs a pass, and simplifies what it gives.
func check(t *testing.T, pass func(*ir.Func), before, after string) {
	t.Helper()
	f := irtest.Parse(t, before)
	if pass(f); f.Verify() != nil {
		t.Fatalf("%v\n%s", f.Verify(), f)
	}
	simplify(f)
	irtest.Expect(t, f, after)
}

func TestSimplifyRemovesABranchThatIsDecided(t *testing.T) {
	check(t, simplify, `func f i32 i32
		b0:
		  low i32 = and p0 i32:7
		  c bool = ltu low i32:8
		  branch c b1 b2
		b1: b0
		  again i32 = and i32:7 p0
		  jump b2
		b2: b0 b1
		  x i32 = phi i32:0 again
		  return x`, `func f i32 i32
		b0:
		  low i32 = and p0 i32:7
		  return low`)
}

func TestPromoteJoinsPieces(t *testing.T) {
	check(t, new(Pipeline).promote, `func f i64 i32 i32
		b0:
		  at i64 = local imm=8 aux=8
		  upper i64 = add at i64:4
		  store at p0
		  store upper p1
		  x i64 = load at
		  return x`, `func f i64 i32 i32
		b0:
		  low i64 = zext p0
		  high i64 = zext p1
		  moved i64 = mul high i64:0x100000000
		  x i64 = or low moved
		  return x`)
}

func TestALocalThatEscapesIsLeftAlone(t *testing.T) {
	const text = `func f void i64
		b0:
		  at i64 = local imm=8 aux=8
		  store at i32:1
		  store p0 at
		  return`
	check(t, new(Pipeline).promote, text, text)
	check(t, func(f *ir.Func) { interleave(f, 8) }, text, text)
}

func TestFlattenMakesSelects(t *testing.T) {
	check(t, flatten, `func f i32 i32 bool
		b0:
		  branch p1 b1 b2
		b1: b0
		  flipped i32 = xor p0 i32:-1
		  jump b2
		b2: b0 b1
		  x i32 = phi p0 flipped
		  return x`, `func f i32 i32 bool
		b0:
		  flipped i32 = xor p0 i32:-1
		  x i32 = select p1 flipped p0
		  return x`)
}

func TestSharedOffsetsAreFoundAndNarrowed(t *testing.T) {
	f := irtest.Parse(t, `func f i32 i32
		b0:
		  index i64 = sext p0
		  offset i64 = mul index i64:4
		  base i64 = read
		  at i64 = add base offset
		  x i32 = load at
		  return x`)
	f.Blocks[0].Values[2].Imm = ir.FieldShared
	inferShared(f)
	check(t, narrow, f.String(), `func f i32 i32
		b0:
		  offset i32 = mul p0 i32:4
		  x i32 = load.shared offset
		  return x`)
}

func TestTheProcessorFlushesOnlyIfEveryOperationWould(t *testing.T) {
	const text = `func f f32 f32
		b0:
		  x f32 = flush p0
		  y f32 = fmul.flushing x x
		  z f32 = flush y
		  return z`
	check(t, flushInHardware, text, `func f f32 f32
		b0:
		  y f32 = fmul.flushing p0 p0
		  return y`)
	plain := strings.Replace(text, ".flushing", "", 1)
	check(t, flushInHardware, plain, plain)
}

func TestOnlyALoopThatMaySpinPolls(t *testing.T) {
	for load, want := range map[string]bool{"load.ordered at": true, "load.uncached i64:64": true, "load.uncached at": false, "load i64:64": false} {
		f := irtest.Parse(t, `func f void
			b0:
			  jump b1
			b1: b0 b1
			  at i64 = phi i64:64 next
			  next i64 = add at i64:4
			  x i32 = `+load+`
			  c bool = eq x i32:0
			  branch c b1 b2
			b2: b1
			  return`)
		if addPolls(f); f.Verify() != nil || f.Has((*ir.Value).Waits) != want {
			t.Errorf("%s: %v\n%s", load, f.Verify(), f)
		}
	}
}

func TestWidenKeepsScalarsAndMasksABranch(t *testing.T) {
	f := irtest.Parse(t, `func f void
		b0:
		  lane i32 = lane
		  wide i64 = zext lane
		  at i64 = mul wide i64:4
		  limit f32 = load i64:64
		  x f32 = load at
		  c bool = flt x limit
		  branch c b1 b2
		b1: b0
		  store at limit
		  jump b2
		b2: b0 b1
		  return`)
	prepareBlocks(f)
	f = widen(f, analysis.Analyze(f, 4), &Version{Target: &Target{MasksCheaply: true}}, nil)
	f.Blocks[0].Values[0].Imm = 0 // which field has the lanes is no matter here
	check(t, simplify, f.String(), `func f void
		b0:
		  lanes i32 = fetch
		  mask boolx4 = unpack lanes
		  x f32x4 = load i64:0 mask
		  limit f32 = load i64:64
		  limits f32x4 = splat limit
		  c boolx4 = flt x limits
		  bits i32 = pack c
		  taken i32 = and lanes bits
		  none bool = eq taken i32:0
		  branch none b1 b2
		b1: b0
		  return
		b2: b0
		  again f32x4 = splat limit
		  some boolx4 = unpack taken
		  store i64:0 again some
		  return`)
}
