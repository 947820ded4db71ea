package compile

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"goffload/internal/damage"
)

// What an image computes is tested by running it, in testsuite/programs and testsuite/cuda.

func compileText(t *testing.T, text string) string {
	t.Helper()
	files, err := Options{Vectors: true}.Sources([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return string(bytes.Join(files, nil))
}

func clang(t *testing.T, source []byte, flags ...string) {
	t.Helper()
	cmd := exec.Command("clang-19", append(flags, "-S", "-o", os.DevNull, "-")...)
	cmd.Stdin = bytes.NewReader(source)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%.2000s", err, out)
	}
}

func kernel(body string) string {
	return ".entry k() { .reg .pred p; .reg .b64 x; mov.u32 x, %tid.x; setp.lt.u64 p, x, 9; " + body + " st.b64 [0], x; ret; }"
}

func TestSupportHasNoWarnings(t *testing.T) {
	clang(t, Support(), append(SupportFlags, "-Wall", "-Wextra", "-Werror", "-x", "c")...)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		kernel("cvt.rs.f16.f32 x, x;"):                                       "the PTX instruction cvt.rs.f16.f32",
		kernel("ld.global.L2::new.u32 x, [x];"):                              "the PTX instruction ld.global.L2::new.u32",
		kernel("add.u32 x, x;"):                                              "the PTX instruction add.u32",
		kernel(".local .b8 big[600000];"):                                    "more than 512 KiB of local memory",
		".func gone();" + kernel("call gone;"):                               "a call to gone, which is not defined",
		".global .texref t; .global .u64 g = t;" + kernel("mov.u64 x, g;"):   "variable t",
		".func a() { unheard 1; } .func b() { call a; }" + kernel("call b;"): "the PTX instruction unheard",
	} {
		if got := compileText(t, text+".entry other() { ret; }"); !strings.Contains(got, want) || strings.Contains(got, "k.device") || !strings.Contains(got, "other.device") {
			t.Errorf("%s: want %q, and only the other kernel to have code, in\n%s", text, want, got)
		}
	}
}

func TestAKernelSaysWhyItHasOneLane(t *testing.T) {
	doubling := ".func f0() { bar.sync 0; }"
	for i := range 17 {
		doubling += fmt.Sprintf(".func f%d() { call f%d; call f%[2]d; }", i+1, i)
	}
	var exits, targets string
	for i := range 100 {
		exits += fmt.Sprintf("ld.b64 x, [x]; setp.eq.u64 p, x, 0; @p bra L%d;", i)
		targets = fmt.Sprintf("L%d: st.b64 [x], x;", i) + targets
	}
	for text, want := range map[string]string{
		doubling + kernel("call f17;"):                                         "recursive, huge",
		kernel("@p bra B; A: st.b64 [x], x; B: st.b64 [8], x; @p bra A;"):      "several ways in",
		kernel(".local .b8 big[20000]; mov.u64 x, big;"):                       "16 KiB",
		kernel(strings.Repeat("ld.b64 x, [x];", 50_001)):                       "so long",
		kernel(exits + targets):                                                "too many places",
		kernel("A: atom.cas.b64 x, [0], 0, 1; setp.ne.u64 p, x, 0; @p bra A;"): "",
	} {
		_, reason, _ := strings.Cut(compileText(t, text), "goffload.onelane.k")
		if reason, _, _ = strings.Cut(reason, "\n"); !strings.Contains(reason, want) || (reason == "") != (want == "") {
			t.Errorf("%.200s: got %q, want %q", text, reason, want)
		}
	}
}

func TestATensorProductLeavesFlushingToTheProcessor(t *testing.T) {
	const halves, doubles = "m16n8k8.row.col.f16.f16.f16.f16 {r, r}, {r, r}, {r}, {r, r};", "m8n8k4.row.col.f64.f64.f64.f64 {x, x}, {x}, {x}, {x, x};"
	for product, inSoftware := range map[string]bool{halves: false, doubles: true} {
		text := compileText(t, kernel(".reg .b32 r; ld.b32 r, [x]; add.ftz.f32 r, r, r; mma.sync.aligned."+product+" st.b32 [8], r;"))
		if strings.Contains(text, "llvm.fabs") != inSoftware {
			t.Errorf("%s: flushing in software should be %v", product, inSoftware)
		}
	}
}

func TestSizeIsLinearInConditionalBarriers(t *testing.T) {
	size := func(barriers int) int {
		return len(compileText(t, kernel(strings.Repeat("@p bar.sync 0; add.u64 x, x, 1;", barriers)))) - len(compileText(t, ""))
	}
	if small, large := size(200), size(2000); large > 12*small {
		t.Errorf("200 barriers take %d bytes, and 2000 take %d", small, large)
	}
}

func sample(t testing.TB) []byte {
	text, err := os.ReadFile("testdata/sample.ptx")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Whatever parses has to become code that compiles: bad inline assembly may refuse a kernel, but not fail the build.
func TestDamagedPTXStillCompiles(t *testing.T) {
	parsed := 0
	for text := range damage.Copies(sample(t), 3000) {
		o := Options{Vectors: parsed%3 > 0, Lines: parsed%2 == 0}
		files, err := o.Sources(text)
		if err != nil {
			continue
		}
		o.Dump = "none"
		if _, err := o.Sources(text); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		if parsed++; parsed%25 == 0 {
			clang(t, files[0], "-x", "ir", "-emit-llvm", "-fverify-intermediate-code")
		}
	}
	if parsed < 700 {
		t.Errorf("only %d parsed", parsed)
	}
}

func FuzzPTX(f *testing.F) {
	damage.Fuzz(f, sample(f), 500, func(t *testing.T, text []byte) {
		o := Options{Vectors: true, Lines: len(text)%2 == 0}
		first, _ := o.Sources(text)
		if second, _ := o.Sources(text); !bytes.Equal(bytes.Join(first, nil), bytes.Join(second, nil)) {
			t.Error("it was compiled in two ways")
		}
	})
}
