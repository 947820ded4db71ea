/* CUDA 13 gives some old names to new functions. */
#define EXPORTS "cuda13_exports.inc"
#include "cuda.c"
