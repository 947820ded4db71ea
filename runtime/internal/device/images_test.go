package device

import (
	"testing"

	"goffload/bundler/fatbin"
)

func TestRunsOn(t *testing.T) {
	for _, c := range []struct {
		entry fatbin.Entry
		gpu   int
		want  bool
	}{
		{fatbin.Entry{Kind: fatbin.PTX, SM: 75}, 120, true},
		{fatbin.Entry{Kind: fatbin.PTX, SM: 75}, 70, false},
		{fatbin.Entry{Kind: fatbin.Cubin, SM: 80}, 89, true},
		{fatbin.Entry{Kind: fatbin.Cubin, SM: 86}, 80, false},
		{fatbin.Entry{Kind: fatbin.Cubin, SM: 80}, 90, false},
		{fatbin.Entry{Kind: fatbin.PTX, SM: 90, Suffix: "a"}, 100, false},
		{fatbin.Entry{Kind: fatbin.PTX, SM: 100, Suffix: "f"}, 103, true},
		{fatbin.Entry{Kind: fatbin.PTX, SM: 100, Suffix: "f"}, 120, false},
	} {
		if runsOn(c.entry, c.gpu) != c.want {
			t.Errorf("kind %d for %s on sm_%d: want %v", c.entry.Kind, c.entry.Arch(), c.gpu, c.want)
		}
	}
}

func TestDriverForPTX(t *testing.T) {
	for version, want := range map[[2]int]int{{7, 8}: 11080, {8, 0}: 12000, {8, 5}: 12050, {8, 7}: 12080, {8, 8}: 12090, {9, 0}: 13000} {
		if got := driverForPTX(version[0], version[1]); got != want {
			t.Errorf("PTX %v needs %d, want %d", version, got, want)
		}
		if major, minor := ptxForDriver(want); [2]int{major, minor} != version {
			t.Errorf("driver %d takes PTX %d.%d, want %v", want, major, minor, version)
		}
	}
}
