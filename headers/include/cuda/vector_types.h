/* CUDA's vector types and dim3. */
#ifndef __GOFFLOAD_VECTOR_TYPES_H
#define __GOFFLOAD_VECTOR_TYPES_H

#include "goffload/qualifiers.h"

#define __GOFFLOAD_EACH_VECTOR(X)                                                        \
  X(char, signed char) X(uchar, unsigned char) X(short, short) X(ushort, unsigned short) \
  X(int, int) X(uint, unsigned) X(long, long) X(ulong, unsigned long)                    \
  X(longlong, long long) X(ulonglong, unsigned long long) X(float, float) X(double, double)

/* Pairs and quadruples are aligned to their size, up to 16 bytes. */
#define __GOFFLOAD_VECTORS(name, T)                                                          \
  typedef struct name##1 { T x; } name##1;                                                   \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                       \
  typedef struct name##3 { T x, y, z; } name##3;                                             \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4;
__GOFFLOAD_EACH_VECTOR(__GOFFLOAD_VECTORS)
#undef __GOFFLOAD_VECTORS

typedef struct dim3 {
  unsigned x, y, z;
#if defined(__cplusplus)
  __host__ __device__ constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
  __host__ __device__ constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
