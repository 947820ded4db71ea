package layout

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"goffload/internal/damage"
)

// Dumps from clang itself are tested in testsuite/layout.

func laidOut(name string, bytes int) string {
	return fmt.Sprintf("\n*** Dumping AST Record Layout\nType: %s\n\nLayout: <ASTRecordLayout\n  Size:%d\n  Alignment:8\n  FieldOffsets: [0, 4]>\n", name, 8*bytes)
}

func used(name, argument string) string {
	text := "\n*** Dumping IRgen Record Layout\nRecord: CXXRecordDecl 0x1 <a b.h:1:2, col:9> col:5 referenced struct " + name + " definition\n"
	if argument != "" {
		text += "|-TemplateArgument type '" + argument + "'\n"
	}
	return text + "`-FieldDecl 0x2 <col:1> col:1 x 'char'\n"
}

func compare(t *testing.T, host, device string) (problems string) {
	t.Helper()
	h, errHost := Read(strings.NewReader(host))
	d, err := Read(strings.NewReader(device))
	if errHost != nil || err != nil {
		t.Fatal(errHost, err)
	}
	for _, f := range Compare(h, d, true) {
		problems += f.Where + " " + f.Problem
	}
	return problems
}

func TestADifferenceInAUsedType(t *testing.T) {
	got := compare(t, laidOut("struct n::A<int>", 2)+laidOut("struct n::A<char>", 2),
		laidOut("struct n::A<int>", 3)+laidOut("struct n::A<char>", 2)+used("A", "int"))
	want := "a b.h:1:2 'struct n::A<int>' has size 2, alignment 1 and fields at 0, 0.5 on the host, but size 3, alignment 1 and fields at 0, 0.5 on the device"
	if got != want {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsNotReported(t *testing.T) {
	for why, dumps := range map[string][2]string{
		"it is not used":           {laidOut("struct A", 2), laidOut("struct A", 3)},
		"another instance is used": {laidOut("struct A<int>", 2), laidOut("struct A<int>", 3) + laidOut("struct A<char>", 1) + used("A", "char")},
		"it may be a namesake":     {laidOut("struct n::A", 2), laidOut("struct n::A", 3) + laidOut("struct m::A", 1) + used("A", "")},
		"it is local to functions": {laidOut("struct A", 2), laidOut("struct A", 3) + laidOut("struct A", 2) + used("A", "")},
	} {
		if got := compare(t, dumps[0], dumps[1]); got != "" {
			t.Errorf("%s, but got %q", why, got)
		}
	}
}

func FuzzADumpAgreesWithItself(f *testing.F) {
	damage.Fuzz(f, []byte(laidOut("struct n::A<B<int>>::C<(1 > 2)>", 2)+used("C", "int")), 5000, func(t *testing.T, text []byte) {
		dump, err := Read(bytes.NewReader(text))
		if findings := Compare(dump, dump, false); err != nil || findings != nil {
			t.Fatalf("%q: %v, %v", text, findings, err)
		}
	})
}
