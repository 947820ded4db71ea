package translate

import (
	"fmt"
	"strings"
	"testing"

	"goffload/ptx"
)

// What they compute is tested by running them, in testsuite/programs and testsuite/cuda.
func TestEveryFormulaIsValidIR(t *testing.T) {
	for mnemonic, f := range formulasByMnemonic() {
		source, err := ptx.Parse(fmt.Sprintf(".entry k() { .reg .b64 x; ld.b64 x, [0]; %s x%s; st.b64 [0], x; }",
			mnemonic, strings.Repeat(", x", len(strings.Fields(f.signature)))))
		if err != nil {
			t.Fatal(err)
		}
		if k := New(source, Options{}).Kernel(source.Functions[0]); k.Code == nil {
			t.Errorf("%s: %s", mnemonic, k.Refusal)
		} else if err := k.Code.Verify(); err != nil {
			t.Errorf("%s: %v", mnemonic, err)
		}
	}
}
