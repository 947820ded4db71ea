// A kernel that fails is named, and its error stays until the device is reset.
//
// RUN: %builtin -O2 %s -o %t && %t 2>&1 | FileCheck %s
// RUN: %builtin -O2 -lineinfo %s -o %t && %t 2>&1 | FileCheck %s --check-prefix=LINE
extern "C" {
__global__ void asserts() { assert(blockIdx.x != 2 || threadIdx.x != 5); }
__global__ void traps() {
  if (blockIdx.x == 3) __trap();
}
__global__ void deadlocks() {
  if (blockIdx.x != 1) return;
  if (threadIdx.x < 16) __syncwarp();
  else __syncthreads();
}
__global__ void miscounts() { if (blockIdx.x == 0) asm volatile("bar.sync 1, 64;"); }
__device__ int descend(int depth) { return __syncthreads_or(depth >= 0) ? descend(depth + 1) * descend(depth + 2) : 0; }
__global__ void overflows() {
  if (blockIdx.x == 2) descend(0);
}
__device__ int *volatile nowhere = (int *)64;
__global__ void strays() {
  if (blockIdx.x == 1) *nowhere = 1;
}
__global__ void misprints() {
  if (blockIdx.x == 3) printf("%s", (char *)nowhere);
}
__device__ int sink(volatile int *above) {
  volatile int here[3000];
  return (here[0] = *above + 1) ? sink(here) + here[0] : 0;
}
__global__ void recurses() {
  int top = 0;
  if (blockIdx.x == 1) sink(&top);
}
__global__ void succeeds() {}
}

int main() {
  setbuf(stdout, nullptr);
  void (*kernels[])() = {asserts, traps, deadlocks, miscounts, overflows, strays, misprints, recurses, succeeds};
  for (auto kernel : kernels) {
    kernel<<<4, 32>>>();
    void *memory;
    cudaError_t launched = cudaGetLastError(), finished = cudaDeviceSynchronize(), later = cudaMalloc(&memory, 1);
    printf("%s %s %s\n", cudaGetErrorName(launched), cudaGetErrorName(finished), cudaGetErrorName(later));
    cudaDeviceReset();
    cudaGetLastError();
  }
}

//      CHECK: faults.cu:6: void asserts(): block: [2,0,0], thread: [5,0,0] Assertion `blockIdx.x != 2 || threadIdx.x != 5` failed.
// CHECK-NEXT: goffload: kernel asserts failed in block (2, 0, 0): an assertion failed
// CHECK-NEXT: cudaSuccess cudaErrorAssert cudaErrorAssert
// CHECK-NEXT: kernel traps failed in block (3, 0, 0): it executed a trap
// CHECK-NEXT: cudaSuccess cudaErrorLaunchFailure cudaErrorLaunchFailure
// CHECK-NEXT: kernel deadlocks failed in block (1, 0, 0): a warp operation waits for a lane in its mask that waits somewhere else
// CHECK-NEXT: cudaSuccess cudaErrorLaunchFailure cudaErrorLaunchFailure
// CHECK-NEXT: kernel miscounts failed in block (0, 0, 0): a barrier can never complete
// CHECK-NEXT: cudaSuccess cudaErrorLaunchFailure cudaErrorLaunchFailure
// CHECK-NEXT: kernel overflows failed in block (2, 0, 0): a thread ran out of stack
// CHECK-NEXT: cudaSuccess cudaErrorHardwareStackError cudaErrorHardwareStackError
// CHECK-NEXT: kernel strays failed in block (1, 0, 0): it accessed the bad address 0x40;
// CHECK-NEXT: cudaSuccess cudaErrorIllegalAddress cudaErrorIllegalAddress
// CHECK-NEXT: kernel misprints failed in block (3, 0, 0): it accessed the bad address 0x40;
// CHECK-NEXT: cudaSuccess cudaErrorIllegalAddress cudaErrorIllegalAddress
// CHECK-NEXT: kernel recurses failed in block (1, 0, 0): a thread ran out of stack
// CHECK-NEXT: cudaSuccess cudaErrorHardwareStackError cudaErrorHardwareStackError
// CHECK-NEXT: cudaSuccess cudaSuccess cudaSuccess

// LINE: kernel strays failed in block (1, 0, 0): it accessed the bad address 0x40 at {{.*}}faults.cu:22
