/* Solves Poisson's equation on a square by Jacobi's method, with the grids kept
 * on the device, and compares the result with the exact solution.
 *
 *     goffload -O2 -fopenmp --offload-arch=cpu jacobi.c -lm -o jacobi && ./jacobi */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, CELLS = N * N, MAX_SWEEPS = 20000 };
static const double pi = 3.14159265358979323846, h = 1.0 / (N - 1);

static double exact(int row, int column) { return sin(pi * row * h) * sin(pi * column * h); }

/* Returns the largest change of a cell. */
static double sweep(const double *from, double *to, const double *source) {
  double change = 0;
#pragma omp target teams distribute parallel for reduction(max : change) map(tofrom : change)
  for (int row = 1; row < N - 1; row++)
    for (int i = row * N + 1; i < row * N + N - 1; i++) {
      to[i] = (from[i - 1] + from[i + 1] + from[i - N] + from[i + N] + h * h * source[i]) / 4;
      change = fmax(change, fabs(to[i] - from[i]));
    }
  return change;
}

int main(void) {
  double *u = calloc(CELLS, sizeof *u), *next = calloc(CELLS, sizeof *u), *source = calloc(CELLS, sizeof *u);
  if (!u || !next || !source) return 1;
  int sweeps = 0, on_host = 1;

#pragma omp target data map(tofrom : u[0 : CELLS]) map(to : next[0 : CELLS]) map(alloc : source[0 : CELLS])
  {
#pragma omp target map(from : on_host)
    {
      on_host = omp_is_initial_device();
      for (int i = 0; i < CELLS; i++) source[i] = 2 * pi * pi * exact(i / N, i % N);
    }
    do sweep(u, next, source);
    while (sweep(next, u, source) > 1e-7 && (sweeps += 2) < MAX_SWEEPS);
  }

  double error = 0;
  for (int i = 0; i < CELLS; i++) error = fmax(error, fabs(u[i] - exact(i / N, i % N)));
  int ok = error < 1e-3 && !on_host;
  printf("jacobi: %d sweeps on the %s leave an error of %.1e: %s\n", sweeps, on_host ? "host" : "device", error, ok ? "ok" : "WRONG");
  free(u);
  free(next);
  free(source);
  return !ok;
}
