/* Clang includes a header of this name before a .cu file, to adapt NVIDIA's
 * headers. This one is found first, and corrects it. */
#pragma once

/* Clang's scoped minimum and maximum compare unsigned values as signed. See
 * testsuite/programs/atomics.cu. */
#define __GOFFLOAD_ORDERED(instruction, constraint, __p, __value)                                                    \
  ({                                                                                                                 \
    __typeof__(__value) __old;                                                                                       \
    __asm__ __volatile__(instruction " %0, [%1], %2;" : "=" constraint(__old) : "l"(__p), constraint(__value) : "memory"); \
    __old;                                                                                                           \
  })
#define __nvvm_atom_cta_min_gen_ui(...) __GOFFLOAD_ORDERED("atom.cta.min.u32", "r", __VA_ARGS__)
#define __nvvm_atom_cta_max_gen_ui(...) __GOFFLOAD_ORDERED("atom.cta.max.u32", "r", __VA_ARGS__)
#define __nvvm_atom_sys_min_gen_ui(...) __GOFFLOAD_ORDERED("atom.sys.min.u32", "r", __VA_ARGS__)
#define __nvvm_atom_sys_max_gen_ui(...) __GOFFLOAD_ORDERED("atom.sys.max.u32", "r", __VA_ARGS__)
#define __nvvm_atom_cta_min_gen_ull(...) __GOFFLOAD_ORDERED("atom.cta.min.u64", "l", __VA_ARGS__)
#define __nvvm_atom_cta_max_gen_ull(...) __GOFFLOAD_ORDERED("atom.cta.max.u64", "l", __VA_ARGS__)
#define __nvvm_atom_sys_min_gen_ull(...) __GOFFLOAD_ORDERED("atom.sys.min.u64", "l", __VA_ARGS__)
#define __nvvm_atom_sys_max_gen_ull(...) __GOFFLOAD_ORDERED("atom.sys.max.u64", "l", __VA_ARGS__)

/* Newer clangs put a fence for the whole system before each atomicCAS. */
#if __clang_major__ > 19
#define __GOFFLOAD_CAS(instruction, constraint, __p, __expected, __value)                                            \
  ({                                                                                                                 \
    __typeof__(__value) __old;                                                                                       \
    __asm__ __volatile__(instruction " %0, [%1], %2, %3;"                                                            \
                         : "=" constraint(__old) : "l"(__p), constraint(__expected), constraint(__value) : "memory"); \
    __old;                                                                                                           \
  })
#define __nvvm_atom_cas_gen_i(...) __GOFFLOAD_CAS("atom.cas.b32", "r", __VA_ARGS__)
#define __nvvm_atom_cas_gen_ll(...) __GOFFLOAD_CAS("atom.cas.b64", "l", __VA_ARGS__)
#endif

/* libdevice is declared under its own names, which then become builtins. */
#define __device__ __attribute__((device))
#include <__clang_cuda_libdevice_declares.h>
#undef __device__
#include "goffload/late_math.h"
#include "goffload/maskless.h"
#include "goffload/truncations.h"

/* libdevice's is approximate unless nvcc tells it otherwise. See testsuite/nvcc/options.test. */
#if !defined(__CLANG_GPU_APPROX_TRANSCENDENTALS__)
#define __nv_sqrtf __builtin_sqrtf
#endif

/* CUDA 13.2 defines this in a header that clang leaves out. It has rsqrt agree with the C library's. */
#include <features.h>
#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 42
#define _NV_RSQRT_SPECIFIER noexcept(true)
#else
#define _NV_RSQRT_SPECIFIER
#endif

/* Clang 19 gets pack indexing wrong. libcu++ 12.9 knows, but its test of the version passes over 19.1. */
#if __clang_major__ == 19 && __cplusplus <= 202302L
#undef __cpp_pack_indexing
#endif

/* NVIDIA's stubs for the runtime's functions in device code only fail. Relocatable code gets real ones when it is linked. */
#if defined(__CLANG_RDC__)
#define __CUDACC_INTERNAL_NO_STUBS__
#endif

/* Clang's wrapper is not written for this. */
#pragma push_macro("__CUDACC_RDC__")
#undef __CUDACC_RDC__
#include "goffload/hide_clang.h"
#if defined(__GOFFLOAD_CLANG_WRAPPER) /* a link to it, beside which its own includes are found first */
#include __GOFFLOAD_CLANG_WRAPPER
#else
#include_next <__clang_cuda_runtime_wrapper.h>
#endif
#include "goffload/unhide_clang.h"
#pragma pop_macro("__CUDACC_RDC__")

#include "goffload/nvcc_builtins.h"
#define __GOFFLOAD_BOTH_SIDES __GOFFLOAD_GIVES_WAY static inline /* the device has them already */
#include "goffload/device_common.h"

/* The host has min and max. As templates of two types, these give way to std's and the program's own. */
template <bool> struct __goffload_numbers;
template <> struct __goffload_numbers<true> { typedef int __type; };
#define __GOFFLOAD_ORDER(name, comparison)                                                                     \
  template <class __A, class __B, typename __goffload_numbers<(__is_arithmetic(__A) || __is_enum(__A)) &&      \
                                                              (__is_arithmetic(__B) || __is_enum(__B))>::__type = 0> \
  static inline __typeof__(__A() + __B()) name(__A __x, __B __y) {                                             \
    __typeof__(__A() + __B()) __a = __x, __b = __y;                                                            \
    return __b comparison __a || __a != __a ? __b : __a;                                                       \
  }
__GOFFLOAD_ORDER(min, <)
__GOFFLOAD_ORDER(max, >)
#undef __GOFFLOAD_ORDER

/* Clang declares these for the device, and does not define them. */
static __device__ __forceinline__ double nan(const char *) { return __builtin_bit_cast(double, 0x7ff8000000000000); }
static __device__ __forceinline__ float nanf(const char *) { return __builtin_bit_cast(float, 0x7fc00000); }

/* It lacks these. */
__GOFFLOAD_DEVICE long clock() { return clock64(); }
__GOFFLOAD_DEVICE int __signbit(double __a) { return __builtin_signbit(__a); }
__GOFFLOAD_DEVICE int __signbitl(long double __a) { return __builtin_signbit(__a); }
__GOFFLOAD_DEVICE int __finitel(long double __a) { return __builtin_isfinite(__a); }
__GOFFLOAD_DEVICE int __isinfl(long double __a) { return __builtin_isinf(__a); }
__GOFFLOAD_DEVICE int __isnanl(long double __a) { return __builtin_isnan(__a); }

/* NVIDIA's macro breaks __attribute__((__noinline__)); clang has the keyword. */
#undef __noinline__

#include "goffload/dialect.h"

#if defined(__GOFFLOAD_EXPORT_KERNELS)
#undef __global__
#define __global__ __attribute__((global, visibility("default")))
/* Thrust and CUB hide their kernels, and a function cannot have two visibilities. */
#if !defined(CCCL_DETAIL_KERNEL_ATTRIBUTES)
#define CCCL_DETAIL_KERNEL_ATTRIBUTES __attribute__((global, visibility("hidden")))
#endif
#endif
