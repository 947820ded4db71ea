package macros

import (
	"slices"
	"testing"

	"goffload/internal/target"
)

func TestFirstRows(t *testing.T) {
	for _, c := range []struct {
		kind target.Kinds
		flag string
	}{
		{target.CUDAHost, "-U__PTX__"}, {target.CUDAHost, "-U__NVPTX__"},
		{target.CUDADevice, "-D__NO_MATH_INLINES"}, {target.OpenMPNVPTX, "-D__NO_MATH_INLINES"},
		{target.CUDAHost, "-U__NO_MATH_INLINES"}, {target.OpenMPCPU, "-U__NO_MATH_INLINES"}, {target.OpenMPAMD, "-U__NO_MATH_INLINES"},
	} {
		if flags := Flags(c.kind); !slices.Contains(flags, c.flag) {
			t.Errorf("pass %b has %q, without %s", c.kind, flags, c.flag)
		}
	}
	if flags := Flags(target.PlainHost); flags != nil {
		t.Errorf("a source with nothing to offload gets %q", flags)
	}
}

func TestRulesDoNotOverlapAndGiveReasons(t *testing.T) {
	covered := map[string]target.Kinds{}
	for _, r := range rules {
		for _, name := range r.names {
			if covered[name].Has(r.in) || r.why == "" {
				t.Errorf("%s has two rules for one pass, or no reason", name)
			}
			covered[name] |= r.in
		}
	}
}
