package bundler

import (
	"encoding/json"
	"fmt"
	"strings"

	"goffload/bundler/internal/elfedit"
	"goffload/bundler/offload"
	"goffload/internal/lazy"
	"goffload/internal/target"
)

// A Module is the relocatable device code of a CUDA source for one architecture.
// It is bitcode in a container, with what the compile's options asked of the link.
type Module struct {
	// Unit tells the source from every other in a program.
	Unit string `json:"unit"`
	Arch string `json:"-"`

	PTX    bool     `json:"ptx,omitempty"`    // embed it
	CPU    bool     `json:"cpu,omitempty"`    // add a CPU image
	Cubins []string `json:"cubins,omitempty"` // assemble for these
	Named  []string `json:"named,omitempty"`  // the GPUs that the user asked for
	Debug  Debug    `json:"debug,omitempty"`
	Ptxas  []string `json:"ptxas,omitempty"` // the user's options for it
}

// Debug is how much debug information device code has.
type Debug uint8

// The amounts.
const (
	NoDebug Debug = iota
	Lines
	FullDebug
)

const (
	keyModule     = "goffload.module"
	moduleVersion = "1"
)

// Container returns the module with its code.
func (m Module) Container(bitcode []byte, kernels []string) offload.Container {
	description, _ := json.Marshal(m) // of strings and numbers
	return offload.Container{Kind: offload.Bitcode, Producer: offload.CUDA, Image: bitcode, Strings: map[string]string{
		offload.KeyTriple: target.NVPTX.Triple(), offload.KeyArch: m.Arch,
		KeyVersion: moduleVersion, keyModule: string(description), KeyKernels: strings.Join(kernels, " "),
	}}
}

var unitName = lazy.Regexp(`^[0-9a-f]+$`)

// ModuleIn returns the module that a container holds, if goffload made it from CUDA.
func ModuleIn(c offload.Container) (m Module, ok bool, err error) {
	version, ok := c.Strings[KeyVersion]
	if !ok || c.Producer != offload.CUDA {
		return m, false, nil
	}
	if version != moduleVersion {
		return m, false, fmt.Errorf("relocatable device code of version %q, where this goffload reads version %s; use a newer goffload, or rebuild it",
			version, moduleVersion)
	}
	if err := json.Unmarshal([]byte(c.Strings[keyModule]), &m); err != nil || !unitName().MatchString(m.Unit) {
		return m, false, fmt.Errorf("damaged relocatable device code: %q; rebuild it", c.Strings[keyModule])
	}
	m.Arch = c.Strings[offload.KeyArch]
	return m, true, nil
}

// DeviceLinkPrefix and a Module's Unit name the function by which its object
// registers. The device link defines it, so a link without one fails by this name.
const DeviceLinkPrefix = "__goffload_device_link_"

// DeviceLinkSection, in the object that a device link writes, lists the units that it
// covers, with a space after each. A later link reads it, and leaves them alone.
const DeviceLinkSection = ".goffload.linked.1"

// An object with nvcc's relocatable code names itself in NVCCModuleSection, and registers by the function with
// NVCCLinkPrefix and that name. A device link defines the function, and has "def" and the name in that section.
const (
	NVCCModuleSection = "__nv_module_id"
	NVCCLinkPrefix    = "__cudaRegisterLinkedBinary"
)

// ClangLinkNames matches what clang gives a relocatable host object for nvlink. Its
// number comes from the source's name alone, and so may be that of another object.
var ClangLinkNames = lazy.Regexp(`(?:__cudaRegisterLinkedBinary|__fatbinwrap)__nv_[0-9a-f]+|__nv_relfatbin|__nv_module_id|\.nvFatBinSegment`)

// LinkName returns goffload's name for one of those. nvlink then sees no device code.
func LinkName(name, unit string) string {
	switch {
	case strings.HasPrefix(name, "__cudaRegister"):
		return DeviceLinkPrefix + unit
	case strings.HasPrefix(name, "__fatbinwrap"):
		return "__goffload_wrapper_" + unit
	case name == ".nvFatBinSegment":
		return ".data.rel.ro.goffload"
	}
	return ".rodata.goffload"
}

// RelocatablePriority is that of the constructor by which such an object offers its
// symbols. The device link's registers them, at RegistrationPriority.
const RelocatablePriority = RegistrationPriority - 1

// EmbedModules adds relocatable device code to a CUDA host object.
func EmbedModules(object []byte, unit string, containers []offload.Container) ([]byte, error) {
	o, err := elfedit.Parse(object)
	if err == nil {
		err = o.Rename(func(name string) string {
			if !strings.Contains(name, "nv") || ClangLinkNames().FindString(name) != name {
				return name
			}
			return LinkName(name, unit)
		})
	}
	if err == nil {
		err = o.Prioritize(CUDAConstructor, RelocatablePriority)
	}
	if err != nil {
		return nil, fmt.Errorf("host object: %w", err)
	}
	return addContainers(o, target.CUDA, containers)
}
