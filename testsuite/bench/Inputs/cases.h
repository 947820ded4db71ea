/* How the kernels are launched, and how both hosts time them and print a line for each. */
#include "timing.h"

#ifndef SIDE
#define SIDE 2048
#endif
enum { ELEMENTS = SIDE * SIDE };

struct shape { unsigned blocks[2], threads[2]; int n; };

#define EACH_CASE(CASE)                                 \
  CASE(reduction, ELEMENTS / 256, 1, 256, 1, ELEMENTS)  \
  CASE(scan, ELEMENTS / 256, 1, 256, 1, ELEMENTS)       \
  CASE(product, SIDE / 64, SIDE / 64, 16, 16, SIDE / 4) \
  CASE(stencil, ELEMENTS / 256, 1, 256, 1, ELEMENTS)    \
  CASE(transpose, SIDE / 16, SIDE / 16, 16, 16, SIDE)   \
  CASE(histogram, SIDE / 8, 1, 256, 1, ELEMENTS)

/* Small integers, so that every sum is exact in any order. */
static float input(unsigned i) { return (float)(i * 2654435761u >> 26); }

static double checksum(const float *values) {
  double sum = 0;
  for (int i = 0; i < ELEMENTS; i++) sum += (double)values[i] * (i % 251 + 1);
  return sum;
}
