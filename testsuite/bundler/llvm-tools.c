// LLVM's tools read our containers, and its runtime runs them.
//
// REQUIRES: openmp
// RUN: %fresh && %openmp -c %s -o a.o && goffload a.o -o a && ./a
// RUN: llvm-objdump --offloading a.o | FileCheck %s
// RUN: llvm-objdump --offloading a | FileCheck %s
// CHECK: OFFLOADING IMAGE [0]:
// CHECK-NEXT: kind elf
// CHECK-NEXT: arch
// CHECK-NEXT: triple x86_64-pc-linux-gnu
// CHECK-NEXT: producer openmp
//
// The installed libomptarget is clang 19's.
// RUN: %if clang-19 %{ goffload --goffload-runtime=vendor a.o -o vendor && ./vendor %}
// RUN: %if clang-19 %{ llvm-readelf -d vendor | grep libomptarget %}

int main(void) {
  int x = 1, y = 0;
#pragma omp target map(to : x) map(from : y)
  y = ++x;
  return x != 1 || y != 2;
}
