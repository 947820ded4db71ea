package cpu

import (
	"cmp"
	"math"
	"runtime"
	"time"

	"goffload/runtime/internal/cu"
)

// The limits are those of NVIDIA's GPUs, so that a launch that works here works there.
const (
	warpSize     = 32
	maxThreads   = 1024
	maxShared    = 48 << 10
	maxRegisters = 64 << 10

	firstWithClusters = 90
)

// An architecture has the limits that differ among GPUs. A core stands for a multiprocessor.
type architecture struct {
	sm                           int
	sharedOptIn, shared          uint64 // in KiB, for a block and for a multiprocessor
	residentThreads, residentMax uint64 // and the most blocks
}

// architectures are from the programming guide's table of compute capabilities. Each row holds up to the next.
var architectures = []architecture{
	{0, 48, 64, 2048, 32},
	{70, 96, 96, 2048, 32},
	{75, 64, 64, 1024, 16},
	{80, 163, 164, 2048, 32},
	{86, 99, 100, 1536, 16},
	{89, 99, 100, 1536, 24},
	{90, 227, 228, 2048, 32},
}

// arch and attributes do not change after Install.
var (
	arch       architecture
	attributes [cu.LastAttribute + 1]int32
)

// reserved returns the shared memory that the system takes in each block.
func (a architecture) reserved() uint64 {
	if a.sm >= 80 {
		return 1 << 10
	}
	return 0
}

// textureLimits has runs of attributes, by the first of each.
var textureLimits = map[cu.Attribute][]int32{
	21: {1 << 17, 1 << 17, 1 << 16, 1 << 14, 1 << 14, 1 << 14, 1 << 15, 1 << 15, 2048},                                        // 1D, 2D, 3D and layered 2D
	42: {1 << 15, 2048, 1, 1 << 15, 1 << 15, 1 << 13, 1 << 13, 1 << 15},                                                       // layered 1D, gather and the other 3D
	52: {1 << 15, 1 << 15, 2046},                                                                                              // cubemaps
	55: {1 << 15, 1 << 17, 1 << 16, 1 << 14, 1 << 14, 1 << 14, 1 << 15, 2048, 1 << 15, 1 << 15, 2048, 1 << 15, 1 << 15, 2046}, // surfaces
	69: {maxLinearTexels, 1 << 17, 65000, 2097120, 1 << 15, 1 << 15},                                                          // linear, pitched and mipmapped 2D
	77: {1 << 15},                                                                                                             // mipmapped 1D
}

// setArchitecture leaves at zero the features that the device lacks.
func setArchitecture(sm int) {
	sm = cmp.Or(sm, architectures[len(architectures)-1].sm)
	for _, a := range architectures {
		if a.sm <= sm {
			arch = a
		}
	}
	arch.sm = sm
	for first, run := range textureLimits {
		copy(attributes[first:], run)
	}
	copy(attributes[cu.MaxBlockX:], []int32{maxThreads, maxThreads, 64, math.MaxInt32, math.MaxUint16, math.MaxUint16})
	for a, value := range map[cu.Attribute]uint64{
		cu.CapabilityMajor: uint64(sm / 10), cu.CapabilityMinor: uint64(sm % 10),
		cu.WarpSize: warpSize, cu.MaxThreadsPerBlock: maxThreads, cu.MaxRegistersPerBlock: maxRegisters,
		cu.MaxSharedPerBlock: maxShared, cu.MaxSharedPerBlockOptIn: arch.sharedOptIn << 10, cu.ReservedSharedPerBlock: arch.reserved(),
		cu.Multiprocessors: uint64(runtime.NumCPU()), cu.RegistersPerMultiprocessor: maxRegisters, cu.MaxSharedPerMultiprocessor: arch.shared << 10,
		cu.MaxBlocksPerMultiprocessor: arch.residentMax, cu.MaxThreadsPerMultiprocessor: arch.residentThreads,
		cu.ConstantMemory: 64 << 10, cu.MaxPitch: math.MaxInt32, cu.AsyncEngines: 2,
		cu.TextureAlignment: alignment, cu.SurfaceAlignment: alignment, cu.TexturePitchAlignment: texturePitchAlignment,
		cu.ClockKHz: uint64(time.Millisecond), cu.ClusterLaunch: uint64(cu.Flag(sm >= firstWithClusters)),
		// These are nominal. Programs divide by them.
		cu.MemoryClockKHz: uint64(time.Millisecond), cu.MemoryBusWidth: 128, cu.L2CacheSize: 1 << 20,
		cu.MaxPersistingL2: arch.reserved() << 9, cu.MaxAccessPolicyWindow: arch.reserved() << 17, // they came with the same GPUs
	} {
		attributes[a] = int32(value)
	}
	for _, a := range []cu.Attribute{
		cu.Integrated, cu.CanMapHostMemory, cu.UnifiedAddressing, cu.ManagedMemory, cu.ConcurrentManagedAccess, cu.StreamOrderedMemory,
		cu.HostRegister, cu.HostPointerForRegistered, cu.ReadOnlyHostRegister, cu.HostAtomics, cu.CooperativeLaunch, cu.Overlap,
		cu.ConcurrentKernels, cu.StreamPriorities, cu.GlobalL1Cache, cu.LocalL1Cache, cu.VirtualMemory, cu.FileDescriptorHandles,
		cu.WideStreamMemoryOperations, cu.StreamWaitNor,
	} {
		attributes[a] = 1
	}
}
