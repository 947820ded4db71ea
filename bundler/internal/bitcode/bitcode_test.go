package bitcode

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/internal/damage"
)

const source = `
int needed(void), variable = 1, zero;
extern int outside;
__attribute__((weak)) int optional(void);
__attribute__((weak)) int replaceable(void) { return 1; }
static int local(void) { return needed() + outside; }
int function(void) { return local() + optional(); }
int alias(void) __attribute__((alias("function")));
`

func compile(t testing.TB, clang string) []byte {
	t.Helper()
	cmd := exec.Command(clang, "-g", "-c", "-emit-llvm", "-x", "c", "-", "-o", "-")
	cmd.Stdin = strings.NewReader(source)
	module, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestSymbols(t *testing.T) {
	want := []Symbol{
		{"alias", true, false}, {"function", true, false}, {"needed", false, false}, {"optional", false, true},
		{"outside", false, false}, {"replaceable", true, true}, {"variable", true, false}, {"zero", true, false},
	}
	for _, clang := range []string{"clang-19", "clang-22"} {
		got, err := Symbols(Embed(compile(t, clang), []byte("data")))
		slices.SortFunc(got, func(a, b Symbol) int { return strings.Compare(a.Name, b.Name) })
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", clang, err, diff)
		}
	}
}

func TestEmbeddedDataComesBack(t *testing.T) {
	module := compile(t, "clang-19")
	if got, err := Embedded(module); got != nil || err != nil {
		t.Errorf("from plain bitcode: %q, %v", got, err)
	}
	for _, size := range []int{1, 4, 31, 32, 33, 70000} {
		data := bytes.Repeat([]byte{0xA5}, size)
		if got, err := Embedded(Embed(module, data)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("of %d bytes: %d, %v", size, len(got), err)
		}
	}
}

func FuzzDamageIsAnErrorOrHarmless(f *testing.F) {
	damage.Fuzz(f, Embed(compile(f, "clang-19"), []byte("data")), 3000, func(t *testing.T, damaged []byte) {
		symbols, _ := Symbols(damaged)
		if data, _ := Embedded(damaged); len(symbols) > len(damaged) || len(data) > len(damaged) {
			t.Fatalf("%d symbols and %d bytes from %d", len(symbols), len(data), len(damaged))
		}
	})
}

func TestMuchDamageIsRefused(t *testing.T) {
	refused := 0
	for damaged := range damage.Copies(Embed(compile(t, "clang-19"), []byte("data")), 3000) {
		if _, err := Symbols(damaged); err != nil {
			refused++
		}
	}
	if refused < 300 {
		t.Errorf("only %d were refused", refused)
	}
}
