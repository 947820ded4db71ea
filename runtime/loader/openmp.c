/* The libomptarget ABI. */
#include "loader.h"

#include <stdlib.h>

/* An error returned from a target region would silently run it on the host. */
static int failure(void) { abort(); }

#include "openmp_exports.inc"

EXPORT void __tgt_register_lib(void *descriptor) {
  goffload_front_register((struct goffload_registration){GOFFLOAD_ADD_OPENMP_LIBRARY, (uintptr_t)descriptor, 0, 0});
}

EXPORT void __tgt_unregister_lib(void *descriptor) {
  goffload_front_register((struct goffload_registration){GOFFLOAD_REMOVE_OPENMP_LIBRARY, (uintptr_t)descriptor, 0, 0});
}
