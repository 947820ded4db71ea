package lower

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"goffload/linker/internal/ptx"
)

func partsOf(t *testing.T, declarations []string) (parts []string) {
	t.Helper()
	m, err := ptx.Parse(strings.Join(declarations, "\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range InParts(m, Options{}) {
		parts = append(parts, string(part))
	}
	return parts
}

func kernels(count int, body string) (all []string) {
	for i := range count {
		all = append(all, strings.Replace(kernel(body), " k(", fmt.Sprintf(" k%d(", i), 1))
	}
	return all
}

func additions(count int) string { return strings.Repeat("add.u64 x, x, 1;", count) }

func TestASmallModuleStaysWhole(t *testing.T) {
	module := kernels(20, additions(10))
	if parts := partsOf(t, module); !slices.Equal(parts, []string{lowerText(t, strings.Join(module, "\n"))}) {
		t.Errorf("got %d parts", len(parts))
	}
}

func TestAnEditChangesFewParts(t *testing.T) {
	module := kernels(300, additions(50))
	before := partsOf(t, module)
	if defined := strings.Count(strings.Join(before, ""), `"goffload.kernel.k`); len(before) < 8 || defined != len(module) {
		t.Fatalf("%d parts define %d kernels", len(before), defined)
	}
	for at := 0; at < len(module); at += 13 {
		edited := slices.Insert(slices.Clone(module), at, ".shared .b32 s; .func f() { ret; }", kernel("mov.u64 x, s; call f;"+additions(20*at)))
		changed := slices.DeleteFunc(partsOf(t, edited), func(part string) bool { return slices.Contains(before, part) })
		if len(changed) == 0 || len(changed) > 3 {
			t.Errorf("a kernel before k%d changed %d parts", at, len(changed))
		}
	}
}

func TestCopiesOfALargeFunctionAreBounded(t *testing.T) {
	large := ".func large() { .reg .b64 x; " + additions(20_000) + " ret; }"
	if parts := partsOf(t, append(kernels(300, "call large;"+additions(50)), large)); len(parts) != 1 {
		t.Errorf("got %d parts", len(parts))
	}
}
