package ptx

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(t *testing.T, text string) *Module {
	t.Helper()
	m, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestVariables(t *testing.T) {
	m := parse(t, `.version 8.0
		.target sm_75, debug
		.visible .const .align 16 .f32 table[3] = {1.0, 0fC0000000};
		.global .u64 pointers[] = {7, generic(table)+4};
		.extern .shared .align 8 .b8 dynamic[];
		.section .debug_info { .b8 1 label: .b32 2 }`)
	want := []*Variable{
		{Name: "table", Space: "const", Type: "f32", Size: 12, Align: 16, Lanes: 1, Data: []byte{0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0}},
		{
			Name: "pointers", Space: "global", Type: "u64", Size: 16, Align: 8, Lanes: 1,
			Data: append([]byte{7}, make([]byte, 15)...), Pointers: []Pointer{{8, "table", 4}},
		},
		{Name: "dynamic", Space: "shared", Type: "b8", Align: 8, Lanes: 1, Extern: true},
	}
	if diff := cmp.Diff(want, m.Variables); diff != "" {
		t.Error(diff)
	}
}

func TestInstructions(t *testing.T) {
	m := parse(t, `.func f(.param .b32 x);
		.func f(.param .b32 x) .noreturn {
			.loc 1 2 3
			top: @!%p1 ld.shared::cta.v2.f32 {%f1, _}, [%rd2+-8]; /* ; */
			{ setp.lt.f64 p|q, -1.5e+1, 0x10U; }
		}`)
	want := Block{
		Label("top"),
		&Instruction{
			Guard: &Operand{Name: "%p1", Not: true}, Opcode: "ld", Modifiers: []string{"shared::cta", "v2", "f32"}, Location: Location{File: 1, Line: 2},
			Operands: []Operand{{Kind: Vector, Elements: []Operand{{Name: "%f1"}, {Name: "_"}}}, {Kind: Address, Name: "%rd2", Value: -8}},
		},
		Block{&Instruction{Opcode: "setp", Modifiers: []string{"lt", "f64"}, Location: Location{File: 1, Line: 2}, Operands: []Operand{
			{Kind: Pair, Elements: []Operand{{Name: "p"}, {Name: "q"}}}, {Kind: Float64, Value: -0x3fd2000000000000}, {Kind: Integer, Value: 16},
		}}},
	}
	if diff := cmp.Diff(want, m.Functions[0].Body); len(m.Functions) != 1 || diff != "" {
		t.Error(diff)
	}
}

func TestAnUnreadableStatementSpoilsOnlyItself(t *testing.T) {
	body := parse(t, `.entry k() { tex.1d {a, b}, [t, s, {x}]; ret; }`).Functions[0].Body
	if len(body) != 2 || body[0].(*Instruction).Err == nil || body[1].(*Instruction).Err != nil {
		t.Errorf("got %+v", body)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nnonsense":                          "PTX line 3: expected a declaration",
		".entry k() { ret":                      "before the end of the file",
		".address_size 32":                      "only 64-bit",
		".entry k()" + strings.Repeat("{", 1e6): "nested more than",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func TestParseForPassesOverOtherKernels(t *testing.T) {
	m, err := ParseFor(`.entry a() { // }
	{ mov.b64 {%r1, %r2}, %rd1; } /* { */ .pragma "}"; }
	.entry b() { ret; }`, "b")
	if err != nil || len(m.Functions) != 2 || !m.Functions[0].Defined || len(m.Functions[0].Body) != 0 || len(m.Functions[1].Body) != 1 {
		t.Errorf("got %+v, %v", m, err)
	}
}
