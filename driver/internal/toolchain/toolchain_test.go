package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func tree(t *testing.T, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, file := range files {
		path := filepath.Join(root, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("#define CUDA_VERSION 12040\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestPlainClangIsUsedOnlyIfSupported(t *testing.T) {
	newer := tree(t, "bin/clang-21", "lib/clang/21/include/x")
	for version, want := range map[string]int{"20": 20, "14": 19} {
		t.Setenv("PATH", tree(t, "bin/clang", "lib/clang/"+version+"/include/x")+"/bin:"+newer+"/bin:"+
			tree(t, "bin/clang-19", "lib/clang/19/include/x")+"/bin")
		if c, err := FindClang(""); err != nil || c.Major != want {
			t.Errorf("with clang %s: got %+v, %v", version, c, err)
		}
	}
}

func TestToolkitLayouts(t *testing.T) {
	for _, inner := range []string{"", "targets/x86_64-linux"} {
		root := tree(t, "bin/ptxas", inner+"/include/cuda.h", inner+"/include/cuda_runtime.h", inner+"/nvvm/libdevice/libdevice.10.bc")
		t.Setenv("CUDA_PATH", "")
		t.Setenv("CUDA_HOME", "")
		t.Setenv("PATH", root+"/bin")
		for _, path := range []string{"", root, filepath.Join(root, inner)} {
			got, err := FindCUDA(path, true)
			if err != nil || got == nil || got.Root != filepath.Join(root, inner) || got.Ptxas != root+"/bin/ptxas" || got.Major != 12 {
				t.Errorf("--cuda-path=%s: got %+v, %v", path, got, err)
			}
		}
		if got, err := FindCUDA(BuiltinCUDA, true); got != nil || err != nil {
			t.Errorf("built-in: got %+v, %v", got, err)
		}
	}
	if _, err := FindCUDA(tree(t, "include/cuda_runtime.h"), true); err == nil || !strings.Contains(err.Error(), "libdevice") {
		t.Errorf("got %v", err)
	}
}
