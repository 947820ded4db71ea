package headers

import (
	"bytes"
	"cmp"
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

// The headers and the wrappers come from one table. This fails if one of them stops doing so.
func TestHeadersAndWrappersCoverTheTable(t *testing.T) {
	files, err := Files()
	if err != nil {
		t.Fatal(err)
	}
	const cuda, complexes, gpu, extras = "cuda/goffload/device_math.h", "cuda/complex.h", "gpu/goffload/math_declarations.h", "openmp/math_gpu.h"
	declaredIn := map[mathClass][]string{
		standard: {cuda, gpu}, posix: {cuda, gpu}, integer: {cuda}, complexMath: {complexes, "toolkit/complex.h"}, extra: {cuda, extras},
	}
	wrappers := map[Provider]string{NoProvider: "", Libdevice: "", OCML: "", Libclc: ""}
	for p := range wrappers {
		wrappers[p] = string(p.Wrappers())
	}
	for _, f := range mathFunctions().all {
		for _, name := range declaredIn[f.row.class] {
			want := map[string]string{
				gpu:    f.Result + " " + f.Name + "(" + strings.Join(f.Params, ", ") + ")",
				extras: f.prototype(wrapperName(f), ""),
			}[name]
			if !bytes.Contains(files[name], []byte(cmp.Or(want, f.prototype(f.Name, "__")))) {
				t.Errorf("%s lacks %s", name, f.Name)
			}
		}
		for p, text := range wrappers {
			if !strings.Contains(text, f.prototype(wrapperName(f), "")+" {") {
				t.Errorf("the wrappers for %v lack %s", p, f.Name)
			}
		}
	}
}
