package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goffload/bundler/fatbin"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/headers"
	"goffload/internal/target"
	"goffload/linker"
)

// A cudaToolkit is where CUDA's headers come from. CUDA is nil for the built-in ones.
type cudaToolkit struct {
	*toolchain.CUDA
	include string
	flags   []string // for every pass
}

func (p *planner) cudaToolkit() (cudaToolkit, error) {
	installed, err := p.Tools.CUDA()
	if err = cmp.Or(err, p.installHeaders()); err != nil {
		return cudaToolkit{}, err
	}
	if installed == nil {
		include := p.headers.path(headers.BuiltinCUDA)
		return cudaToolkit{nil, include, []string{
			// A path with no toolkit in it keeps clang from finding one.
			"--cuda-path=" + include, "-nocudainc", "-nocudalib", "-D__CUDACC__",
			"-isystem", include, "-include", "__goffload_cuda.h",
			// Without a toolkit clang assumes the launch ABI from before CUDA 9.2, and so
			// it does for a version that it does not know.
			"-Xclang", "-target-sdk-version=12.0",
		}}, nil
	}
	t := cudaToolkit{installed, installed.Root + "/include", []string{
		"--cuda-path=" + installed.Root, "--no-cuda-version-check", "-Wno-unknown-cuda-version",
		"-isystem", p.headers.path(headers.Toolkit),
	}}
	if installed.Major >= 13 { // Thrust, CUB and libcu++ moved there
		t.flags = append(t.flags, "-idirafter", t.include+"/cccl")
	}
	return t, nil
}

// cudaTargets says what a CUDA source is compiled for.
type cudaTargets struct {
	named []target.Arch // the GPUs that the user asked for
	ptx   []target.Arch // those that get a device pass, oldest first
	cpu   bool          // a CPU image is lowered from the first
	// portable builds embed PTX for a GPU that nobody named.
	portable bool
}

func (p *planner) cudaTargets() (t cudaTargets, err error) {
	archs, err := p.Archs()
	if err != nil {
		return t, err
	}
	for _, arch := range archs {
		switch arch.Family {
		case target.CPU:
			t.cpu = true
		case target.NVPTX:
			t.named = append(t.named, arch)
		default:
			return t, fmt.Errorf("CUDA cannot be compiled for %s; use --offload-arch with cpu or sm_NN", arch)
		}
	}
	slices.SortStableFunc(t.named, func(a, b target.Arch) int {
		x, _ := a.SM()
		y, _ := b.SM()
		return x - y
	})
	t.portable = len(archs) == 0
	t.cpu, t.ptx = t.cpu || t.portable, t.named
	if len(t.named) == 0 {
		t.ptx = []target.Arch{target.PortablePTX}
	}
	return t, nil
}

// cudaPasses returns the host pass, and a device pass for each of targets.ptx.
func (p *planner) cudaPasses(s *source, targets cudaTargets, toolkit cudaToolkit) (host pass, devices []pass) {
	newPass := func(side string, gpu target.Arch) pass {
		// Clang would derive different identifiers from the passes' different flags.
		flags := append([]string{side, "--offload-arch=" + gpu.Name, "-fuse-cuid=none"}, toolkit.flags...)
		if toolkit.CUDA == nil { // else the toolkit's headers may use all of its own PTX
			flags = append(flags, ptxFeature(gpu))
		}
		if p.Hides() { // else a library's kernels could not be launched from outside it
			flags = append(flags, "-D__GOFFLOAD_EXPORT_KERNELS")
		}
		return pass{source: s, flags: flags, needs: p.headers.files}
	}
	for _, arch := range targets.ptx {
		c := newPass("--cuda-device-only", arch)
		c.arch = arch
		devices = append(devices, p.withOurMath(c, p.hostOf(s)))
	}
	if targets.cpu && (targets.portable || len(targets.named) > 0) {
		devices[0].label = devices[0].target() + " and cpu"
	} else if targets.cpu {
		devices[0].label = "cpu"
	}
	return newPass("--cuda-host-only", targets.ptx[0]), devices
}

func (p *planner) cuda(s *source) error {
	if p.Last("-fgpu-rdc", "-fno-gpu-rdc").Name == "-fgpu-rdc" {
		return errors.New("-fgpu-rdc is not supported; remove it, and define device functions in the files or headers that use them")
	}
	targets, err := p.cudaTargets()
	if err != nil {
		return err
	}
	toolkit, err := p.cudaToolkit()
	if err != nil {
		return err
	}
	host, devices := p.cudaPasses(s, targets, toolkit)
	switch {
	case p.Goal < cmdline.Assembly || p.Side() == cmdline.HostOnly:
		p.finalPasses(s, p.onSide(host, devices)...)
		return nil
	case p.Side() == cmdline.DeviceOnly:
		return p.cudaDeviceOnly(devices, toolkit)
	}
	return p.cudaObject(host, devices, targets, toolkit)
}

// cudaObject adds the jobs in the order in which they should start: the chain to
// the CPU image is the longest, and the host pass waits for nothing.
func (p *planner) cudaObject(host pass, devices []pass, targets cudaTargets, toolkit cudaToolkit) error {
	s := host.source
	bundle := fatbinary{Fatbinary: steps.Fatbinary{NamedGPUs: joinArchs(targets.named)}}
	var cpuImage string
	for i, c := range devices {
		if err := p.cudaImages(&bundle, c, targets, toolkit); err != nil {
			return err
		}
		if i == 0 && targets.cpu {
			cpuImage = p.cpuImage(c)
		}
		if i == 0 && p.bundles() {
			p.runPass(p.dumping(host.embedding(p.headers.path(placeholderFile))), p.hostObject(s), "-c")
		}
	}
	if targets.cpu {
		bundle.add(fatbin.Goffload, devices[0].arch, cpuImage)
	}
	file := s.temp(".fatbin")
	p.step(s, "bundle", bundle.Fatbinary, bundle.files, file)
	if p.bundles() {
		p.step(s, "attach", steps.AttachFatbinary{}, append([]string{p.hostObject(s), file}, p.compareLayouts(host, devices)...), s.output)
	} else { // only an object can take the fatbinary afterwards
		p.finalPasses(s, host.embedding(file))
	}
	return nil
}

func (c pass) embedding(fatbinary string) pass {
	c.needs = append(slices.Clip(c.needs), fatbinary)
	return c.with("-Xclang", "-fcuda-include-gpubinary", "-Xclang", fatbinary)
}

type fatbinary struct {
	steps.Fatbinary
	files []string
}

func (f *fatbinary) add(kind fatbin.Kind, arch target.Arch, file string) {
	f.Parts, f.files = append(f.Parts, steps.Part{Kind: kind, Arch: arch}), append(f.files, file)
}

// cudaModule adds a device pass, and returns its optimized IR.
func (p *planner) cudaModule(c pass) string {
	p.runPass(p.dumping(c), c.temp(".ll"), "-S", "-emit-llvm")
	return c.temp(".ll")
}

// cudaImages adds the PTX and the cubin of one architecture.
func (p *planner) cudaImages(bundle *fatbinary, c pass, targets cudaTargets, toolkit cudaToolkit) error {
	named := len(targets.named) > 0
	if err := p.generate(c, p.cudaModule(c), c.temp(".ptx"), named, "-S"); err != nil {
		return err
	}
	embeds := p.EmbedsPTX(c.arch) && (named || targets.portable)
	if embeds {
		math, _ := p.Tools.FindMath(c.arch) // generate has seen any error
		bundle.MathRemedy = math.Remedy
		bundle.add(fatbin.PTX, c.arch, c.temp(".ptx"))
	}
	switch {
	case named && toolkit.CUDA != nil:
		p.assemble(c, toolkit.CUDA, c.temp(".ptx"), c.temp(".cubin"))
		bundle.add(fatbin.Cubin, c.arch, c.temp(".cubin"))
	case named && !embeds:
		return fmt.Errorf("without PTX, %s needs ptxas; pass --cuda-path=DIR, or remove --no-cuda-include-ptx", c.arch)
	}
	return nil
}

// cpuImage lowers a pass's PTX, and returns the image.
func (p *planner) cpuImage(c pass) string {
	s := c.source
	lowered, image := s.temp(".cpu.c"), s.temp(".cpu.so")
	p.step(s, "lower PTX to C", steps.Lower{}, []string{c.temp(".ptx")}, lowered).Target = c.target()
	optimize := "-O1" // even for -O0: every register is a variable, and must not stay in memory
	if p.Optimized(c.kind(), c.arch) {
		optimize = "-O2"
	}
	args := slices.Concat([]string{optimize}, p.For(cmdline.CPUImage, target.CPUDevice), linker.LoweredFlags(), []string{lowered, "-lm", "-o", image})
	p.command(s, "compile the CPU image", args, []string{lowered}, image)
	return image
}

// cudaDeviceOnly writes one architecture's IR, PTX or cubin.
func (p *planner) cudaDeviceOnly(devices []pass, toolkit cudaToolkit) error {
	c := devices[0]
	switch {
	case len(devices) > 1:
		return errors.New("--offload-device-only writes one file; name one GPU architecture")
	case p.Has("-emit-llvm"):
		p.finalPasses(c.source, c)
		return nil
	case p.Goal == cmdline.Assembly:
		return p.generate(c, p.cudaModule(c), c.source.output, true, "-S")
	case toolkit.CUDA == nil:
		return fmt.Errorf("cannot assemble for %s without ptxas; pass --cuda-path=DIR, or -S for PTX", c.arch)
	}
	err := p.generate(c, p.cudaModule(c), c.temp(".ptx"), true, "-S")
	p.assemble(c, toolkit.CUDA, c.temp(".ptx"), c.source.output)
	return err
}

func joinArchs(archs []target.Arch) string {
	var names []string
	for _, arch := range archs {
		names = append(names, arch.Name)
	}
	return strings.Join(names, ", ")
}
