package cu

// An Attribute is a numeric property of a device, as in cudaDeviceAttr.
type Attribute int32

// The attributes that the runtime itself reads or provides.
const (
	MaxThreadsPerBlock          Attribute = 1
	MaxBlockX                   Attribute = 2 // Y and Z follow
	MaxGridX                    Attribute = 5 // likewise
	MaxSharedPerBlock           Attribute = 8
	ConstantMemory              Attribute = 9
	WarpSize                    Attribute = 10
	MaxPitch                    Attribute = 11
	MaxRegistersPerBlock        Attribute = 12
	ClockKHz                    Attribute = 13
	TextureAlignment            Attribute = 14
	Overlap                     Attribute = 15
	Multiprocessors             Attribute = 16
	Integrated                  Attribute = 18
	CanMapHostMemory            Attribute = 19
	ConcurrentKernels           Attribute = 31
	MaxThreadsPerMultiprocessor Attribute = 39
	AsyncEngines                Attribute = 40
	UnifiedAddressing           Attribute = 41
	CapabilityMajor             Attribute = 75
	CapabilityMinor             Attribute = 76
	MaxSharedPerMultiprocessor  Attribute = 81
	RegistersPerMultiprocessor  Attribute = 82
	ManagedMemory               Attribute = 83
	PageableMemoryAccess        Attribute = 88
	ConcurrentManagedAccess     Attribute = 89
	HostPointerForRegistered    Attribute = 91
	CooperativeLaunch           Attribute = 95
	MaxSharedPerBlockOptIn      Attribute = 97
	HostRegister                Attribute = 99
	MaxBlocksPerMultiprocessor  Attribute = 106
	StreamOrderedMemory         Attribute = 115
	SurfaceAlignment            Attribute = 30
	MemoryClockKHz              Attribute = 36
	MemoryBusWidth              Attribute = 37
	L2CacheSize                 Attribute = 38
	PCIBus                      Attribute = 33
	TextureGather               Attribute = 44
	TexturePitchAlignment       Attribute = 51
	StreamPriorities            Attribute = 78
	GlobalL1Cache               Attribute = 79
	LocalL1Cache                Attribute = 80
	HostAtomics                 Attribute = 86
	VirtualMemory               Attribute = 102
	FileDescriptorHandles       Attribute = 103
	MaxPersistingL2             Attribute = 108
	MaxAccessPolicyWindow       Attribute = 109
	ReservedSharedPerBlock      Attribute = 111
	ReadOnlyHostRegister        Attribute = 113
	ClusterLaunch               Attribute = 120
	WideStreamMemoryOperations  Attribute = 122
	StreamWaitNor               Attribute = 123

	// LastAttribute is the highest that CUDA 13.0 defines.
	LastAttribute Attribute = 147
)

// A KernelAttribute is a numeric property of a kernel, as in CUfunction_attribute.
type KernelAttribute int32

// The attributes of a kernel.
const (
	KernelMaxThreads KernelAttribute = iota
	KernelStaticShared
	KernelConstantMemory
	KernelLocalMemory
	KernelRegisters
	KernelPTXArch
	KernelBinaryArch
	KernelCacheMode
	KernelMaxDynamicShared
	KernelSharedCarveout
	KernelNeedsClusterSize
	KernelClusterX // Y and Z follow
	_
	_
	KernelLargeClusters
	KernelClusterPolicy
)

// A Limit is a value of CUlimit.
type Limit int32

// The limits that the runtime itself names.
const (
	StackSize       Limit = 0
	HeapSize        Limit = 2
	PendingLaunches Limit = 4
)
