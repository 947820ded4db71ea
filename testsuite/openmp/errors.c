// A mistake stops the program. It never runs the region on the host instead.
//
// REQUIRES: openmp
// RUN: %openmp -g %s -o %t && ulimit -c 0
// RUN: not --crash %t forgotten
// RUN: not --crash %t overlap 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: not --crash %t present 2>&1 | FileCheck %s --check-prefix=PRESENT
// RUN: not --crash %t device 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: not --crash env GOFFLOAD_DEVICE=cuda CUDA_VISIBLE_DEVICES=-1 %t fine 2>&1 | FileCheck %s --check-prefix=CUDA
// RUN: env GOFFLOAD_TRACE=1 %t fine 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: env GOFFLOAD_TRACE=1 OMP_TARGET_OFFLOAD=disabled %t fine 2>&1 | count 0
//
// The names and lines need no debug information, and bring no folder into the object.
// RUN: mkdir -p "%t.é a" && cp %s "%t.é a/errors.c" && %openmp -O2 -c "%t.é a/errors.c" -o %t.o && %openmp %t.o -o %t
// RUN: not --crash %t overlap 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: not grep -e 'é a' -e debug_line %t.o
#include <string.h>

int main(int argc, char **argv) {
  int a[8] = {0}, *p = a;
  const char *mistake = argv[argc - 1];
  if (strcmp(mistake, "forgotten") == 0) {
#pragma omp target
    p[0] = 1;
  } else if (strcmp(mistake, "overlap") == 0) {
#pragma omp target enter data map(to : a[0 : 4])
    // OVERLAP: goffload: error: {{.*}}errors.c:[[@LINE+1]]: a[2:4] (16 bytes) overlaps the mapping of a[0:4] (16 bytes), made at {{.*}}errors.c:[[@LINE-1]], without
#pragma omp target enter data map(to : a[2 : 4])
  } else if (strcmp(mistake, "present") == 0) {
    // PRESENT: errors.c:[[@LINE+1]]: a (32 bytes) has the present modifier, but is not mapped
#pragma omp target enter data map(present, to : a)
  } else if (strcmp(mistake, "device") == 0) {
    // DEVICE: there is no OpenMP device 7; the program has 1, and number 1 is the host
#pragma omp target enter data map(to : a) device(7)
  }
  // CUDA: GOFFLOAD_DEVICE is cuda, but NVIDIA's driver
  // TRACE: goffload: load a CPU image
  // TRACE-NEXT: goffload: copy a (32 bytes), host to device
  // TRACE-NEXT: goffload: launch __omp_offloading_{{.*}}_main_l[[@LINE+2]]
  // TRACE-NEXT: goffload: copy a (32 bytes), device to host
#pragma omp target map(a)
  a[1] = 1;
  return a[1] != 1;
}
