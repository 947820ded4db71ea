package linker

import (
	"strings"
	"testing"
)

func TestOrderedAtomicsGetBarriers(t *testing.T) {
	const barrier = "  call void @llvm.nvvm.membar.sys()\n"
	for line, want := range map[string]string{
		"  %1 = load atomic i32, ptr %0 acquire, align 4\n":       "  %1 = load atomic i32, ptr %0 monotonic, align 4\n" + barrier,
		"  store atomic i32 1, ptr %0 release, align 4\n":         barrier + "  store atomic i32 1, ptr %0 monotonic, align 4\n",
		"  %1 = cmpxchg ptr %0, i32 0, i32 1 acq_rel acquire\n":   barrier + "  %1 = cmpxchg ptr %0, i32 0, i32 1 monotonic monotonic\n" + barrier,
		"  %1 = atomicrmw add ptr %0, i32 1 monotonic, align 4\n": "  %1 = atomicrmw add ptr %0, i32 1 monotonic, align 4\n",
		"  fence seq_cst\n": barrier,
	} {
		if got, _, _ := strings.Cut(string(FenceAtomics([]byte(line))), "declare"); got != want {
			t.Errorf("%sgot\n%s", line, got)
		}
	}
}
