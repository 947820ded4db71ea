/* goffload has no built-in driver API. This header serves the many programs
 * that include <cuda.h> and use only the runtime API. */
#pragma once

#define CUDA_VERSION 12090
