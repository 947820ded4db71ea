// An instruction that the CPU device lacks fails only the kernels that use it.
//
// RUN: %builtin -O2 %s -o %t && %t 2>&1 | FileCheck %s
// RUN: %builtin -O0 %s -o %t && %t 2>&1 | FileCheck %s

__device__ __noinline__ void signal() { asm volatile("tensormap.replace.tile.rank.global.b1024.b32 [0], 1;"); }

extern "C" {
__global__ void throughACall(int *) { signal(); }
__global__ void modifier(int *out) { asm("cvt.rs.f16.f32 %0, %0;" : "+r"(*out)); }
__global__ void syntax(int *out) {
  asm volatile("{ .reg .f32 t<4>; tex.1d.v4.f32.s32 {t0, t1, t2, t3}, [%0, %0, {%1}]; }" : : "l"(out), "r"(1));
}
__global__ void special(int *out) { asm("mov.u32 %0, %%pm0;" : "=r"(*out)); }
__global__ void fine(int *out) { *out = 42; }
}

int main() {
  setbuf(stdout, nullptr);
  int *out;
  cudaMallocManaged(&out, sizeof *out);
  void (*kernels[])(int *) = {throughACall, modifier, syntax, special, fine};
  for (auto kernel : kernels) {
    kernel<<<1, 1>>>(out);
    puts(cudaGetErrorName(cudaGetLastError()));
  }
  printf("%s %d\n", cudaGetErrorName(cudaDeviceSynchronize()), *out);
}

//      CHECK: goffload: kernel throughACall: it cannot run on the CPU device, which does not support the PTX instruction tensormap.replace.tile.rank.global.b1024.b32; run it on a GPU
// CHECK-NEXT: cudaErrorNotSupported
// CHECK-NEXT: kernel modifier: {{.*}} the PTX instruction cvt.rs.f16.f32;
// CHECK-NEXT: cudaErrorNotSupported
// CHECK-NEXT: kernel syntax: {{.*}} the PTX instruction tex.1d.v4.f32.s32;
// CHECK-NEXT: cudaErrorNotSupported
// CHECK-NEXT: kernel special: {{.*}} the PTX register or symbol %pm0;
// CHECK-NEXT: cudaErrorNotSupported
// CHECK-NEXT: cudaSuccess
// CHECK-NEXT: cudaSuccess 42
