package clsource

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"goffload/internal/damage"
)

func expand(t *testing.T, files map[string]string) (string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, _, err := Expand("0.h", SearchPath{}, nil)
	return string(text), err
}

func preprocess(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.Command("clang-19", append([]string{"-E", "-P", "-w", "-x", "cl", "-cl-no-stdinc"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(string(out), `"./`, `"`)), " ")
}

// randomFiles include one another under conditions, in cycles if they are guarded.
func randomFiles(random *rand.Rand) map[string]string {
	const count = 5
	files := map[string]string{}
	for n := range count {
		kind, text := random.IntN(2), ""
		if n == count-1 {
			kind = 2
		}
		for range 6 {
			include := fmt.Sprintf("#include \"%d.h\"", 1+random.IntN(count-1))
			lines := []string{
				include, "# /* a\ncomment */ " + include[1:] + " // more", "#ifdef A\n" + include + "\n#endif",
				"#if !defined A\n#else\n" + include + "\n#endif", "/*\n" + include + "\n*/", "// \\\n" + include, `"/*" '"'`,
			}
			if kind == 2 {
				lines = lines[4:]
			}
			text += lines[random.IntN(len(lines))] + "\n__FILE__ __LINE__\n"
		}
		files[fmt.Sprint(n, ".h")] = []string{
			"#pragma once\n" + text, fmt.Sprintf("// guard\n#ifndef G%d\n#define G%[1]d\n%s#endif", n, text), text,
		}[kind]
	}
	return files
}

func TestExpansionPreprocessesLikeTheOriginal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		files := randomFiles(random)
		text, err := expand(t, files)
		if err != nil {
			t.Fatal(err)
		}
		for _, flag := range []string{"-DA", "-UA"} {
			want := preprocess(t, "", flag, "0.h")
			if got := preprocess(t, text, flag, "-"); got != want {
				t.Fatalf("with %s\ngot  %s\nwant %s\nfrom %q", flag, got, want, files)
			}
		}
	}
}

func TestHowAFileIsSavedDoesNotMatter(t *testing.T) {
	const clean = "#include \"1.h\"\n#define X \\\n 1\n"
	want, _ := expand(t, map[string]string{"0.h": clean, "1.h": "é\n"})
	got, err := expand(t, map[string]string{"0.h": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "1.h": "\xff\xfe\xe9\x00"})
	if err != nil || got != want || !strings.Contains(got, "é") {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestGuardedDiamondsStaySmall(t *testing.T) {
	files := map[string]string{"60.h": ""}
	for n := range 60 {
		files[fmt.Sprint(n, ".h")] = fmt.Sprintf("#ifndef G%d\n#define G%[1]d\n#include \"%d.h\"\n#include \"%[2]d.h\"\n#endif\n", n, n+1)
	}
	if text, err := expand(t, files); err != nil || len(text) > 10000 {
		t.Errorf("%d bytes, %v", len(text), err)
	}
}

func TestHasIncludeIsAnsweredAsTheFilesAre(t *testing.T) {
	text, err := expand(t, map[string]string{"there.h": "", "0.h": `#ifndef __has_include
#define __has_include(x) 0
#endif
#define UNUSED(x) __has_include(x)
#define TEXT "__has_include(<a>)"
#if defined(__has_include) && __has_include( /* a
  comment */ "there.h") && !__has_include("absent.h")
first __LINE__ TEXT
#endif
#if __has_include(<there.h>)
#elif __has_include("./there.h")
second __LINE__
#endif
`})
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if got, want := preprocess(t, text, "-"), `first 8 "__has_include(<a>)" second 12`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHasIncludeOfAMacroFailsWhereItIsUsed(t *testing.T) {
	for _, source := range []string{"#if __has_include(NAME)\n#endif", "#define HAS __has_include(\"0.h\")\n#if HAS\n#endif"} {
		text, _ := expand(t, map[string]string{"0.h": source})
		cmd := exec.Command("clang-19", "-E", "-x", "cl", "-cl-no-stdinc", "-")
		cmd.Stdin = strings.NewReader(text)
		if out, err := cmd.CombinedOutput(); err == nil || !bytes.Contains(out, []byte("__has_include_in_an_if")) {
			t.Errorf("%s: got %s", source, out)
		}
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{"\n#include NAME\n": ErrComputed.Error(), "a\x00": "NUL byte"} {
		if _, err := expand(t, map[string]string{"0.h": source}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", source, err)
		}
	}
}

func TestSymbol(t *testing.T) {
	for path, want := range map[string]string{"dir/blur.cl": "dir_blur_cl", "3d-fft.v2.cl": "_3d_fft_v2_cl", "é.cl": "__cl"} {
		if got := Symbol(path); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func FuzzExpand(f *testing.F) {
	path := filepath.Join(f.TempDir(), "a.cl")
	damage.Fuzz(f, []byte("#pragma once\n#ifndef A /* b\n */\n#define A \"// \" \\\r\n 'c'\n#include \"a.cl\"\n#endif\n"), 300, func(t *testing.T, text []byte) {
		if bytes.Count(text, []byte("/")) > bytes.Count(text, []byte("/* "))+bytes.Count(text, []byte(" */"))+2*bytes.Count(text, []byte("// ")) {
			return // it could name a file outside its folder
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, files, err := Expand(path, SearchPath{}, nil); err == nil && (len(files) == 0 || files[0] != path) {
			t.Errorf("it read %q", files)
		}
	})
}

func FuzzIncludes(f *testing.F) {
	damage.Fuzz(f, []byte("# 1 \"scan.go\"\n\n#include \"a.h\" /* clang -E -dI */\n# 2 \"scan.go\"\n# 1 \"\\303\\251\" 1\n"), 300, func(t *testing.T, text []byte) {
		for _, names := range (&Preprocessed{Text: text}).includes() {
			if !bytes.Contains(text, []byte("#include "+names[0])) {
				t.Errorf("it found %q", names)
			}
		}
	})
}
