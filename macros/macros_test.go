package macros

import (
	"slices"
	"strings"
	"testing"

	"goffload/internal/target"
)

// What the passes then really see is tested in testsuite/macros.

func TestFlags(t *testing.T) {
	for _, c := range []struct {
		kind   target.Kinds
		choice Choice
		flag   string
		want   bool
	}{
		{target.CUDAHost, ByLanguage, "-U__NVPTX__", true},
		{target.CUDAHost, Portable, "-U__SSE2__", false},
		{target.CUDADevice, ByLanguage, "-U__SSE2__", false},
		{target.CUDADevice, Portable, "-U__SSE2__", true},
		{target.OpenMPAMD, ByLanguage, "-U__SSE2__", true},
		{target.OpenMPAMD, All, "-U__SSE2__", false},
		{target.OpenMPCPU, Portable, "-U__SSE2__", false},
		{target.OpenMPAMD, ByLanguage, "-U__NO_MATH_INLINES", true},
		{target.OpenCLNVPTX, ByLanguage, "-D__NO_STRING_INLINES", true},
	} {
		if flags := Flags(c.kind, c.choice); slices.Contains(flags, c.flag) != c.want {
			t.Errorf("pass %b, %q: %s in %q is %v", c.kind, c.choice, c.flag, flags, !c.want)
		}
	}
	if flags := Flags(target.PlainHost, Portable); flags != nil {
		t.Errorf("a source with nothing to offload gets %q", flags)
	}
}

func TestEachMacroHasAtMostOneRuleInAPass(t *testing.T) {
	for kind := target.Kinds(1); kind < target.NextKind; kind <<= 1 {
		for _, choice := range []Choice{ByLanguage, All, Portable} {
			seen := map[string]bool{}
			for _, r := range rules {
				for name := range strings.FieldsSeq(r.names) {
					if r.holds(kind, choice) && (seen[name] || !strings.HasSuffix(Why(name, choice, kind), r.why)) {
						t.Errorf("%s has two rules in pass %b", name, kind)
					}
					seen[name] = seen[name] || r.holds(kind, choice)
				}
			}
		}
	}
}
