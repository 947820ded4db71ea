package runtime

import (
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"goffload/headers"
)

func mustSources(t *testing.T) map[string][]byte {
	t.Helper()
	files, err := Sources()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestSourcesNeedOnlyTheStandardLibrary(t *testing.T) {
	files, packages := mustSources(t), map[string]bool{}
	for name := range files {
		packages["goffload/"+path.Dir(name)] = true
	}
	for name, text := range files {
		if path.Ext(name) != ".go" {
			continue
		}
		f, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range f.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if root, _, _ := strings.Cut(imported, "/"); strings.Contains(root, ".") || root == "goffload" && !packages[imported] {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

func TestLoaderHasNoWarnings(t *testing.T) {
	dir, files := t.TempDir(), mustSources(t)
	files["core.so"] = nil
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, cc := range []string{"clang-19", "clang-22"} {
		argv := slices.Concat(Commands("go", cc)[1], []string{"-Wall", "-Wextra", "-Werror"})
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", cc, err, out)
		}
	}
}

func TestBuiltinHeaderDeclaresOnlyWhatIsExported(t *testing.T) {
	find := func(pattern string, text []byte) (names []string) {
		for _, m := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			names = append(names, string(m[1]))
		}
		slices.Sort(names)
		return names
	}
	builtin, err := headers.Files()
	if err != nil {
		t.Fatal(err)
	}
	files := mustSources(t)
	stubs := slices.Concat(files["runtime/loader/cuda_exports.inc"], files["runtime/loader/cuda.c"])
	exported := slices.Compact(find(`(?:FORWARD\(|EXPORT const char \*)(cuda[A-Za-z\d]+)`, stubs))
	declared := slices.Compact(find(`(?m)^(?:cudaError_t |const char \*)(cuda[A-Za-z\d]+)(?:_v2)?\(`, builtin["cuda/cuda_runtime_api.h"]))
	if missing := slices.DeleteFunc(slices.Clone(declared), func(name string) bool { return slices.Contains(exported, name) }); len(missing) > 0 || len(declared) < 40 {
		t.Errorf("of %d, these are not exported: %v", len(declared), missing)
	}
}
