package plan

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
	"goffload/linker"
	"goffload/runtime"
)

// A linkPlan is what a link adds to the user's command.
type linkPlan struct {
	cuda, openMP bool
	cxx          bool
	// replaced are the libraries whose place the runtime takes.
	replaced []string
	runtime  []string // arguments
	needs    []string // files from other jobs
}

// startLink chooses the runtime, so that building it overlaps with compiling.
func (p *planner) startLink() (*linkPlan, error) {
	l := &linkPlan{
		cuda:   p.hasCUDA || p.Last("--cuda-path=").Value == toolchain.BuiltinCUDA,
		openMP: p.Linked.OpenMP || p.OffloadsOpenMP(p.hasCUDA),
		cxx:    p.CXX || p.hasCUDA,
	}
	if p.Has("-r") {
		return &linkPlan{}, nil // device code passes through to the final link
	}
	switch {
	case !l.cuda && !l.openMP:
		return l, nil
	case p.VendorRuntime:
		return l, p.vendorRuntime(l)
	case p.Has("-static"):
		return nil, errors.New("-static is not supported, because the runtime loads device code and NVIDIA's driver with dlopen; " +
			"use -static-libstdc++ and -static-libgcc, or link statically only some libraries")
	}
	dir, needs, err := p.installRuntime()
	l.needs, l.runtime = needs, []string{filepath.Join(dir, runtime.Loader)}
	if l.cuda {
		l.runtime = append(l.runtime, filepath.Join(dir, runtime.CUDA))
		l.replaced = append(l.replaced, "cudart", "cudart_static", "cudadevrt")
	}
	if l.openMP {
		l.runtime = append(l.runtime, filepath.Join(dir, runtime.OpenMP))
		l.replaced = append(l.replaced, "omptarget")
	}
	l.runtime = append(l.runtime, "-ldl", "-lpthread")
	return l, err
}

// vendorRuntime links NVIDIA's cudart and LLVM's libomptarget instead of goffload's.
func (p *planner) vendorRuntime(l *linkPlan) error {
	if l.cuda {
		toolkit, err := p.Tools.CUDA()
		if err != nil || toolkit == nil || toolkit.LibDir == "" {
			return cmp.Or(err, errors.New("--goffload-runtime=vendor needs a CUDA toolkit with libcudart_static.a; pass --cuda-path=DIR"))
		}
		l.runtime = append(l.runtime, "-L"+toolkit.LibDir)
		if !slices.ContainsFunc(p.All("-l"), func(a cmdline.Arg) bool { return a.Value == "cudart" }) {
			l.runtime = append(l.runtime, "-lcudart_static", "-ldl", "-lrt", "-lpthread")
		}
	}
	if l.openMP {
		library, err := p.Tools.OpenMP()
		if err != nil {
			return err
		}
		l.runtime = append(l.runtime, "-lomptarget")
		if library.LibDir != "" { // Debian keeps it off the loader's path
			l.runtime = append(l.runtime, "-Xlinker", "-rpath", "-Xlinker", library.LibDir)
		}
	}
	return nil
}

func (p *planner) finishLink(l *linkPlan, sources []*source) error {
	var args []string
	rest := sources
	for _, a := range p.Args {
		switch {
		case a.Name == "":
			args, l.needs, rest = append(args, rest[0].output), append(l.needs, rest[0].output), rest[1:]
		case a.Name == "-l" && slices.Contains(l.replaced, a.Value):
		case a.Reaches(cmdline.Link, target.Arch{}):
			args = append(args, a.Words...)
		}
	}
	args = slices.Concat(p.mode(l.cxx), args, l.runtime)
	if l.openMP {
		libomp, err := p.libompFlags()
		if err != nil {
			return err
		}
		args = slices.Concat(args, libomp, linker.OpenMPLinkFlags())
		registration, err := p.linkOpenMP(l, sources, args)
		if err != nil {
			return err
		}
		args, l.needs = append(args, registration), append(l.needs, registration)
	}
	output := cmp.Or(p.Output, "a.out")
	p.command(nil, "link", append(args, "-o", output), l.needs, output).Cleanup = job.RemoveIfStarted
	return nil
}
