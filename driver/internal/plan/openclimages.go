package plan

import (
	"fmt"
	"slices"
	"strings"

	"goffload/driver/internal/steps"
	"goffload/internal/target"
	"goffload/linker"
)

// openCLFeatures turn on what the libraries of both kinds of GPU have of OpenCL C 3.0. Clang 19 knows the last three only as macros.
var openCLFeatures = []string{"-Xclang", "-cl-ext=+" + strings.Join(strings.Fields(`
	cl_khr_3d_image_writes cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups
	__opencl_c_3d_image_writes __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_generic_address_space
	__opencl_c_images __opencl_c_program_scope_global_variables __opencl_c_subgroups
	__opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices __opencl_c_work_group_collective_functions`), ",+")}

// featuresFor returns the flags for a GPU's pass with those options.
func (p *planner) featuresFor(arch target.Arch, options string) []string {
	flags := slices.Clone(openCLFeatures)
	if arch.Family == target.AMDGCN {
		flags[1] += ",+__opencl_c_read_write_images,+__opencl_c_pipes,+__opencl_c_device_enqueue"
	}
	if p.Tools.Clang.Major < 21 && (strings.Contains(options, "CL3") || strings.Contains(options, "++2021")) {
		flags = append(flags, "-D__opencl_c_atomic_scope_device", "-D__opencl_c_atomic_scope_all_devices", "-D__opencl_c_work_group_collective_functions")
	}
	return flags
}

// openCLImages adds an image for each architecture. gate is the checked IR.
func (p *planner) openCLImages(check pass, archs []target.Arch, gate string) (images []string, err error) {
	for _, arch := range archs {
		c := pass{source: check.source, arch: arch, file: check.file, needs: []string{gate}}
		c.flags, images = append(openCLTarget(arch), p.openCLFlags(c.source)...), append(images, c.temp(".image"))
		switch {
		case arch.Family != target.SPIRV:
			err = p.openCLForGPU(c, gate)
		case p.Tools.Clang.Major < 21:
			err = fmt.Errorf("clang %d has no SPIR-V back end; use clang 22, as with GOFFLOAD_CLANG=clang-22", p.Tools.Clang.Major)
		default: // the driver optimizes. LLVM's own passes, and -O0 too, lead its back end to invalid SPIR-V
			p.runPass(c.with("-O2", "-Xclang", "-disable-llvm-passes"), c.temp(".image"), "-c")
		}
		if err != nil {
			return nil, err
		}
	}
	return images, nil
}

// openCLTarget is gpuFlags, with the triple of libclc for NVIDIA.
func openCLTarget(arch target.Arch) []string {
	flags := gpuFlags(arch)
	if arch.Family == target.NVPTX {
		flags[0] = "--target=nvptx64--nvidiacl"
	}
	return flags
}

// plainPrintf is for C++, where clang 19 gives printf a mangled name, under which nothing would lower it.
const plainPrintf = `int printf(__constant const char *, ...) __asm__("printf");`

// openCLForGPU generates the code in a second run of clang, once printf has been lowered: for NVIDIA by goffload,
// and for AMD by LLVM. ROCm's library comes in only then, since it has a printf that prints nothing.
func (p *planner) openCLForGPU(c pass, gate string) error {
	libraries, err := p.Tools.FindOpenCL(c.arch)
	if err != nil {
		return err
	}
	c.flags = append(c.flags, p.featuresFor(c.arch, p.openCLOptions(c.source))...)
	if strings.Contains(p.openCLOptions(c.source), "++") && p.Tools.Clang.Major < 22 {
		_, header, err := p.install("printf", steps.Install{Files: map[string][]byte{"printf.h": []byte(plainPrintf)}}, nil, "printf.h")
		if err != nil {
			return err
		}
		c.flags, c.needs = append(c.flags, "-include", header[0]), append(c.needs, header[0])
	}
	module, code, finished, action := c.temp(".ll"), c.temp(".unchecked.o"), c.temp(".o"), "-c"
	written, args := c.temp(".written.ll"), append(openCLTarget(c.arch), "-Wno-pass-failed", "-Wno-linker-warnings")
	if c.arch.Family == target.NVPTX {
		code, finished, action = c.temp(".ptx"), c.temp(".image"), "-S"
		library, err := p.installOpenCLLibrary()
		if err != nil {
			return err
		}
		c.needs = append(c.needs, library)
		c = c.with(steps.LinkFlags(slices.Insert(libraries, 0, library))...)
		p.runPass(c.with("-Wno-linker-warnings"), written, toUnoptimizedText...)
		p.step(c.source, "adapt to the GPU", steps.AdaptOpenCL{}, []string{written}, module).Target = c.target()
	} else {
		p.runPass(c, written, "-S", "-emit-llvm")
		p.step(c.source, "adapt to the GPU", steps.MatchBuiltins{}, []string{written, libraries[0]}, module).Target = c.target()
		args = append(args, steps.LinkFlags(libraries)...)
	}
	args = append(args, "-O2", "-ffp-contract=on", "-fno-verbose-asm", action, module, "-o", code)
	p.command(c.source, "generate code", args, []string{module}, code).Target = c.target()
	p.step(c.source, "check symbols", steps.FinishOpenCL{Arch: c.arch}, []string{code, module, gate}, finished).Target = c.target()
	if c.arch.Family == target.AMDGCN {
		p.linkCodeObject(c, finished, c.temp(".image"))
	}
	return nil
}

func (p *planner) installOpenCLLibrary() (string, error) {
	flags := slices.Concat(openCLTarget(target.PortablePTX), p.featuresFor(target.PortablePTX, "CL3.0"),
		strings.Fields("-cl-std=CL3.0 -cl-no-stdinc -include opencl-c.h -w -O2 -Xclang -disable-llvm-passes"))
	return p.installBitcode("opencl", generatorOf("OpenCL's library", linker.OpenCLLibrary), "library.cl", flags)
}
