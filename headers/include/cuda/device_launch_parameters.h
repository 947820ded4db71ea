/* threadIdx, blockIdx, blockDim, gridDim and warpSize. */
#ifndef __GOFFLOAD_DEVICE_LAUNCH_PARAMETERS_H
#define __GOFFLOAD_DEVICE_LAUNCH_PARAMETERS_H

#include "vector_types.h"

#if defined(__CUDACC__)
/* Clang declares the variables, and leaves their conversions to be defined. */
#include <__clang_cuda_builtin_vars.h>

#define __GOFFLOAD_CONVERSIONS(name)                                                          \
  __device__ inline __cuda_builtin_##name##_t::operator dim3() const { return dim3(x, y, z); } \
  __device__ inline __cuda_builtin_##name##_t::operator uint3() const { return uint3{x, y, z}; }
__GOFFLOAD_CONVERSIONS(threadIdx)
__GOFFLOAD_CONVERSIONS(blockIdx)
__GOFFLOAD_CONVERSIONS(blockDim)
__GOFFLOAD_CONVERSIONS(gridDim)
#undef __GOFFLOAD_CONVERSIONS
#endif

#endif
