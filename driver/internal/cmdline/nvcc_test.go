package cmdline

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"goffload/internal/target"
)

var sm80 = target.Arch{Family: target.NVPTX, Name: "sm_80"}

func TestNVCCOptionsReachTheirJobs(t *testing.T) {
	for line, want := range map[string][4]string{ // the host pass, the device pass, ptxas and the link
		"-lineinfo -O2 -g": {"-O2 -g", "-O3", "", "-O2 -g"},
		"-G -O2":           {"--cuda-noopt-device-debug -D__CUDACC_DEBUG__ -O2", "-O3 -O0 -g --cuda-noopt-device-debug -D__CUDACC_DEBUG__", "", "--cuda-noopt-device-debug -O2"},
		`-m64 --m64 -DA=1,B -D=C -D D\,E -DF="x,y"`:    {`-D A=1 -D B -D C -D D,E -D F="x,y"`, `-O3 -D A=1 -D B -D C -D D,E -D F="x,y"`, "", ""},
		"-x cuda --expt-relaxed-constexpr -DA=1,B -O1": {"-D__CUDACC_RELAXED_CONSTEXPR__ -DA=1,B -O1", "-O3 -D__CUDACC_RELAXED_CONSTEXPR__ -DA=1,B -O1", "", "-O1"},
		"-Xcompiler=-fPIC,-Ofast -Xcompiler -DA":       {"-fPIC -Ofast -DA", "-O3 -fPIC -DA", "", "-fPIC -Ofast"},
		"-Xcompiler -include -Xcompiler a.h":           {"-include a.h", "-O3 -include a.h", "", "-include a.h"},
		"--ptxas-options=-v,-O2 -maxrregcount=32":      {"", "-O3", "-v -O2 -maxrregcount=32", ""},
		"-t0 -Xlinker -z,now -lm,dl -L=a -Xlinker=-s":  {"", "-O3", "", "-Xlinker -z -Xlinker now -l m -l dl -L a -Xlinker -s"},
		"-ccbin g++ -std c++17 -isystem=a -Ia,b":       {"-std=c++17 -isystem a -I a -I b", "-O3 -std=c++17 -isystem a -I a -I b", "", "-std=c++17"},
		"-Werror cross-execution-space-call,reorder":   {"-Werror=reorder", "-O3 -Werror=reorder", "", "-Werror=reorder"},
		"-dw -Werror a.cu -Werror=format":              {"-Werror -Werror=format", "-O3", "", "-Werror -Werror=format"},
		"-m 64 -dw -ffast-math -Wall -Wno-undef -O4":   {"-ffast-math -Wall -Wno-undef -O3", "-O3 -Wno-undef", "", "-ffast-math -Wall -Wno-undef -O3"},
		"-dw -Xarch_device -ffp-contract=off":          {"", "-O3 -ffp-contract=off", "", ""},
		"-dw -isystem =a -fuse-ld=gold":                {"-isystem a", "-O3 -isystem a", "", "-fuse-ld=gold"},
		"-dopt on -G":                                  {"", "-O3", "", ""},
		"-Xcompiler -flto=4,-fopenmp-simd":             {"-fopenmp-simd", "-O3", "", "-flto -fopenmp-simd"},
		"-diag-suppress 550,20012 -Xcudafe=--diag_suppress=unrecognized_pragma": {
			"-Wno-unused-but-set-variable -Wno-unknown-pragmas", "-O3 -Wno-unused-but-set-variable -Wno-unknown-pragmas",
			"", "-Wno-unused-but-set-variable -Wno-unknown-pragmas",
		},
	} {
		r := request(t, line)
		var got [4]string
		for i, kind := range []target.Kinds{target.CUDAHost, target.CUDADevice, Ptxas, Link} {
			got[i] = strings.Join(r.For(kind, sm80), " ")
		}
		if got != want {
			t.Errorf("%s:\n got %q\nwant %q", line, got, want)
		}
	}
}

// The words are those that nvcc 12.9 gives its host compiler.
func TestNVCCsQuoting(t *testing.T) {
	for word, want := range map[string][]string{
		`-DS="a b"`: {"-D", `S="a b"`}, `-DS=\"a\"`: {"-D", `S="a"`}, `-DS=a\\b`: {"-D", `S=a\b`}, `-DS='a'`: {"-D", "S='a'"},
		`-DS="a\,b"`: {"-D", `S="a,b"`}, `-DS=\"a,b\"`: {"-D", `S="a`, "-D", `b"`},
		`-I"a b"`: {"-I", "a b"}, `-I"a,b",c`: {"-I", "a,b", "-I", "c"}, `-Ia\b`: {"-I", `a\b`},
		`-Xcompiler=,"-fa","-fb"`: {"-fa", "-fb"}, `-Xcompiler='-fa'`: {"-fa"}, `-Xcompiler=-DS=\"a\"`: {"-DS=a"},
		`-Xcompiler=-DS=\\\"a\\\"`: {`-DS="a"`}, `-Xcompiler=-Ia\\ b`: {"-Ia b"}, `-Xcompiler='-DS="a"'`: {`-DS="a"`},
		`-Xcompiler=-Wl\,-a`: {"-Wl,-a"}, `-Xcompiler="-Wl,-a"`: {"-Wl,-a"}, `-Xcompiler=`: nil,
		`-Xlinker=-e\,f`: {"-Xlinker", "-e", "-Xlinker", "f"}, `-Xlinker="-c,d"`: {"-Xlinker", "-c,d"},
	} {
		c, err := Parse([]string{word}, true)
		if err != nil {
			t.Fatalf("%s: %v", word, err)
		}
		if got := c.For(target.CUDAHost|Link, target.Arch{}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}

func TestEscapedTextSurvivesAVariableAndAList(t *testing.T) {
	const alphabet = `ab ,"'\=`
	escape := strings.NewReplacer(`\`, `\\`, `,`, `\,`, `"`, `\"`, ` `, `\ `)
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		var items, want []string
		for range 1 + random.IntN(3) {
			text := "M="
			for range random.IntN(6) {
				text += string(alphabet[random.IntN(len(alphabet))])
			}
			items = append(items, escape.Replace(text))
			want = append(want, "-D", text)
		}
		variable := " -D\t" + strings.Join(items, ",") + "\n"
		c, err := Parse(SplitVariable(variable), true)
		if err != nil {
			t.Fatalf("%s: %v", variable, err)
		}
		if got := c.For(target.CUDAHost, target.Arch{}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", variable, got, want)
		}
	}
}

func TestFastMathGivesWayWhereverItStands(t *testing.T) {
	before := request(t, "-ftz=false -prec-div=true -use_fast_math").For(Codegen|target.CUDADevice, sm80)
	after := request(t, "-use_fast_math -ftz=false -prec-div=true").For(Codegen|target.CUDADevice, sm80)
	if !slices.Equal(before, after) || before[len(before)-1] != "-nvptx-prec-divf32=2" {
		t.Errorf("got %q and %q", before, after)
	}
}

func TestHelpListsWhatIsTaken(t *testing.T) {
	help := NVCCHelp([]target.Arch{sm80})
	for _, want := range []string{"--threads (-t)\n", "--expt-extended-lambda (-expt-extended-lambda)\n", "'compute_80','sm_80'"} {
		if !strings.Contains(help, want) {
			t.Errorf("the help lacks %q", want)
		}
	}
	if strings.Contains(help, "optix") {
		t.Error("the help lists an option that is refused")
	}
}

func TestClangsCommandsAreNotTakenForNVCCs(t *testing.T) {
	for _, line := range []string{"-arch x86_64", "-G 8", "-t a.o", "-llib -lto_string -linkfile", "-Werror=reorder", "-x c++ -DA=f(a,b) -Xlinker a,b", "-o -dc"} {
		if request(t, line).NVCCOptions {
			t.Errorf("%s has no option of nvcc's", line)
		}
	}
}

func TestNVCCsLanguageIsForEverySource(t *testing.T) {
	inputs := request(t, "a.cpp -x cu b.c c.o").Inputs()
	if inputs[0].Language != target.CUDA || inputs[1].Language != target.CUDA || inputs[2].Source {
		t.Errorf("got %+v", inputs)
	}
	if in := request(t, "-arch=sm_80 -Xcompiler -fopenmp a.cpp").Inputs()[0]; in.Language != target.Plain {
		t.Errorf("-arch offloads OpenMP: %+v", in)
	}
}

// The codes are those of nvcc 12.9's --dryrun.
func TestCodes(t *testing.T) {
	all, _ := request(t, "--offload-arch=sm_75,sm_80,sm_86,sm_120,sm_121").Archs()
	for line, want := range map[string]string{
		"-arch sm_80 --gpu-architecture=sm_90":                       "[{sm_90 true [sm_90]}]",
		"-arch=sm_90a":                                               "[{sm_90 true []} {sm_90a true [sm_90a]}]",
		"-arch=sm_90a -ptx":                                          "[{sm_90a true [sm_90a]}]",
		"-gencode arch=compute_100f,code=sm_103":                     "[{sm_100f false [sm_103f]}]",
		"-arch=compute_80":                                           "[{sm_80 true []}]",
		"-arch=compute_75 -code=sm_80,compute_75":                    "[{sm_75 true [sm_80]}]",
		`-gencode arch=compute_80,code=\"sm_86,compute_80\"`:         "[{sm_80 true [sm_86]}]",
		"-gencode=arch=compute_90a,code=sm_90a -arch=sm_75":          "[{sm_75 true [sm_75]} {sm_90a false [sm_90a]}]",
		"-gencode code=sm_80,arch=compute_80 --offload-arch=sm_80":   "[{sm_80 true [sm_80]}]",
		"-arch=all-major":                                            "[{sm_75 false [sm_75]} {sm_80 false [sm_80]} {sm_120 true [sm_120]}]",
		"-arch=all":                                                  "{sm_86 false [sm_86]} {sm_120 true [sm_120]} {sm_121 false [sm_121]}]",
		"-code=sm_80":                                                "needs -arch=compute_NN",
		"-gencode arch=compute_80,code=sm_75":                        "sm_75 cannot be made from compute_80",
		"-gencode arch=compute_80":                                   "expected arch=compute_NN,code=sm_NN",
		"-arch=sm_8":                                                 "unknown architecture",
		"--offload-arch=sm_80,sm_90 --no-cuda-include-ptx=sm_80 a.c": "[{sm_80 false [sm_80]} {sm_90 true [sm_90]}]",
	} {
		codes, _, err := request(t, line).Codes(all)
		if got := fmt.Sprint(codes, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestNVCCRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"-rdc=yes":               "-rdc=yes: expected false or true",
		"--machine 32":           "expected 64",
		"-gencode":               "its value is missing",
		"-clean":                 "remove the files yourself",
		"-hls gen-lcs":           "compile this file with nvcc",
		"-target-dir sbsa-linux": "expected x86_64-linux",
		"-Xcompiler -I":          "argument to '-I' is missing",
	} {
		if _, err := Parse(strings.Fields(line), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func nvccNames() (names []string) {
	for _, o := range slices.Concat(nvccOnly, nvccReadings) {
		names = append(names, strings.Fields(o.names)...)
	}
	return names
}

func TestEveryNVCCOptionIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/nvcc.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range nvccNames() {
		if !strings.HasPrefix(name, "--") && !regexp.MustCompile("`"+name+"[` =]").Match(page) {
			t.Errorf("docs/nvcc.md lacks %s", name)
		}
	}
}

func TestAnyWordsParseOrAreRefused(t *testing.T) {
	pieces := append(nvccNames(), "", "=", ",", `\`, `"`, "sm_80", "compute_80", "arch=", "code=", "true", "cu", "a.cu", "-Xarch_device", "-I", "--", "2")
	random, parsed := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		words := make([]string, 1+random.IntN(4))
		for i := range words {
			for range 1 + random.IntN(2) {
				words[i] += pieces[max(random.IntN(len(pieces)), random.IntN(len(pieces)), random.IntN(len(pieces)))]
			}
		}
		c, err := Parse(words, random.IntN(2) == 0)
		if err != nil {
			continue
		}
		parsed++
		r, _ := NewRequest(c, false)
		if codes, _, err := r.Codes([]target.Arch{sm80}); err == nil && slices.ContainsFunc(codes, func(c Code) bool { return !c.PTX && c.Cubins == nil }) {
			t.Errorf("%q makes nothing of %v", words, codes)
		}
	}
	if parsed < 1000 {
		t.Errorf("only %d parsed", parsed)
	}
}

func TestRuntimeLibraries(t *testing.T) {
	for word, want := range map[string]target.Language{
		"-lcudart": target.CUDA, "-l:libcudart.so.12": target.CUDA, "/a b/libcudart_static.a": target.CUDA, "libomptarget.so.19.1": target.OpenMP,
		"-lcuda": target.CUDA, "-lcudart_helper": target.Plain, "mylibcudart.a": target.Plain, "-L/opt/libcudart": target.Plain,
	} {
		if got := runtimeIn(word); got != want {
			t.Errorf("%s: got %v", word, got)
		}
	}
}
