package linker

import (
	"embed"
	"fmt"
	"strings"

	"goffload/bundler"
	"goffload/linker/internal/cstring"
)

//go:embed csrc/register.c
var registerSource string

//go:embed csrc/cpu
var cpuDeviceSupport embed.FS

// CPUDeviceSupport returns the C to be linked into each of OpenMP's CPU images. support.c includes the rest.
func CPUDeviceSupport() map[string][]byte { return filesIn(cpuDeviceSupport, "csrc/cpu") }

// LibgompAdapter is C that turns the calls which clang makes for the host's OpenMP into those of GCC's library.
//
//go:embed csrc/libgomp_adapter.c
var LibgompAdapter []byte

// OpenMPRoots is the IR that a GPU's link starts from.
//
//go:embed csrc/openmp_roots.ll
var OpenMPRoots []byte

//go:embed csrc/openmp
var openMPLibrary embed.FS

// OpenMPLibrary returns the C of what regions on a GPU may call besides LLVM's device runtime. library.c includes the rest.
func OpenMPLibrary() map[string][]byte { return filesIn(openMPLibrary, "csrc/openmp") }

func filesIn(embedded embed.FS, dir string) map[string][]byte {
	files := map[string][]byte{}
	entries, _ := embedded.ReadDir(dir) // what is embedded is there
	for _, e := range entries {
		files[e.Name()], _ = embedded.ReadFile(dir + "/" + e.Name())
	}
	return files
}

// OpenMPRegistration returns C that holds the containers in the given files and
// registers them when the program or the library starts. Each has a section of its own, so
// the files may be empty, and bundler.FillImages can add the containers to the object later.
func OpenMPRegistration(containers []string) []byte {
	var out strings.Builder
	list := ""
	for i, path := range containers {
		assembly := fmt.Sprintf(".pushsection %s, \"a\", @%#x, unique, %d\n.balign 8\ngoffload_image%[3]d: .incbin %s\n.popsection",
			bundler.OffloadSection, bundler.OffloadSectionType, i, cstring.Quote(path))
		fmt.Fprintf(&out, "__asm__(%s);\n", cstring.Quote(assembly))
		list += fmt.Sprintf(" X(goffload_image%d, __VA_ARGS__)", i)
	}
	fmt.Fprintf(&out, "#define EACH_IMAGE(X, ...)%s\n%s", list, registerSource)
	return []byte(out.String())
}

// OpenMPLinkFlags are for a host link that has that registration. They take the value of -fuse-ld=.
func OpenMPLinkFlags(linker string) []string {
	// libomp finds these with dlsym. gold takes no pattern for them.
	exports := "-Wl,--export-dynamic-symbol=__tgt_get_num_devices"
	for name := range strings.FieldsSeq("alloc_device free_device alloc_shared free_shared alloc_host free_host lock_mem unlock_mem") {
		exports += ",--export-dynamic-symbol=llvm_omp_target_" + name
	}
	if linker == "gold" { // it lacks the other option, and has no need of it
		return []string{exports}
	}
	// Only __start_ and __stop_ symbols refer to the entry tables.
	return []string{"-Wl,-z,nostart-stop-gc", exports}
}
