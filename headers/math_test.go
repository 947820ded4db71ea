package headers

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"
)

func TestProviderSymbols(t *testing.T) {
	for _, c := range []struct {
		provider   Provider
		name, want string
	}{
		{Libdevice, "sinf", "__nv_sinf"}, {Libdevice, "__expf", "__nv_fast_expf"},
		{OCML, "pow", "__ocml_pow_f64"}, {OCML, "normcdff", "__ocml_ncdf_f32"}, {OCML, "__sinf", "__ocml_native_sin_f32"},
		{Libclc, "atan2f", "_Z5atan2ff"}, {Libclc, "scalbn", "_Z5ldexpdi"},
		{Libclc, "tgamma", ""}, {NoProvider, "sin", ""},
	} {
		f, _ := MathFunction(c.name)
		if got, _ := c.provider.symbol(f); got != c.want {
			t.Errorf("%v calls %s %q, want %q", c.provider, c.name, got, c.want)
		}
	}
}

func TestCovers(t *testing.T) {
	for name, want := range map[string]bool{"sqrt": true, "frexp": true, "rsqrtf": true, "sin": false, "csinf": false} {
		if f, ok := MathFunction(name); !ok || NoProvider.Covers(f) != want {
			t.Errorf("with no provider, %s is covered: %v", name, !want)
		}
	}
	for _, f := range mathFunctions().all {
		if !Libdevice.Covers(f) || f.row.class != posix && (!OCML.Covers(f) || !Libclc.Covers(f)) {
			t.Errorf("a provider does not cover %s", f.Name)
		}
	}
}

func TestWrappersCompileWithoutWarnings(t *testing.T) {
	for _, p := range []Provider{NoProvider, Libdevice, OCML, Libclc} {
		cmd := exec.Command("clang-19", strings.Fields("--target=nvptx64 -Wall -Wextra -Werror -fno-builtin -fsyntax-only -x c -")...)
		cmd.Stdin = bytes.NewReader(p.Wrappers())
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", p, err, out)
		}
	}
}
