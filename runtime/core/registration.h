/* What constructors and destructors tell the runtime. They run in every program
 * that has device code, so the loader queues these and starts nothing.
 *
 * Loaders and cores of different releases meet in one process. Kinds may be
 * added; the structure and the numbers stay. */
#ifndef GOFFLOAD_REGISTRATION_H
#define GOFFLOAD_REGISTRATION_H

#include <stdint.h>

enum goffload_registration_kind {
  GOFFLOAD_ADD_CUDA_MODULE = 1,
  GOFFLOAD_ADD_CUDA_KERNEL,
  GOFFLOAD_ADD_CUDA_VARIABLE,
  GOFFLOAD_REMOVE_CUDA_MODULE,
  GOFFLOAD_ADD_OPENMP_LIBRARY,
  GOFFLOAD_REMOVE_OPENMP_LIBRARY,
  GOFFLOAD_ADD_CUDA_MANAGED,
  GOFFLOAD_NAME_LINKER,
  GOFFLOAD_USE_CUDA_13,
};

/* The addresses may be stale when the core receives them, if a removal follows. */
struct goffload_registration {
  uintptr_t kind;
  uintptr_t owner; /* a fatbinary's wrapper, or OpenMP's descriptor */
  uintptr_t host;  /* a kernel's stub or a variable's shadow */
  uintptr_t name;  /* on the device; or the path of goffload */
};

#endif
