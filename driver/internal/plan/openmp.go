package plan

import (
	"errors"
	"fmt"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
)

func (p *planner) openMPArchs() ([]target.Arch, error) {
	if library := p.Last("-fopenmp", "-fopenmp=").Value; library != "" && library != "libomp" && library != "libiomp5" {
		return nil, fmt.Errorf("-fopenmp=%s cannot offload; use -fopenmp", library)
	}
	archs, err := p.OpenMPArchs(p.hasCUDA)
	if i := slices.IndexFunc(archs, target.Arch.IsGPU); i >= 0 {
		return nil, fmt.Errorf("goffload cannot compile OpenMP for %s; use --offload-arch=cpu", archs[i])
	}
	return archs, err
}

// openMPHeader returns the flags that find omp.h, and the files that they need.
func (p *planner) openMPHeader() (flags, needs []string, err error) {
	library, err := p.Tools.OpenMP()
	if err != nil || library.Header == nil {
		return nil, nil, err
	}
	// A folder of its own: the other headers beside it belong to another clang.
	dir, needs, err := p.install("omp", steps.Install{Files: map[string][]byte{"omp.h": library.Header}}, nil, "omp.h")
	return []string{"-idirafter", dir}, needs, err
}

func (p *planner) openMP(s *source) error {
	archs, err := p.openMPArchs()
	if err != nil {
		return err
	}
	flags, needs, err := p.openMPHeader()
	if err != nil {
		return err
	}
	// The host's code is the same for any device, so it is told of only one.
	host := pass{source: s, flags: append([]string{"-fopenmp-targets=" + target.HostTriple, "--offload-host-only"}, flags...), needs: needs}
	var devices []pass
	for _, arch := range archs {
		devices = append(devices, pass{source: s, arch: arch, flags: flags, needs: needs}.with(
			"-fPIC", "-fvisibility=protected",
			"-Xclang", "-fopenmp-is-target-device", "-Xclang", "-aux-triple", "-Xclang", target.HostTriple))
	}
	if p.Goal < cmdline.Assembly || p.Side() == cmdline.HostOnly {
		p.finalPasses(s, p.onSide(host, devices)...)
		return nil
	}
	if !p.bundles() && (p.Side() != cmdline.DeviceOnly || len(devices) > 1) {
		return errors.New("for OpenMP, -S and -emit-llvm show one pass; add --offload-host-only, or --offload-device-only with one architecture")
	}

	// A device pass learns from the host's IR which regions and variables to emit.
	module := s.temp(".host.bc")
	p.runPass(host.with("-Xclang", "-disable-llvm-passes"), module, "-c", "-emit-llvm")
	var objects []string
	for _, c := range devices {
		c = c.with("-Xclang", "-fopenmp-host-ir-file-path", "-Xclang", module)
		c.needs = append(slices.Clip(c.needs), module)
		if !p.bundles() {
			p.finalPasses(s, c)
			return nil
		}
		objects = append(objects, c.temp(".o"))
		p.runPass(c, c.temp(".o"), "-c")
	}

	object := p.hostObject(s)
	if p.WritesBesideOutput() { // the names of those files are fixed by the front end
		p.runPass(host, object, "-c")
	} else {
		args := slices.Concat(p.For(target.OpenMPHost, target.Arch{}), []string{"-c", module, "-o", object})
		p.command(s, "generate code", args, []string{module}, object).Target = host.target()
	}
	p.step(s, "attach", steps.AttachContainers{Archs: archs}, append([]string{object}, objects...), s.output)
	return nil
}
