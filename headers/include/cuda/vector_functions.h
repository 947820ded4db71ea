/* make_float2 and the like. */
#ifndef __GOFFLOAD_VECTOR_FUNCTIONS_H
#define __GOFFLOAD_VECTOR_FUNCTIONS_H

#include "vector_types.h"

#define __GOFFLOAD_MAKER(type, parameters, ...)                    \
  static __inline__ __host__ __device__ type make_##type parameters { \
    type __v = {__VA_ARGS__};                                      \
    return __v;                                                    \
  }
#define __GOFFLOAD_MAKERS(name, T)                                 \
  __GOFFLOAD_MAKER(name##1, (T __x), __x)                          \
  __GOFFLOAD_MAKER(name##2, (T __x, T __y), __x, __y)              \
  __GOFFLOAD_MAKER(name##3, (T __x, T __y, T __z), __x, __y, __z)  \
  __GOFFLOAD_MAKER(name##4, (T __x, T __y, T __z, T __w), __x, __y, __z, __w)
__GOFFLOAD_EACH_VECTOR(__GOFFLOAD_MAKERS)
#undef __GOFFLOAD_MAKERS
#undef __GOFFLOAD_MAKER

#endif
