package steps

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/headers"
	"goffload/internal/lazy"
	"goffload/linker"
)

// BindMath takes a GPU's optimized IR and the bitcode of the math wrappers. It
// writes the IR with its math bound, and a response file that has the code
// generator link the wrappers, or skip optimizing again if it needs none.
// Further inputs are libraries that the code generator will link too.
type BindMath struct {
	Provider headers.Provider
	// Remedy says how to get a function that the provider lacks. If it is empty,
	// such a function is left undefined, for the CPU image to take from libm.
	Remedy string
	// Linked is for a whole program's, which is yet to be optimized as one.
	Linked bool
	// Exports keeps a whole program's functions and variables for nvlink.
	Exports bool
	// Relocatable is for one that is yet to be linked with others.
	Relocatable bool
}

// DropOffsets takes a device pass's IR, and removes what changes with an edit to other code or with a precompiled header.
type DropOffsets struct{}

func (DropOffsets) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	return rewrite(inputs[0], outputs[0], func(module []byte) ([]byte, error) {
		return linker.DropAssemblyOrders(linker.DropSourceOffsets(linker.CleanSourcePaths(module))), nil
	})
}

var ptxFeature = lazy.Regexp(`\+ptx\d+`)

func (s BindMath) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	module, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	bound, copiesIndices := linker.BindIndices(linker.JoinStatics(linker.DropSourceOffsets(linker.CleanSourcePaths(module))))
	copiesParams := false
	if !s.Linked { // else each of its parts has had it done
		bound, copiesParams = linker.CopyWrittenParams(linker.SortHostUses(bound))
	}
	bound, annotated := linker.ApplyAttributes(linker.PlaceVariables(linker.TrapHostFunctions(bound), !s.Relocatable))
	bound, needs := linker.BindMath(bound)
	if s.Relocatable {
		bound = linker.DropSourceFolder(bound)
	} else {
		bound = linker.NameDebuggedVariables(bound)
	}
	if s.Linked {
		bound = linker.JoinCompileUnits(bound)
	}
	if s.Linked && !s.Exports {
		shared, err := symbolsOf(inputs[2:])
		if err != nil {
			return err
		}
		bound = linker.Internalize(bound, shared)
	}
	var lacking []string
	for _, f := range needs {
		if !s.Provider.Covers(f) {
			lacking = append(lacking, f.Name)
		}
	}
	if len(lacking) > 0 && s.Remedy != "" {
		return errors.New(lacksMath(lacking, s.Remedy))
	}

	var flags []string
	if len(needs) > 0 {
		flags = LinkFlags(inputs[1:2])
	} else if !s.Linked && !copiesIndices && !copiesParams && !annotated {
		flags = []string{"-Xclang", "-disable-llvm-passes"}
	}
	if bytes.Contains(module, []byte(" to i128")) || bytes.Contains(module, []byte("itofp i128")) {
		flags = append(flags, "-mllvm", "-expand-fp-convert-bits=64") // else it calls a library that no GPU has
	}
	// The code generator takes the PTX version from its flags, not from the IR.
	attributes := module[max(0, bytes.Index(module, []byte("\nattributes #"))):]
	if versions := ptxFeature().FindAll(attributes, -1); versions != nil {
		if bytes.Contains(module, []byte(".b128")) || bytes.Contains(module, []byte(".add.v")) {
			versions = append(versions, []byte("+ptx84")) // for wide atomics, which are newer than sm_90
		}
		flags = append(flags, "--cuda-feature="+string(slices.MaxFunc(versions, bytes.Compare)))
	}
	return errors.Join(write(outputs[0], bound), write(outputs[1], cmdline.Join(flags)))
}

// symbolsOf returns the names that libraries of bitcode would take from a module if it had them.
func symbolsOf(libraries []string) (names []string, err error) {
	files, err := readAll(libraries)
	for i, code := range files {
		symbols, err := bundler.CodeSymbols(code)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", libraries[i], err)
		}
		for _, s := range symbols {
			names = append(names, s.Name)
		}
	}
	return names, err
}

// LinkFlags have clang take what a module needs from libraries of bitcode.
func LinkFlags(libraries []string) (flags []string) {
	for _, library := range libraries {
		flags = append(flags, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", library)
	}
	return flags
}

func lacksMath(names []string, remedy string) string {
	return fmt.Sprintf("device code calls %s, which no installed math library provides for the GPU; %s", strings.Join(names, ", "), remedy)
}
