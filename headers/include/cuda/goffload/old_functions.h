/* Names from early versions of CUDA. They are not reserved, so they give way. */
#pragma once

#include "goffload/maskless.h"

#define __GOFFLOAD_OLD __GOFFLOAD_GIVES_WAY __GOFFLOAD_DEVICE

__GOFFLOAD_OLD int syncthreads_count(bool __vote) { return __syncthreads_count(__vote); }
__GOFFLOAD_OLD bool syncthreads_and(bool __vote) { return __syncthreads_and(__vote); }
__GOFFLOAD_OLD bool syncthreads_or(bool __vote) { return __syncthreads_or(__vote); }

__GOFFLOAD_OLD int __all(int __vote) { return __nvvm_vote_all(__vote); }
__GOFFLOAD_OLD int __any(int __vote) { return __nvvm_vote_any(__vote); }
__GOFFLOAD_OLD unsigned __ballot(int __vote) { return __nvvm_vote_ballot(__vote); }
__GOFFLOAD_OLD bool all(bool __vote) { return __all(__vote); }
__GOFFLOAD_OLD bool any(bool __vote) { return __any(__vote); }
__GOFFLOAD_OLD unsigned ballot(bool __vote) { return __ballot(__vote); }

/* Arithmetic whose rounding is an argument. */
#define __GOFFLOAD_ROUND(name, ...)                                                                          \
  return __mode == cudaRoundZero ? __##name##_rz(__VA_ARGS__) : __mode == cudaRoundPosInf ? __##name##_ru(__VA_ARGS__) \
         : __mode == cudaRoundMinInf ? __##name##_rd(__VA_ARGS__) : __##name##_rn(__VA_ARGS__);
#define __GOFFLOAD_BINARY(name) \
  __GOFFLOAD_OLD double name(double __a, double __b, cudaRoundMode __mode = cudaRoundNearest) { __GOFFLOAD_ROUND(name, __a, __b) }
#define __GOFFLOAD_CONVERT(To, name, From, usual) \
  __GOFFLOAD_OLD To name(From __a, cudaRoundMode __mode = usual) { __GOFFLOAD_ROUND(name, __a) }
__GOFFLOAD_OLD double fma(double __a, double __b, double __c, cudaRoundMode __mode) { __GOFFLOAD_ROUND(fma, __a, __b, __c) }
__GOFFLOAD_BINARY(dadd)
__GOFFLOAD_BINARY(dsub)
__GOFFLOAD_BINARY(dmul)
__GOFFLOAD_CONVERT(int, double2int, double, cudaRoundZero)
__GOFFLOAD_CONVERT(unsigned, double2uint, double, cudaRoundZero)
__GOFFLOAD_CONVERT(long long, double2ll, double, cudaRoundZero)
__GOFFLOAD_CONVERT(unsigned long long, double2ull, double, cudaRoundZero)
__GOFFLOAD_CONVERT(double, ll2double, long long, cudaRoundNearest)
__GOFFLOAD_CONVERT(double, ull2double, unsigned long long, cudaRoundNearest)
__GOFFLOAD_OLD double int2double(int __a, cudaRoundMode = cudaRoundNearest) { return __a; }
__GOFFLOAD_OLD double uint2double(unsigned __a, cudaRoundMode = cudaRoundNearest) { return __a; }
__GOFFLOAD_OLD double float2double(float __a, cudaRoundMode = cudaRoundNearest) { return __a; }
__GOFFLOAD_OLD double fdivide(double __a, double __b) { return __a / __b; }

#undef __GOFFLOAD_CONVERT
#undef __GOFFLOAD_BINARY
#undef __GOFFLOAD_ROUND
#undef __GOFFLOAD_OLD
