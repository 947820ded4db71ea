package target

import "testing"

func TestParseArch(t *testing.T) {
	for name, family := range map[string]Family{
		"cpu": CPU, "sm_80": NVPTX, "sm_90a": NVPTX, "sm_120f": NVPTX, "gfx90a": AMDGCN, "gfx1100": AMDGCN, "spirv64": SPIRV,
	} {
		if got, err := ParseArch(name); err != nil || got != (Arch{family, name}) {
			t.Errorf("ParseArch(%q) = %v, %v", name, got, err)
		}
	}
	for _, name := range []string{"", "CPU", "sm_8", "sm80", "sm_80 ", "gfx", "compute_80", "host"} {
		if got, err := ParseArch(name); err == nil {
			t.Errorf("ParseArch(%q) = %v, want an error", name, got)
		}
	}
}

func TestSM(t *testing.T) {
	if n, suffix := (Arch{NVPTX, "sm_100f"}).SM(); n != 100 || suffix != "f" {
		t.Errorf("got %d, %q", n, suffix)
	}
}

func TestEachKindBelongsToOnePairing(t *testing.T) {
	var seen Kinds
	for pair, kind := range kinds {
		if seen.Has(kind) {
			t.Errorf("%v shares its kind", pair)
		}
		seen |= kind
	}
	if seen != AllPasses || AllPasses != NextKind-1 {
		t.Errorf("pairings cover %b of %b", seen, AllPasses)
	}
}
