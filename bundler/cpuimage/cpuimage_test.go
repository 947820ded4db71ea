package cpuimage

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/bundler/fatbin"
	"goffload/bundler/offload"
)

func TestFind(t *testing.T) {
	for _, want := range []Entry{
		{SM: 80, Triple: "t", Image: []byte("code"), NamedGPUs: "sm_80", GPURefusal: "why"},
		{Source: []byte("PTX")},
		{Image: []byte("code"), Revision: 7},
		{Image: []byte("code"), Revision: 1, Source: []byte("PTX")},
	} {
		got, err := Find([]fatbin.Entry{{Kind: fatbin.PTX}, want.Encode()})
		if diff := cmp.Diff(&want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	if got, err := Find([]fatbin.Entry{{Kind: fatbin.PTX}}); got != nil || err != nil {
		t.Errorf("with no such entry: %v, %v", got, err)
	}
}

func TestANewerVersionIsRefused(t *testing.T) {
	data, _ := offload.Container{Strings: map[string]string{"goffload.version": "3"}}.Encode()
	if _, err := Find([]fatbin.Entry{{Kind: fatbin.Goffload, Data: data}}); err == nil || !strings.Contains(err.Error(), "newer goffload") {
		t.Errorf("got %v", err)
	}
}
