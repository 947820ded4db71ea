/* The functions that only device code has. */
#ifndef __GOFFLOAD_DEVICE_FUNCTIONS_H
#define __GOFFLOAD_DEVICE_FUNCTIONS_H

#if defined(__CUDACC__)
#include "vector_types.h"

#include "goffload/device_atomics.h"
#include "goffload/device_intrinsics.h"
#include "goffload/device_sync.h"
#endif

#endif
