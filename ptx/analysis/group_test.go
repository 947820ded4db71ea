package analysis

import (
	"fmt"
	"strings"
	"testing"

	"goffload/ptx/ir"
	"goffload/ptx/ir/irtest"
)

// stored describes the shape of each value that a function stores, in four lanes.
func stored(t *testing.T, text string) string {
	t.Helper()
	f := irtest.Parse(t, text)
	g := Analyze(f, 4)
	var all []string
	for v := range f.Values {
		if v.Op != ir.Store {
			continue
		}
		if s := g.Shape(v.Args[1]); s.IsVarying() {
			all = append(all, "varying")
		} else {
			all = append(all, fmt.Sprint(s.Offsets[:4]))
		}
	}
	return strings.Join(all, " ")
}

func TestOffsetsFollowArithmetic(t *testing.T) {
	for code, want := range map[string]string{
		"x i32 = mul any i32:3":      "[0 3 6 9]",
		"x i32 = sub p0 any":         "[0 -1 -2 -3]",
		"x i32 = mul any p0":         "varying",
		"x i32 = shru aligned i32:1": "[0 0 1 1]",
		"x i32 = shru aligned i32:2": "[0 0 0 0]",
		"x i32 = xor aligned i32:1":  "[0 -1 2 1]",
		"x i32 = shru any i32:2":     "varying",
		"x i64 = zext aligned":       "[0 1 2 3]",
		"x i64 = zext any":           "varying", // it may wrap
		"x bool = ltu aligned i32:8": "[0 0 0 0]",
		"x bool = ltu aligned i32:6": "varying",
		"x i32 = load.shared p0":     "[0 0 0 0]",
		"x i32 = load.shared any":    "varying",
	} {
		got := stored(t, `func f void i32
			b0:
			  lane i32 = lane
			  any i32 = add lane p0
			  base i32 = mul p0 i32:4
			  aligned i32 = add lane base
			  `+code+`
			  store i64:0 x
			  return`)
		if got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

func TestOnlyALaneThatMayPartMakesAJoinVarying(t *testing.T) {
	for condition, want := range map[string]string{"p0": "[0 0 0 0]", "lane": "varying"} {
		got := stored(t, `func f void i32
			b0:
			  lane i32 = lane
			  c bool = ltu `+condition+` i32:2
			  branch c b1 b2
			b1: b0
			  jump b2
			b2: b0 b1
			  x i32 = phi i32:1 i32:2
			  store i64:0 x
			  return`)
		if got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
}

func TestACounterVariesAfterALoopThatLanesLeaveApart(t *testing.T) {
	for limit, want := range map[string]string{"p0": "[0 0 0 0] [0 0 0 0]", "lane": "[0 0 0 0] varying"} {
		got := stored(t, `func f void i32
			b0:
			  lane i32 = lane
			  jump b1
			b1: b0 b2
			  i i32 = phi i32:0 next
			  store i64:0 i
			  next i32 = add i i32:1
			  c bool = ltu next `+limit+`
			  branch c b2 b3
			b2: b1
			  jump b1
			b3: b1
			  last i32 = phi next
			  store i64:0 last
			  return`)
		if got != want {
			t.Errorf("%s: got %s, want %s", limit, got, want)
		}
	}
}
