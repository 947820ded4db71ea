package plan

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

var update = flag.Bool("update", false, "rewrite the golden plans")

func constant[T any](value T) func() (T, error) { return func() (T, error) { return value, nil } }

func build(t *testing.T, line string) (job.Graph, error) {
	t.Helper()
	c, err := cmdline.Parse(strings.Fields(line), false)
	if err != nil {
		t.Fatal(err)
	}
	r, err := cmdline.NewRequest(c, false)
	if err != nil {
		t.Fatal(err)
	}
	var toolkit *toolchain.CUDA
	if r.Has("--cuda-path=") {
		toolkit = &toolchain.CUDA{Root: "/cuda", Ptxas: "/cuda/ptxas", Libdevice: "/cuda/libdevice.bc", StaticRuntime: "/cuda/lib/libcudart_static.a",
			Version: toolchain.Version{Major: 12, Minor: 9}}
	}
	env := Environment{Scratch: "/tmp", Tools: &toolchain.Set{
		Libraries: toolchain.Libraries{Clang: &toolchain.Clang{Path: "clang", Major: 19}, CUDA: constant(toolkit)},
		Host: func([]string) toolchain.Host {
			return toolchain.Host{CXXDirs: []string{"/include/c++"}, CDirs: []string{"/include"}}
		},
		OpenMP: constant(&toolchain.OpenMP{LibDir: "/llvm/lib"}), Go: constant("go"), Store: constant("/store"),
	}}
	if strings.Contains(line, "libomp-user.a") {
		env.Linked = Contents{OpenMP: true, OpenMPCode: Relocatable{[]string{"libomp-user.a"}, true}, OpenMPArchs: []target.Arch{target.CPUDevice}}
	}
	return Build(r, env)
}

var (
	digest     = regexp.MustCompile(`-[0-9a-f]{16}\b`)
	headerList = regexp.MustCompile(`Install ->( "/store/headers/\S*")+`)
)

// "go test -update" rewrites the plans in testdata.
func TestGoldenPlans(t *testing.T) {
	for name, line := range map[string]string{
		"cuda-default":     "-O2 reduce.cu -o reduce",
		"cuda-toolkit":     "-O2 --cuda-path=/cuda --offload-arch=sm_90,sm_80 -MD -c a.cu -o out/a.o",
		"cuda-vendor":      "--cuda-path=/cuda --offload-arch=sm_80 --goffload-runtime=vendor a.cu main.cpp lib.o -lm",
		"cuda-assembly":    "--offload-arch=cpu -S a.cu",
		"cuda-relocatable": "-rdc=true --cuda-path=/cuda -gencode arch=compute_80,code=sm_86 a.cu b.cu",
		"openmp":           "-O2 -fopenmp --offload-arch=cpu jacobi.c -lm -o jacobi",
		"openmp-gpus":      "-O2 -fopenmp --offload-arch=sm_80,gfx90a -fvisibility=hidden -fcf-protection -mavx2 -c a.cpp",
		"openmp-archive":   "main.o libomp-user.a",
		"opencl":           "-O2 -Iinclude host.c blur.cl -lOpenCL -o blur",
	} {
		t.Run(name, func(t *testing.T) {
			graph, err := build(t, line)
			if err != nil {
				t.Fatal(err)
			}
			var text strings.Builder
			if err := graph.Print(&text); err != nil {
				t.Fatal(err)
			}
			got := headerList.ReplaceAllString(digest.ReplaceAllString(text.String(), ""), "Install -> ...")
			got = "goffload " + line + "\n\n" + strings.ReplaceAll(got, `"`, "")
			path := "testdata/" + name + ".txt"
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
}

func TestCUDAHostPassWaitsOnlyForTheHeaders(t *testing.T) {
	graph, err := build(t, "--offload-arch=sm_80,sm_90,cpu -c a.cu")
	if err != nil {
		t.Fatal(err)
	}
	var waitsFor []string
	for i, after := range graph.After() {
		for _, earlier := range after {
			if graph[i].Target == "host" {
				waitsFor = append(waitsFor, graph[earlier].Name)
			}
		}
	}
	if diff := cmp.Diff([]string{"install headers"}, waitsFor); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"-c a.cu b.cu -o x.o":                        "multiple output files",
		"-c a.cu dir/a.cl":                           "a.cu and dir/a.cl would both write a.o",
		"-c a.cu -MD -MF a.cu":                       "both an input and an output",
		"-c a.cu -fcuda-short-ptr":                   "-fcuda-short-ptr is not supported",
		"-c a.cu -ccbin aarch64-linux-gnu-g++":       "asks for another host",
		"-ptx a.cu -arch=all":                        "several architectures to one file",
		"-c a.cu --offload-arch=gfx90a":              "CUDA cannot be compiled for gfx90a",
		"-c a.cu --target=aarch64-linux":             "only from 64-bit x86 Linux",
		"a.cu --goffload-runtime=vendor":             "needs a CUDA toolkit",
		"-c a.cu -":                                  "-x is required",
		"-cubin a.cu":                                "without ptxas",
		"-c a.c -fopenmp=libgomp --offload-arch=cpu": "libgomp cannot offload",
	} {
		if _, err := build(t, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
