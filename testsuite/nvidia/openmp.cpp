// What the runtime gives OpenMP's kernels on a GPU, and which device it chooses.
// Only clang 19 has OpenMP's device runtime on Debian.
//
// REQUIRES: cuda, openmp, rocm, lld
// RUN: %double && export GOFFLOAD_CLANG=/usr/lib/llvm-19/bin/clang && ulimit -c 0
// RUN: %builtin --driver-mode=g++ -O2 -fopenmp --offload-arch=sm_75,sm_80,sm_90,gfx90a,cpu -c %s -o %t.o
// RUN: goffload++ --goffload-cuda-path=builtin -fopenmp --offload-arch=sm_75,sm_80,sm_90,gfx90a,cpu %t.o -o %t
// RUN: env DOUBLE_GPUS=2 DOUBLE_SM=86 OMP_DEFAULT_DEVICE=1 %t | FileCheck %s
// RUN: env OMP_NUM_TEAMS=2 OMP_TEAMS_THREAD_LIMIT=64 %t | grep 'grid 2 1 1, block 64 1 1'
// RUN: not --crash env DOUBLE_FAIL=cuStreamSynchronize:700 %t 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: goffload: error: cannot run {{.*}}CUDA error 700
//
// RUN: env DOUBLE_SM=70 %t 2>&1 | FileCheck %s --check-prefixes=OLD,RESULT
// OLD: goffload: running on the CPU, not on sm_75, sm_80, sm_90, gfx90a: it has no image for this GPU
//
// With no image for any device, regions run on the host, unless offloading is mandatory.
// RUN: goffload++ --goffload-cuda-path=builtin -fopenmp --offload-arch=gfx90a %t.o -o %t.amd
// RUN: env -u OMP_TARGET_OFFLOAD %t.amd 2>&1 | FileCheck %s --check-prefixes=HOST,RESULT
// HOST: goffload: running target regions on the host, not on gfx90a: AMD's GPUs need --goffload-runtime=vendor, and there is no CPU image
// RESULT: sum 499500
// RUN: not --crash %t.amd 2>&1 | grep 'no device can run'
//
// RUN: python3 %S/Inputs/carve.py %t.amd > %t.hsaco && llvm-readelf -h --notes --dyn-syms %t.hsaco > %t.txt
// RUN: FileCheck %s --check-prefix=AMD --implicit-check-not='UND {{[a-z_]}}' < %t.txt
// AMD-DAG: Machine: EM_AMDGPU
// AMD-DAG: Type: DYN
// AMD-DAG: amdhsa.target: amdgcn-amd-amdhsa--gfx90a
// AMD-DAG: .symbol: __omp_offloading_{{.*}}.kd
#include <cstdio>
#include <omp.h>

#pragma omp begin declare target
struct Seed {
  int value;
  Seed() : value(omp_get_device_num()) {}
  ~Seed() { value = 0; }
};
Seed late __attribute__((init_priority(300)));
Seed early __attribute__((init_priority(200)));
#pragma omp end declare target

int twice(int x) { return 2 * x; }
#pragma omp declare target to(twice) indirect

// CHECK:     cuModuleLoadDataEx: PTX for sm_80 on device 1
// CHECK:     cuLaunchKernel: grid 1 1 1, block 1 1 1
// CHECK-NEXT: nvptx$device$init 200
// CHECK-NEXT: nvptx$device$init 300
int main(int count, char **) {
  double sum = 0;
  // Each thread has an iteration, and the teams have a buffer to reduce in.
  // CHECK:      cuLaunchKernel: grid 8 1 1, block 128 1 1
  // CHECK-NEXT: device 1 of 2, 1 indirect
  // CHECK-NEXT: reduction buffer of 8192 bytes
  // CHECK-NEXT: cuStreamSynchronize
  // CHECK:      sum 42
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 1000; i++) sum += i;
  std::printf("sum %g\n", sum);

  // In generic mode a warp is added for the sequential part.
  // CHECK:      cuLaunchKernel: grid 3 1 1, block 96 1 1
  // CHECK-NEXT: device 1 of 2
  // CHECK-NEXT: cuStreamSynchronize
  int (*volatile call)(int) = nullptr;
#pragma omp target teams num_teams(3) thread_limit(64 * count) map(call)
  {
    if (call) call(early.value + late.value);
#pragma omp parallel
    if (call) call(omp_get_thread_num());
  }
  // CHECK: nvptx$device$fini
  // CHECK: cuModuleUnload: device 1
}
