/* Keeps parts of clang's wrapper out. goffload/unhide_clang.h follows the wrapper. */

#include "declarators.h"

/* device_common.h has these instead. Clang's lack functions, or get them wrong. */
#define __CLANG_CUDA_INTRINSICS_H__
#define __CLANG_CUDA_TEXTURE_INTRINSICS_H__
#define __SM_30_INTRINSICS_H__
#define __SM_30_INTRINSICS_HPP__
#define __SM_32_INTRINSICS_H__
#define __SM_32_INTRINSICS_HPP__
#define __SM_70_RT_H__
#define __SM_80_RT_H__
#define __SM_90_RT_H__
#define __SM_100_RT_H__
#define __SURFACE_INDIRECT_FUNCTIONS_H__
#define __TEXTURE_INDIRECT_FUNCTIONS_H__
#define __TEXTURE_FETCH_FUNCTIONS_H__

/* Its index variables cannot be copied. The wrapper needs their types, so they get other names. */
#define threadIdx __clang_threadIdx
#define blockIdx __clang_blockIdx
#define blockDim __clang_blockDim
#define gridDim __clang_gridDim
#pragma push_macro("weak")
#undef weak
#include <__clang_cuda_builtin_vars.h>
#pragma pop_macro("weak")
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim

/* Its clock has 32 bits, and nvcc's 64. */
#include <time.h>
#define clock() __clang_clock()

/* It takes the host's rsqrt and the like from a header that brings math_constants.h along. */
#define __MATH_FUNCTIONS_HPP__
#include "host_math.h"

/* It uses these names, which are the program's. */
#pragma push_macro("r")
#pragma push_macro("powi")
#pragma push_macro("powif")
#undef r
#undef powi
#undef powif
#define powi __clang_powi
#define powif __clang_powif

/* It includes cuRAND and the driver API, which nvcc does not. Their names would clash with the program's. */
#define CURAND_MTGP32_KERNEL_H
#define __cuda_cuda_h__
#define CUDA_VERSION 12000
