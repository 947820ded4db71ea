// Each field of cudaDeviceProp gets its own attribute, in CUDA 12's layout and in 13's.
//
// REQUIRES: cuda, cuda-13
// RUN: %double && %toolkit %s -o %t && env DOUBLE_SM=86 %t && %toolkit13 %s -o %t && env DOUBLE_SM=86 %t
#include "../programs/check.h"

#define SAME(field, attribute) CHECK(p.field == 1000 + cudaDevAttr##attribute)

TEST(properties) {
  struct {
    cudaDeviceProp p;
    char after = 'x';
  } padded;
  cudaDeviceProp &p = padded.p;
  OK(cudaGetDeviceProperties(&p, 0));
  CHECK(padded.after == 'x' && std::strcmp(p.name, "Double 0") == 0 && p.uuid.bytes[15] == 7);
  CHECK(p.totalGlobalMem == 5ull << 32 && p.major == 8 && p.minor == 6);
  SAME(sharedMemPerBlock, MaxSharedMemoryPerBlock);
  SAME(regsPerBlock, MaxRegistersPerBlock);
  SAME(warpSize, WarpSize);
  SAME(memPitch, MaxPitch);
  SAME(maxThreadsPerBlock, MaxThreadsPerBlock);
  SAME(maxThreadsDim[2], MaxBlockDimZ);
  SAME(maxGridSize[2], MaxGridDimZ);
  SAME(totalConstMem, TotalConstantMemory);
  SAME(textureAlignment, TextureAlignment);
  SAME(texturePitchAlignment, TexturePitchAlignment);
  SAME(multiProcessorCount, MultiProcessorCount);
  SAME(integrated, Integrated);
  SAME(canMapHostMemory, CanMapHostMemory);
  SAME(maxTexture1DMipmap, MaxTexture1DMipmappedWidth);
  SAME(maxTexture2DMipmap[1], MaxTexture2DMipmappedHeight);
  SAME(maxTexture2DLinear[2], MaxTexture2DLinearPitch);
  SAME(maxTexture2DGather[1], MaxTexture2DGatherHeight);
  SAME(maxTexture3DAlt[2], MaxTexture3DDepthAlt);
  SAME(maxTextureCubemap, MaxTextureCubemapWidth);
  SAME(maxTexture1DLayered[1], MaxTexture1DLayeredLayers);
  SAME(maxTextureCubemapLayered[1], MaxTextureCubemapLayeredLayers);
  SAME(maxSurfaceCubemapLayered[1], MaxSurfaceCubemapLayeredLayers);
  SAME(surfaceAlignment, SurfaceAlignment);
  SAME(concurrentKernels, ConcurrentKernels);
  SAME(ECCEnabled, EccEnabled);
  SAME(pciBusID, PciBusId);
  SAME(pciDeviceID, PciDeviceId);
  SAME(pciDomainID, PciDomainId);
  SAME(tccDriver, TccDriver);
  SAME(asyncEngineCount, AsyncEngineCount);
  SAME(unifiedAddressing, UnifiedAddressing);
  SAME(memoryBusWidth, GlobalMemoryBusWidth);
  SAME(l2CacheSize, L2CacheSize);
  SAME(persistingL2CacheMaxSize, MaxPersistingL2CacheSize);
  SAME(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
  SAME(localL1CacheSupported, LocalL1CacheSupported);
  SAME(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
  SAME(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
  SAME(managedMemory, ManagedMemory);
  SAME(hostNativeAtomicSupported, HostNativeAtomicSupported);
  SAME(pageableMemoryAccess, PageableMemoryAccess);
  SAME(concurrentManagedAccess, ConcurrentManagedAccess);
  SAME(cooperativeLaunch, CooperativeLaunch);
  SAME(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
  SAME(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
  SAME(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize);
  SAME(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
  SAME(hostRegisterSupported, HostRegisterSupported);
  SAME(memoryPoolsSupported, MemoryPoolsSupported);
  SAME(deferredMappingCudaArraySupported, DeferredMappingCudaArraySupported);
  SAME(ipcEventSupported, IpcEventSupport);
  SAME(clusterLaunch, ClusterLaunch);
#if CUDART_VERSION < 13000
  SAME(clockRate, ClockRate);
  SAME(deviceOverlap, GpuOverlap);
  SAME(kernelExecTimeoutEnabled, KernelExecTimeout);
  SAME(computeMode, ComputeMode);
  SAME(memoryClockRate, MemoryClockRate);
#else
  SAME(deviceNumaConfig, NumaConfig);
  SAME(hostNumaMultinodeIpcSupported, HostNumaMultinodeIpcSupported);
#endif
}
