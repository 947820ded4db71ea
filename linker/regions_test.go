package linker

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// regionsIn is a host's module whose source and header have those inodes.
func regionsIn(folder string, source, header uint32) []byte {
	name := fmt.Sprintf("__omp_offloading_801_%x_run_l3", source)
	place := ";a.c;" + name + "_debug__;3;1;;"
	return fmt.Appendf(nil, `; ModuleID = '%[1]s/a.c'
source_filename = "%[1]s/a.c"
%%struct.ident_t = type { i32, i32, i32, i32, ptr }
@0 = private unnamed_addr constant [%[5]d x i8] c"%[4]s\00"
@1 = private unnamed_addr constant %%struct.ident_t { i32 0, i32 2, i32 0, i32 %[6]d, ptr @0 }
@.%[2]s.region_id = weak constant i8 0
@.__omp_offloading_801_%[3]x_run_l3.region_id = weak constant i8 0
@name = internal constant [%[7]d x i8] c"%[2]s\00"
@own = internal global i32 0
@own_%[8]x_decl_tgt_ref_ptr = weak global ptr @own
@a_bc_decl_tgt_ref_ptr = weak global ptr null
define void @run() {
  ret void
}
!omp_offload.info = !{!7}
!7 = !{i32 0, i32 2049, i32 %[9]d, !"run", i32 3, i32 0, i32 0}
`, folder, name, header, place, len(place)+1, len(place), len(name)+1, source, int32(source))
}

func TestRegionsAreNamedAlikeInAnyCheckout(t *testing.T) {
	first := regionsIn("/one", 1, 2)
	want := NameRegions(first, first)
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		source := random.Uint32() >> random.IntN(32)
		module := regionsIn("/some other", source, source^(1+random.Uint32N(1000)))
		if got := NameRegions(module, module); !bytes.Equal(got, want) {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	}
	if !bytes.Contains(want, []byte("@a_bc_decl_tgt_ref_ptr")) {
		t.Errorf("an external variable has lost its name:\n%s", want)
	}
	for _, module := range [][]byte{want, OffloadInfo(first)} {
		clang := exec.Command("clang-19", "-w", "-S", "-o", "-", "-x", "ir", "-")
		clang.Stdin = bytes.NewReader(module)
		if out, err := clang.CombinedOutput(); err != nil {
			t.Errorf("%s\n%s", module, out)
		}
	}
	other := bytes.Replace(first, []byte("@run()"), []byte("@walk()"), 1)
	if name := fileInName().FindString(string(want)); strings.Contains(string(NameRegions(other, other)), name) {
		t.Errorf("another source has the name %s too", name)
	}
}
