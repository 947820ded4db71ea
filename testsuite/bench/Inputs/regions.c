#include "timing.h"

int main(int argc, char **argv) {
  (void)argv;
  int x[16] = {0};
  if (argc > 1) { /* only start up */
#pragma omp target map(x)
    x[0]++;
    return x[0] - 1;
  }
  MEASURE("regions", x[0], for (int i = 0; i < 10000; i++) {
    _Pragma("omp target map(x)") x[0]++;
  });
}
