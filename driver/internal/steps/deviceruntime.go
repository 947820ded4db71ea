package steps

import (
	"context"
	"os"
	"slices"

	"goffload/driver/internal/job"
	"goffload/linker"
	"goffload/ptx/translate"
)

// Code that launches kernels calls NVIDIA's libcudadevrt, which only nvlink can add. Whether a program has
// any is known only from its PTX, so one step comes before ptxas and one after.

func callsDeviceRuntime(ptx []byte) bool {
	_, others := linker.Unresolved(ptx)
	return slices.ContainsFunc(others, translate.IsInDeviceRuntime)
}

// ChooseAssembly takes PTX, and writes a file of options for ptxas.
type ChooseAssembly struct{}

func (ChooseAssembly) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	return rewrite(inputs[0], outputs[0], func(ptx []byte) ([]byte, error) {
		if callsDeviceRuntime(ptx) {
			return []byte("--compile-only\n"), nil
		}
		return []byte("\n"), nil
	})
}

// LinkDeviceRuntime takes that PTX and its cubin, and writes one that a GPU can load.
type LinkDeviceRuntime struct {
	NVLink  []string
	Library string
}

func (s LinkDeviceRuntime) Run(ctx context.Context, sh *job.Shell, inputs, outputs []string) error {
	ptx, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	if !callsDeviceRuntime(ptx) {
		return Concatenate{}.Run(ctx, sh, inputs[1:], outputs)
	}
	return sh.Run(ctx, "", nil, append(slices.Clip(s.NVLink), inputs[1], s.Library, "-o", outputs[0]))
}
