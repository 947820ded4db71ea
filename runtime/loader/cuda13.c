/* CUDA 13 gives some old names to new functions. */
#define EXPORTS "cuda13_exports.inc"
#include "cuda.c"

/* NVIDIA's libraries have the major version in their names. */
__attribute__((constructor(101))) static void name_version(void) { enqueue(GOFFLOAD_USE_CUDA_13, NULL, NULL, NULL); }
