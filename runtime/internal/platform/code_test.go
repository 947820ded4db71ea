package platform

import (
	"errors"
	"testing"

	"goffload/runtime/internal/device"
)

func TestWhenAGPUIsPassedOver(t *testing.T) {
	code := func(language string, onGPU, onCPU bool) Code {
		return Code{Language: language, OnCPU: onCPU, OnHost: language == "OpenMP", Accepts: func(*device.Device) error {
			if onGPU {
				return nil
			}
			return errors.New("no image")
		}}
	}
	for name, c := range map[string]struct {
		program
		passedOver bool
	}{
		"no code":                         {nil, false},
		"both run on both":                {program{code("CUDA", true, true), code("OpenMP", true, true)}, false},
		"OpenMP runs only on the CPU":     {program{code("CUDA", true, true), code("OpenMP", false, true)}, true},
		"CUDA runs only on the CPU":       {program{code("CUDA", false, true), code("OpenMP", true, true)}, true},
		"at odds, and CUDA needs the GPU": {program{code("CUDA", true, false), code("OpenMP", false, true)}, false},
		"at odds, and CUDA needs the CPU": {program{code("CUDA", false, true), code("OpenMP", true, false)}, true},
		"OpenMP runs on neither":          {program{code("CUDA", true, true), code("OpenMP", false, false)}, false},
	} {
		if err := c.prefersCPU(nil); (err != nil) != c.passedOver {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
