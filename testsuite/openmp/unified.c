// Under unified shared memory nothing is copied, unless it is mapped with the close modifier.
//
// REQUIRES: openmp
// RUN: %openmp -O1 %s -o %t && %t
// RUN: %if clang-19 %{ %openmp --goffload-runtime=vendor %s -o %t && %t %}
#include <assert.h>
#include <stdlib.h>

#pragma omp requires unified_shared_memory

int declared = 1, linked = 2;
#pragma omp declare target to(declared) link(linked)

int main(void) {
  int *heap = calloc(1, sizeof *heap), to = 0, near = 5, seen;
  struct { int *pointer; } holder = {heap};
  declared = 10, linked = 20;
#pragma omp target map(to : to) map(close, to : near) map(from : seen)
  {
    *heap += declared + linked, *holder.pointer += 3;
    declared++, to = 1, seen = near++;
  }
  assert(*heap == 33 && declared == 11 && to == 1 && seen == 5 && near == 5);
}
