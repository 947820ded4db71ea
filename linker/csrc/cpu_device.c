/* What OpenMP's routines answer on the CPU device. Without these, its code would
 * ask the host's libomp, and be told that it runs on the host. */
#define HIDDEN __attribute__((visibility("hidden")))

HIDDEN int omp_is_initial_device(void) { return 0; }
HIDDEN int omp_get_device_num(void) { return 0; }
