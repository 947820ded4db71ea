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
// FAILS: goffload: error: openmp.cpp:{{[0-9]+}}: cannot run {{.*}}CUDA error 700
//
// RUN: env LIBOMPTARGET_STACK_SIZE=16384 LIBOMPTARGET_HEAP_SIZE=1048576 LIBOMPTARGET_SHARED_MEMORY_SIZE=96 %t | FileCheck %s --check-prefix=SIZES
// SIZES:      cuCtxSetLimit: 0 is 16384
// SIZES-NEXT: cuCtxSetLimit: 2 is 1048576
// SIZES:      cuLaunchKernel: grid 8 1 1, block 128 1 1, shared 96
// RUN: not --crash env LIBOMPTARGET_HEAP_SIZE=1G %t 2>&1 | grep 'LIBOMPTARGET_HEAP_SIZE is "1G"; set it to a number of bytes'
//
// The device's destructors run before the driver shuts down. The host's can unmap after that, but not copy.
// RUN: env DOUBLE_EXITS=1 %t > %t.out && grep 'nvptx$device$fini [0-9]' %t.out
// RUN: not --crash env DOUBLE_EXITS=1 %t copy 2>&1 | grep 'the GPU has shut down. .* call omp_get_num_devices() before'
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

struct Table {
  int values[4] = {};
  bool copiesBack = false;
  ~Table() {
#pragma omp target update from(values) if (copiesBack)
#pragma omp target exit data map(delete : values)
  }
} table __attribute__((init_priority(150))); // before a Seed starts the driver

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

  // A copy to the device has arrived when its construct or its routine ends.
  // CHECK:      cuMemcpy: 16
  // CHECK-NEXT: cuStreamSynchronize
  // CHECK-NEXT: cuMemcpy: 12
  // CHECK-NEXT: cuStreamSynchronize
  table.copiesBack = count > 1;
  int device = omp_get_default_device(), *values = table.values;
#pragma omp target enter data map(to : values[0 : 4])
  omp_target_memcpy(omp_get_mapped_ptr(values, device), values, 12, 0, 0, device, omp_get_initial_device());
  omp_free(omp_alloc(4, llvm_omp_target_shared_mem_alloc), llvm_omp_target_shared_mem_alloc);
  // CHECK: nvptx$device$fini
  // CHECK: cuModuleUnload: device 1
}
