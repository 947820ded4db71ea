// Which device a program gets, and what it says about it.
//
// REQUIRES: cuda
// RUN: %double && %builtin %s -o %t.default && %toolkit --offload-arch=sm_80,cpu %s -o %t.named
// RUN: %toolkit --offload-arch=sm_80 %s -o %t.gpu && %builtin --offload-arch=cpu %s -o %t.cpu
// DEFINE: %{says} = 2>&1 | grep -v '^cu[A-Z]' | FileCheck %s --match-full-lines --implicit-check-not=goffload: --check-prefixes
//
// RUN: %t.default %{says}=ON-GPU
// RUN: %t.named %{says}=ON-GPU
// RUN: env GOFFLOAD_DEVICE=cpu %t.named %{says}=ON-CPU
// RUN: %t.cpu %{says}=ON-CPU
//
// A default build falls back in silence, and one for named GPUs in one line.
// RUN: env DOUBLE_FAIL=cuInit:100 %t.default %{says}=ON-CPU
// RUN: env DOUBLE_SM=70 %t.default %{says}=ON-CPU
// RUN: env DOUBLE_GPUS=0 %t.named %{says}=NONE,ON-CPU
// RUN: env DOUBLE_SM=75 %t.named %{says}=OLD,ON-CPU
// RUN: env DOUBLE_SM=75 %t.gpu %{says}=OLD,ON-CPU
// RUN: env DOUBLE_SM=90 DOUBLE_VERSION=12000 %t.named %{says}=DRIVER,ON-CPU
// NONE: goffload: running on the CPU, not on sm_80: NVIDIA's driver found no GPU
// OLD: goffload: running on the CPU, not on sm_80: it has no image for this GPU; rebuild with --offload-arch=sm_75
// DRIVER: goffload: running on the CPU, not on sm_80: its PTX, of version 8.{{.}}, is newer than the driver; {{.*}}
// ON-GPU: Double 0: cudaSuccess 42
// ON-CPU: goffload CPU: cudaSuccess 42
//
// RUN: env GOFFLOAD_DEVICE=cuda DOUBLE_FAIL=cuInit:803 %t.named %{says}=FORCED
// FORCED: goffload: GOFFLOAD_DEVICE is cuda, but NVIDIA's driver did not start (CUDA error 803)
// FORCED: none: cudaErrorSystemDriverMismatch 0
// RUN: env GOFFLOAD_DEVICE=cuda %t.cpu %{says}=CPU-ONLY
// CPU-ONLY: goffload: kernel store: it has no image for this GPU; rebuild with --offload-arch=sm_80
// CPU-ONLY: Double 0: cudaErrorNoKernelImageForDevice 0
//
// RUN: env 'DOUBLE_JIT_LOG=line 3: bad' %t.default %{says}=JIT
// JIT: goffload: kernel store: NVIDIA's driver refused its image (CUDA error 218): line 3: bad
// JIT: Double 0: cudaErrorInvalidPtx 0
// RUN: env DOUBLE_FAIL=cuLaunchKernel:701 %t.default %{says}=LAUNCH
// LAUNCH: Double 0: cudaErrorLaunchOutOfResources 0
#include <cstdio>

extern "C" __global__ void store(int *at, int value) { *at = value; }

int main() {
  cudaDeviceProp device{};
  int none = 0, *out = &none;
  if (cudaGetDeviceProperties(&device, 0) == cudaSuccess) cudaMallocManaged(&out, sizeof *out);
  *out = 0;
  store<<<1, 1>>>(out, 42);
  cudaError_t launched = cudaGetLastError();
  if (launched == cudaSuccess) cudaDeviceSynchronize();
  printf("%s: %s %d\n", device.name[0] ? device.name : "none", cudaGetErrorName(launched), *out);
}
