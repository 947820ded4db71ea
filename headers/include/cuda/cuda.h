/* goffload has no built-in driver API. This header serves the many programs
 * that include <cuda.h> and use only the runtime API. */
#ifndef __GOFFLOAD_CUDA_H
#define __GOFFLOAD_CUDA_H

#define CUDA_VERSION 12090

#endif
