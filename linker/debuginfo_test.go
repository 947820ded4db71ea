package linker

import (
	"bytes"
	"testing"

	"goffload/internal/damage"
)

const debuggedModule = `
target triple = "nvptx64-nvidia-cuda"
@.str = private constant [5 x i8] c"@.str", !dbg !4
@kept.name = global ptr @.str, !dbg !5
!llvm.dbg.cu = !{!0, !1, !2}
!0 = distinct !DICompileUnit(file: !9, emissionKind: FullDebug, globals: !6, nameTableKind: None)
!1 = distinct !DICompileUnit(file: !10, emissionKind: FullDebug, globals: !7)
!2 = distinct !DICompileUnit(file: !10, emissionKind: LineTablesOnly)
!3 = distinct !DISubprogram(name: "!1", file: !10, unit: !1)
!6 = !{!4}
!7 = !{!5}
`

func TestDebugInformationForPtxas(t *testing.T) {
	got := JoinCompileUnits(NameDebuggedVariables([]byte(debuggedModule)))
	for _, want := range []string{
		`@_$_str = private constant [5 x i8] c"@.str"`, "@kept.name = global ptr @_$_str,", "!llvm.dbg.cu = !{!0, !2}\n",
		"globals: !{!4, !5}", `(name: "!1", file: !10, unit: !0)`,
	} {
		if !bytes.Contains(got, []byte(want)) {
			t.Errorf("%s is not in %s", want, got)
		}
	}
}

func FuzzJoinCompileUnits(f *testing.F) {
	damage.Fuzz(f, []byte(debuggedModule), 1000, func(t *testing.T, module []byte) {
		joined := JoinCompileUnits(NameDebuggedVariables(module))
		if units := fullUnit().FindAllSubmatch(joined, -1); hasFullDebugForNVIDIA(module) && len(units) > 1 && !bytes.Equal(units[0][1], units[1][1]) {
			t.Errorf("%d units are left in %s", len(units), joined)
		}
	})
}
