package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/cublas"
	"goffload/runtime/internal/cudart"
	"goffload/runtime/internal/libcuda"
)

var update = flag.Bool("update", false, "rewrite the lists in docs/cuda.md")

func TestFunctionsTakeWhatTheTablesSay(t *testing.T) {
	for _, set := range []struct {
		calls      abi.Calls
		convention *abi.Convention
		libraries  []api.Library
	}{
		{cpu.Calls(), &cpu.Convention, []api.Library{api.Driver}},
		{libcuda.Calls(), new(abi.Convention), []api.Library{api.Driver}},
		{cudart.Calls(), &cudart.Convention, []api.Library{api.Runtime, api.Own}},
	} {
		for name, function := range set.calls {
			err := fmt.Errorf("%s is in no table", name)
			for _, l := range set.libraries {
				if call, ok := l.Find(name); ok {
					_, err = set.convention.Adapt(function, call)
				}
			}
			if err != nil {
				t.Error(err)
			}
		}
	}
	for name := range cublas.Calls() {
		_, inBLAS := api.BLAS.Find(name)
		if _, inLt := api.BLASLt.Find(name); !inBLAS && !inLt {
			t.Errorf("%s is in no table", name)
		}
	}
	for _, call := range slices.Concat(api.BLAS.Calls(), api.BLASLt.Calls()) {
		if _, err := cublas.Function(call); err != nil {
			t.Error(err)
		}
	}
}

func TestCUDA13GetsFunctionsThatTakeItsParameters(t *testing.T) {
	for _, call := range api.Runtime.Calls() {
		name, _ := api.In13(call.Name)
		target, _ := api.Runtime.Find(name)
		if own, ok := api.Own.Find(name); ok {
			target = own
		}
		if call.In13 != "" && target.Parameters != call.In13 {
			t.Errorf("%s takes %q in CUDA 13, and leads to %q", call.Name, call.In13, name)
		}
	}
}

func onCPU(call api.Call) bool {
	return cpu.Calls()[call.Name] != nil || libcuda.Calls()[call.Name] != nil
}

// lacking lists a library's functions once for all their forms and types.
func lacking(l api.Library, has func(api.Call) bool) string {
	forms := regexp.MustCompile(`(_v\d)?(_64)?$`)
	var names []string
	provided := map[string]bool{}
	for _, call := range l.Calls() {
		name := forms.ReplaceAllString(call.Name, "")
		names, provided[name] = append(names, name), provided[name] || has(call)
	}
	slices.Sort(names)
	text, column := "", 0
	for _, name := range slices.Compact(names) {
		if provided[name] {
			continue
		}
		if column += len(name) + 3; column > 120 {
			text, column = strings.TrimSpace(text)+"\n", len(name)+3
		}
		text += "`" + name + "` "
	}
	return strings.TrimSpace(text)
}

func TestDocsListWhatTheCPUDeviceLacks(t *testing.T) {
	const page, heading = "../../docs/cuda.md", "\n### Runtime API\n"
	inBLAS := func(call api.Call) bool {
		function, _ := cublas.Function(call)
		return function != nil
	}
	lists := fmt.Sprintf("%s\n%s\n\n### Driver API\n\n%s\n\n### cuBLAS\n\n%s\n%s\n", heading, lacking(api.Runtime, func(call api.Call) bool {
		relay, isRelay := cudart.FindRelay(call)
		isInterop := strings.Contains(call.Name, "External") && !isRelay
		return cudart.Calls()[call.Name] != nil && !isInterop || isRelay && onCPU(relay.Target) || strings.HasPrefix(call.Name, "cudaGetError")
	}), lacking(api.Driver, onCPU), lacking(api.BLAS, inBLAS), lacking(api.BLASLt, inBLAS))
	text, err := os.ReadFile(page)
	before, _, _ := strings.Cut(string(text), heading)
	if *update && err == nil {
		text, err = []byte(before+lists), os.WriteFile(page, []byte(before+lists), 0o666)
	}
	if diff := cmp.Diff(string(text), before+lists); err != nil || diff != "" {
		t.Errorf("%v; run this test with -update:\n%s", err, diff)
	}
}
