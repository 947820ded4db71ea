#pragma once
#include <stdio.h>
#include <time.h>

#ifndef RUNS
#define RUNS 12
#endif

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

/* Prints a name, the least time that the statements take, and a result for the peer to match. */
#define MEASURE(name, result, ...)                                       \
  do {                                                                   \
    double least = 1e9;                                                  \
    for (int run = 0; run < RUNS; run++) {                               \
      double start = now();                                              \
      __VA_ARGS__;                                                       \
      double took = now() - start;                                       \
      if (took < least) least = took;                                    \
    }                                                                    \
    printf("%s %.9f %.17g\n", name, least, (double)(result));            \
  } while (0)
