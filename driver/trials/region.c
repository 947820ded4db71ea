/* goffload doctor builds this. It exits with zero if its region gives the right result on a device. */
#include <math.h>
#include <omp.h>

int main(void) {
  float x = 4;
  int on_host = 1;
#pragma omp target map(tofrom : x, on_host)
  {
    x = powf(x, 2.5f);
    on_host = omp_is_initial_device();
  }
  return on_host || x < 31.9f || x > 32.1f;
}
