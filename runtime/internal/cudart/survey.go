package cudart

import (
	"errors"
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/platform"
)

func init() { platform.Consult(survey) }

// survey says where the registered modules can run.
func survey() (all []platform.Code) {
	for _, m := range registry.list() {
		image, _ := m.image() // one that is damaged is reported when it is used
		entries, _, _ := fatbin.Decode(image)
		code := platform.Code{Language: "CUDA", Accepts: func(gpu *device.Device) error { return gpu.Accepts(entries) }}
		if own, _ := cpuimage.Find(entries); own == nil {
			ptx, found := cpuimage.ChoosePTX(entries)
			code.Named, code.OnCPU, code.SM = archsIn(entries), found, ptx.SM
		} else if code.Named, code.OnCPU, code.SM = own.NamedGPUs, true, own.SM; len(entries) == 1 {
			code.NotForGPUs = errors.New("it was built only for the CPU")
		}
		all = append(all, code)
	}
	return all
}

func archsIn(entries []fatbin.Entry) string {
	var archs []string
	for _, e := range entries {
		if !slices.Contains(archs, e.Arch()) {
			archs = append(archs, e.Arch())
		}
	}
	return strings.Join(archs, ", ")
}
