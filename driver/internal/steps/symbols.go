package steps

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"goffload/bundler"
	"goffload/driver/internal/job"
	"goffload/internal/lazy"
	"goffload/linker"
	"goffload/ptx/translate"
)

// CheckResolved copies a GPU's PTX or object, unless something in it other than math is undefined, or no GPU
// has room for it. A second input is the manifest of the Gather that it was linked from.
type CheckResolved struct {
	Lack             string // ends the error; without it, what is undefined is left to nvlink
	HasDeviceRuntime bool   // as a whole program has
}

func (s CheckResolved) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	code, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(code, []byte(elf.ELFMAG)) {
		code = linker.DropFileTimes(linker.MaskWarpInstructions(linker.PlaceDirectives(code)))
		if code, err = linker.FitPTX(code, func(name string) string { return demangle.Filter(name) }); err != nil {
			return err
		}
	}
	missing, err := unresolved(code)
	if s.HasDeviceRuntime {
		missing = slices.DeleteFunc(missing, translate.IsInDeviceRuntime)
	}
	if err != nil || len(missing) == 0 || s.Lack == "" {
		return errors.Join(err, write(outputs[0], code))
	}
	var m manifest
	if len(inputs) > 1 {
		if m, err = readManifest(inputs[1]); err != nil {
			return err
		}
	}
	for i, name := range missing {
		if missing[i] = demangle.Filter(name); m.Undefined[name] != nil {
			missing[i] += " (in " + strings.Join(m.Undefined[name], ", ") + ")"
		}
	}
	return fmt.Errorf("device code uses %s, which %s", strings.Join(missing, ", "), s.Lack)
}

var linkerDefined = lazy.Regexp(`^__((init|fini)_array_(start|end)$|(start|stop)_)`)

func unresolved(code []byte) (names []string, err error) {
	if !bytes.HasPrefix(code, []byte(elf.ELFMAG)) {
		_, names = linker.Unresolved(code)
		return names, nil
	}
	symbols, err := bundler.CodeSymbols(code)
	for _, s := range symbols {
		if s.Needed() && !linkerDefined().MatchString(s.Name) {
			names = append(names, s.Name)
		}
	}
	return names, err
}
