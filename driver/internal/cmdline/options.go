package cmdline

import (
	"strings"

	"goffload/internal/target"
)

// The jobs, other than passes, that take some of the user's options. They
// extend target.Kinds.
const (
	Link       = target.NextKind << iota
	Codegen    // turns a GPU's IR into PTX or machine code
	AMDCodegen // the same, for options that only AMD takes
	// HostProcessor is a CUDA device pass that is to see the host's instruction sets.
	HostProcessor
	Ptxas
	CPUImage // compiles and links what runs on the CPU device
	Helper   // compiles the small sources that goffload writes
	LTO      // a host pass whose code is generated at the link
)

const (
	passes = target.AllPasses
	// Those that read the host's headers and dialect; OpenCL C has its own.
	cFamily = passes &^ target.OpenCLPasses
	host    = target.HostPasses | Link
	hostCPU = host | target.OpenMPCPU
	x86     = hostCPU | HostProcessor
	amd     = target.OpenMPAMD | target.OpenCLAMD | AMDCodegen
	// An option that the table does not have goes where clang would send it.
	unknown = cFamily | Link
	// These say where the system's tools and libraries are.
	system = unknown | CPUImage | Helper
	// The driver acts on these itself.
	driver target.Kinds = 0
)

// A form is how an option takes its value.
type form uint8

const (
	flag              form = iota // -c
	joined                        // -std=c11
	separate                      // -Xlinker VALUE
	joinedOrSeparate              // -Idir or -I dir
	joinedAndSeparate             // -Xarch_sm_80 VALUE
	twoValues
	threeValues
)

type option struct {
	names string // separated by spaces
	form  form
	to    target.Kinds
	// as is the name that the driver knows them by, if not their own.
	as string
}

// options has every option of clang 19 to 22 whose value can be a word of its
// own, so that no value is taken for an input, and the others that do not
// simply go to every pass.
var options = []option{
	// goffload's own.
	{names: "--goffload-", form: joined, to: driver},

	// What to make.
	{names: "-c --compile", to: driver, as: "-c"},
	{names: "-S --assemble", to: driver, as: "-S"},
	{names: "-E --preprocess", to: driver, as: "-E"},
	{names: "-M --dependencies", to: driver, as: "-M"},
	{names: "-MM --user-dependencies", to: driver, as: "-MM"},
	{names: "-fsyntax-only -emit-llvm -### --", to: driver},
	{names: "-o", form: joinedOrSeparate, to: driver},
	{names: "--output", form: separate, to: driver, as: "-o"},
	{names: "--output=", form: joined, to: driver, as: "-o"},
	{names: "-x", form: joinedOrSeparate, to: driver},
	{names: "--language", form: separate, to: driver, as: "-x"},
	{names: "--language=", form: joined, to: driver, as: "-x"},
	{names: "--driver-mode=", form: joined, to: driver},
	{names: "-save-temps --save-temps", form: joined, to: driver, as: "-save-temps"},
	{names: "-ftime-trace", to: driver},
	{names: "-ftime-trace=", form: joined, to: driver},
	{names: "-MJ", form: joinedOrSeparate, to: driver},
	{names: "-working-directory", form: separate, to: driver},
	{names: "-working-directory=", form: joined, to: driver, as: "-working-directory"},
	{names: "-v --verbose", to: unknown | target.OpenCLPasses, as: "-v"},
	{names: "--version --help -help --help-hidden -dumpversion -dumpmachine -cc1 -cc1as", to: unknown, as: "--version"},
	{names: "-print- --print-", form: joined, to: unknown, as: "--version"},
	{names: "--print-file-name --print-prog-name", form: separate, to: unknown, as: "--version"},

	// Depfiles.
	{names: "-MD --write-dependencies", to: driver, as: "-MD"},
	{names: "-MMD --write-user-dependencies", to: driver, as: "-MMD"},
	{names: "-MP -MG", to: driver},
	{names: "-MF -MT -MQ", form: joinedOrSeparate, to: driver},
	{names: "-Wp,-MD, -Wp,-MMD,", form: joined, to: driver},

	// Offloading.
	{names: "--offload-arch= --cuda-gpu-arch=", form: joined, to: driver, as: "--offload-arch="},
	{names: "--no-offload-arch= --no-cuda-gpu-arch=", form: joined, to: driver, as: "--no-offload-arch="},
	{names: "-fopenmp-targets= --offload-targets=", form: joined, to: driver, as: "-fopenmp-targets="},
	{names: "--ptxas-path= --cuda-path= --cuda-include-ptx= --no-cuda-include-ptx=", form: joined, to: driver},
	{names: "--offload-host-only --cuda-host-only", to: driver, as: "--offload-host-only"},
	{names: "--offload-device-only --cuda-device-only", to: driver, as: "--offload-device-only"},
	{names: "--offload-host-device --cuda-compile-host-device", to: driver, as: "--offload-host-device"},
	{names: "-fgpu-rdc -fcuda-rdc", to: driver, as: "-fgpu-rdc"},
	{names: "-fno-gpu-rdc -fno-cuda-rdc", to: driver, as: "-fno-gpu-rdc"},
	{names: "-fcuda-short-ptr -foffload-via-llvm -fopenmp-target-jit", to: driver, as: "unsupported"},
	{names: "-Xcuda-fatbinary", form: separate, to: driver, as: "unsupported"},
	// These choose among ways of doing what goffload does itself.
	{names: "--offload-new-driver --no-offload-new-driver --offload-link --offload-compress --no-offload-compress", to: driver},
	{names: "--offload-add-rpath --no-offload-add-rpath -foffload-lto -fno-offload-lto --cuda-path-ignore-env", to: driver},
	{names: "-foffload-lto= --offload-jobs= --offload-compression-level=", form: joined, to: driver},
	{names: "-Xarch_host -Xarch_device -Xopenmp-target -Xcuda-ptxas", form: separate, to: driver},
	{names: "-Xarch_ -Xopenmp-target= -Xoffload-linker", form: joinedAndSeparate, to: driver},
	{names: "--rocm-path= --rocm-device-lib-path=", form: joined, to: driver},
	{names: "-fgpu-default-stream= -cuid= -fuse-cuid=", form: joined, to: driver},
	{names: "-fgpu-flush-denormals-to-zero -fcuda-flush-denormals-to-zero", to: unknown, as: "-fgpu-flush-denormals-to-zero"},
	{names: "-fno-gpu-flush-denormals-to-zero -fno-cuda-flush-denormals-to-zero", to: unknown, as: "-fno-gpu-flush-denormals-to-zero"},
	{names: "-fopenmp -fno-openmp", to: unknown},
	{names: "-fopenmp= -fopenmp-version=", form: joined, to: unknown},
	{names: "--cuda-feature=", form: joined, to: target.NVPTXPasses | Codegen},
	{names: "-cl-", form: joined, to: target.OpenCLPasses},
	{names: "-std=cl -std=CL", form: joined, to: target.OpenCLPasses},

	// What nvcc's options are translated to, where clang has nothing like them.
	{names: "-dlink -lib -ptx -cubin -fatbin -lineinfo -dopt -run -own-stubs -shared-stubs", to: driver},
	{names: "-nvcc-version -nvcc-help -list-gpu-arch -list-gpu-code", to: driver},
	{names: "-arch= -code= -gencode= -cudart= -ccbin= -odir= -keep-dir= -t= -run-args=", form: joined, to: driver},
	{names: "-Xcodegen", form: separate, to: driver},

	// The preprocessor, warnings and code generation.
	{names: "-D -U -I -isystem -iquote -idirafter", form: joinedOrSeparate, to: passes},
	{names: "--include-directory", form: separate, to: passes, as: "-I"},
	{names: "--include-directory=", form: joined, to: passes, as: "-I"},
	{names: "--define-macro --undefine-macro", form: separate, to: passes},
	{names: "-P -dM", to: unknown},
	{names: "-W -fdiagnostics- -fno-diagnostics- -ferror-limit= -fmessage-length=", form: joined, to: passes | Link},
	{names: "-w -pedantic -pedantic-errors -fcolor-diagnostics -fno-color-diagnostics", to: passes | Link},
	{names: "-O", form: joined, to: passes | Link | Codegen},
	{names: "-ObjC -ObjC++ -undef -object -bundle -bind_at_load -use-spirv-backend", to: unknown},
	{names: "-objcmt- -object-file-name= -unwindlib= -Wp,", form: joined, to: unknown},
	{names: "-g", form: joined, to: unknown},
	{names: "-ffp-contract=", form: joined, to: unknown | Codegen},
	{names: "-mllvm", form: separate, to: unknown | Codegen},
	{names: "-march= -mtune=", form: joined, to: x86 | CPUImage},
	{names: "-m32 -mx32 -m16", to: x86, as: "-m32"},
	{names: "-m", form: joined, to: x86},
	{names: "-mms-bitfields -mno-ms-bitfields", to: unknown},
	{names: "-mcode-object-version= -mcumode -mno-cumode -munsafe-fp-atomics", form: joined, to: amd},
	{names: "-fvisibility=", form: joined, to: passes | Link},
	{names: "-flto -fno-lto -fwhole-program-vtables -fvirtual-function-elimination", form: joined, to: target.PlainHost | LTO | Link},
	{names: "-ffat-lto-objects -fno-fat-lto-objects", to: target.PlainHost | Link},
	{names: "--target=", form: joined, to: x86 | CPUImage | Helper},
	{names: "-target", form: separate, to: x86 | CPUImage | Helper, as: "--target="},
	{names: "--sysroot", form: separate, to: system},
	{names: "--sysroot= --gcc-toolchain= --gcc-install-dir=", form: joined, to: system},
	{names: "-B", form: joinedOrSeparate, to: system},

	// Hardening and x86 code generation, which a GPU pass would reject or could not link.
	{names: `-fsanitize -fno-sanitize -fcf-protection -fstack-protector -fstack-clash-protection -fzero-call-used-regs=
		-fveclib= -ftls-model= -fbasic-block- -fsplit-machine-functions -Wa, -masm= -mcmodel= -mfpmath= -mtls-
		-mindirect-branch -mfunction-return= -mretpoline -mharden-sls= -mspeculative-load-hardening -mlvi- -mseses
		-mstack -mlarge-data-threshold= -mbranches-within- -malign-branch -mpad-max-prefix-size= -mskip-rax-setup
		-mregparm= -mabi= -mrecip -mprefer-vector-width= -fno-plt -gz -gdwarf64 -mlong-double-
		-fpartition-static-data-sections -fglobal-isel -fexperimental-isel -fopenmp-simd`, form: joined, to: hostCPU},
	// Instrumentation and profiling, whose runtimes are in the host's program.
	{names: `-finstrument-function -fpatchable-function-entry= -fxray- -fprofile- -fcs-profile- -fauto-profile
		-fmemory-profile -fcoverage-mapping -fcoverage-mcdc -fpseudo-probe- -fsplit-stack
		-mfentry -mrecord-mcount -mnop-mcount -specs= --specs=`, form: joined, to: host},
	{names: "-pg -p", to: host},

	// Files that the host pass writes besides its output.
	{names: "--coverage -coverage -ftest-coverage -fprofile-arcs -fstack-usage", to: host},
	{names: "-gsplit-dwarf -fsave-optimization-record -save-stats", form: joined, to: host},
	{names: "-serialize-diagnostics --serialize-diagnostics", form: separate, to: target.HostPasses},

	// Linking.
	{names: "-l -L -T -u -b -reexport_library", form: joinedOrSeparate, to: Link},
	{names: "--library-directory", form: separate, to: Link, as: "-L"},
	{names: "--library-directory=", form: joined, to: Link, as: "-L"},
	{names: "-Xlinker --for-linker", form: separate, to: Link, as: "-Xlinker"},
	{names: "-z -e -rpath --force-link", form: separate, to: Link},
	{names: "-Wl,", form: joined, to: Link},
	{names: "-shared -r -rdynamic -s", to: Link},
	{names: "-static --static -static-pie", to: unknown, as: "-static"},
	{names: "-fuse-ld= --ld-path=", form: joined, to: Link | CPUImage},

	// The rest are here for their values alone.
	{names: `-A -F -G -V --analyzer-output -client_name -compatibility_version -current_version -cxx-isystem -dsym-dir
		-dylinker_install_name -iapinotes-modules -iframework -iframeworkwithsysroot -imacros --imacros -include --include
		-interface-stub-version= -iprefix -isysroot -isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore
		-iwithsysroot -pagezero_size -seg1addr -stdlib++-isystem --stdlib++-isystem -sub_library -sub_umbrella
		-undefined -vfsoverlay --vfsoverlay`, form: joinedOrSeparate, to: unknown},
	{names: `--CLASSPATH --assert --bootclasspath --classpath --config --dyld-prefix --encoding --extdirs
		--include-directory-after --include-prefix --include-with-prefix --include-with-prefix-after
		--include-with-prefix-before --mhwdiv --no-system-header-prefix --output-class-directory --param --prefix
		--resource --rtlib --std --stdlib --system-header-prefix -Xanalyzer -Xassembler -Xclang -Xclangas
		-Xmicrosoft-visualc-tools-root -Xmicrosoft-visualc-tools-version -Xmicrosoft-windows-sdk-root
		-Xmicrosoft-windows-sdk-version -Xmicrosoft-windows-sys-root -Xpreprocessor -Zlinker-input -alias_list
		-allowable_client -arch -arch_only -arcmt-migrate-report-output -bundle_loader -ccc-arcmt-migrate
		-ccc-gcc-name -ccc-install-dir -ccc-objcmt-migrate -darwin-target-variant -darwin-target-variant-triple
		-dependency-dot -dependency-file -dumpdir -dylib_file -exported_symbols_list -fdebug-compilation-dir
		-fexperimental-openacc-macro-override -filelist -fmodule-implementation-of -fmodules-user-build-path
		-fnew-alignment -force_load -framework -ftrapv-handler -gen-cdb-fragment-path -hlsl-entry -image_base
		-imultilib -include-pch -init -install_name -lazy_framework -lazy_library -meabi -mmlir
		-module-dependency-dir -mthread-model -multiply_defined -multiply_defined_unused -object-file-name
		-read_only_relocs -reexport_framework -resource-dir -seg_addr_table -seg_addr_table_filename
		-segs_read_only_addr -segs_read_write_addr -specs --specs -umbrella -unexported_symbols_list -validator-version
		-weak_framework -weak_library -weak_reference_mismatches`, form: separate, to: unknown},
	{names: "-sectobjectsymbols -segaddr", form: twoValues, to: unknown},
	{names: "-sectalign -sectcreate -sectorder -segcreate -segprot", form: threeValues, to: unknown},
}

var optionsByName = func() map[string]*option {
	index := make(map[string]*option, 4*len(options))
	for i := range options {
		for name := range strings.FieldsSeq(options[i].names) {
			index[name] = &options[i]
		}
	}
	return index
}()

// longestName bounds the search for an option that begins a long word.
const longestName = 48

// match returns the option with the longest name that fits a word, as clang does.
func match(word string) (o *option, name string) {
	for n := min(len(word), longestName); n > 1; n-- {
		o := optionsByName[word[:n]]
		if o != nil && (n == len(word) || o.form == joined || o.form == joinedOrSeparate || o.form == joinedAndSeparate) {
			return o, word[:n]
		}
	}
	return &option{to: unknown}, word
}
