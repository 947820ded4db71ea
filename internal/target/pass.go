package target

// A Language is a way of offloading. Its number is stored in objects.
type Language uint8

// The languages. Plain is a source with nothing to offload.
const (
	Plain Language = iota
	CUDA
	OpenMP
	OpenCL
)

func (l Language) String() string {
	switch l {
	case Plain:
		return "plain"
	case CUDA:
		return "CUDA"
	case OpenMP:
		return "OpenMP"
	case OpenCL:
		return "OpenCL"
	default:
		return "unknown"
	}
}

// A Pass is one run of clang's front end over a source file.
type Pass struct {
	Language Language
	Arch     Arch
}

// Kinds is a set of kinds of pass. The policy tables, for macros and for
// options, say with it which passes a row applies to.
type Kinds uint32

// The kinds of pass.
const (
	PlainHost Kinds = 1 << iota
	CUDAHost
	CUDADevice
	OpenMPHost
	OpenMPCPU
	OpenMPNVPTX
	OpenMPAMD
	OpenCLCheck // parses a .cl file for no device in particular
	OpenCLNVPTX
	OpenCLAMD
	OpenCLSPIRV

	// NextKind is the first bit that no pass uses.
	NextKind
)

// Sets of kinds.
const (
	HostPasses      = PlainHost | CUDAHost | OpenMPHost
	OpenMPGPUPasses = OpenMPNVPTX | OpenMPAMD
	OpenCLGPUPasses = OpenCLNVPTX | OpenCLAMD | OpenCLSPIRV
	OpenCLPasses    = OpenCLCheck | OpenCLGPUPasses
	NVPTXPasses     = CUDADevice | OpenMPNVPTX | OpenCLNVPTX
	DevicePasses    = CUDADevice | OpenMPCPU | OpenMPGPUPasses | OpenCLPasses
	AllPasses       = HostPasses | DevicePasses
)

type pairing struct {
	Language
	Family
}

var kinds = map[pairing]Kinds{
	{Plain, Host}:    PlainHost,
	{CUDA, Host}:     CUDAHost,
	{CUDA, NVPTX}:    CUDADevice,
	{OpenMP, Host}:   OpenMPHost,
	{OpenMP, CPU}:    OpenMPCPU,
	{OpenMP, NVPTX}:  OpenMPNVPTX,
	{OpenMP, AMDGCN}: OpenMPAMD,
	{OpenCL, Host}:   OpenCLCheck,
	{OpenCL, NVPTX}:  OpenCLNVPTX,
	{OpenCL, AMDGCN}: OpenCLAMD,
	{OpenCL, SPIRV}:  OpenCLSPIRV,
}

// Kind returns the pass's kind, or zero if the language has no such pass.
func (p Pass) Kind() Kinds { return kinds[pairing{p.Language, p.Arch.Family}] }

// Has reports whether the two sets share a kind.
func (k Kinds) Has(other Kinds) bool { return k&other != 0 }
