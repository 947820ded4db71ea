package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"goffload/internal/target"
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
	const site = "lib/python3.12/site-packages/"
	for _, c := range []struct {
		layout, ptxas, include, nvvm, root string
		names                              []string
	}{
		{"NVIDIA", "bin", "include", "nvvm", ".", []string{""}},
		{"conda", "bin", condaTarget + "/include", condaTarget + "/nvvm", condaTarget, []string{"", condaTarget}},
		{"Debian", "bin", "include", "lib/nvidia-cuda-toolkit", "", []string{"", "lib/cuda", "lib/nvidia-cuda-toolkit"}},
		{"pip", site + "nvidia/cuda_nvcc/bin", site + "nvidia/cuda_runtime/include", site + "nvidia/cuda_nvcc/nvvm", "",
			[]string{"", site, site + "nvidia", site + "nvidia/cuda_nvcc"}},
		{"pip", site + "nvidia/cu13/bin", site + "nvidia/cu13/include", site + "nvidia/cu13/nvvm", "", []string{"", site + "nvidia/cu13"}},
	} {
		base := tree(t, c.ptxas+"/ptxas", c.include+"/cuda.h", c.include+"/cuda_runtime.h", c.nvvm+"/libdevice/libdevice.10.bc")
		root := map[bool]string{true: filepath.Join(base, c.root)}[c.root != ""]
		check := func(how string, hints Hints) {
			got, err := FindCUDA(hints)
			if err != nil || got == nil || got.Layout != c.layout || got.Root != root || got.Ptxas != filepath.Join(base, c.ptxas, "ptxas") ||
				got.Version != (Version{12, 4}) {
				t.Errorf("%s by %s: got %+v, %v", c.layout, how, got, err)
			}
		}
		for _, name := range c.names {
			check("--cuda-path="+name, Hints{CUDAPath: filepath.Join(base, name)})
		}
		for variable, value := range map[string]string{"PATH": filepath.Join(base, c.ptxas), "CUDA_HOME": base, "VIRTUAL_ENV": base} {
			for _, name := range []string{"PATH", "CUDA_PATH", "CUDA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"} {
				t.Setenv(name, "")
			}
			t.Setenv(variable, value)
			check(variable, Hints{})
		}
		if got, err := FindCUDA(Hints{CUDAPath: BuiltinCUDA}); got != nil || err != nil {
			t.Errorf("built-in: got %+v, %v", got, err)
		}
	}
}

func TestBrokenToolkitsSayWhatTheyLack(t *testing.T) {
	for want, files := range map[string][]string{
		"/nvvm/libdevice/libdevice.10.bc": {"include/cuda_runtime.h"},
		"/bin/ptxas":                      {"include/cuda_runtime.h", "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"},
		"cuda_runtime.h":                  {"bin/ptxas"},
	} {
		if _, err := FindCUDA(Hints{CUDAPath: tree(t, files...)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", files, err, want)
		}
	}
}

func TestNearestArchitecture(t *testing.T) {
	for _, c := range []struct {
		clang      int
		arch, want string
	}{
		{19, "sm_90a", "sm_90a"}, {19, "sm_88", "sm_87"}, {19, "sm_100a", "sm_90"}, {19, "sm_120", "sm_90"},
		{20, "sm_110", "sm_100"}, {20, "sm_121", "sm_120"},
		{22, "sm_110a", "sm_110a"}, {22, "sm_100f", "sm_100"}, {22, "sm_130", "sm_121"}, {22, "sm_79", "sm_79"},
	} {
		if got := (&Clang{Major: c.clang}).Nearest(target.Arch{Family: target.NVPTX, Name: c.arch}); got.Name != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAMDGPUs(t *testing.T) {
	got := amdGPUs("gfx_target_version 0\nsimd_count 4\ngfx_target_version 90010\ngfx_target_version 110001\n")
	if len(got) != 2 || got[0].Name != "gfx90a" || got[1].Name != "gfx1101" {
		t.Errorf("got %v", got)
	}
}
