#include <stdio.h>

int main(void) {
  double x[1000], sum = 0;
#pragma omp target teams distribute parallel for map(from : x)
  for (int i = 0; i < 1000; i++) x[i] = i * /* KERNEL */ 2;
#pragma omp target teams distribute parallel for map(to : x) reduction(+ : sum)
  for (int i = 0; i < 1000; i++) sum += x[i];
  printf("%g\n", sum + /* HOST */ 2);
}
