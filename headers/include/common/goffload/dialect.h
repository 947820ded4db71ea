/* What nvcc's dialect needs of a header. Package dialect's edits call the functions. */
#pragma once

#include "device_launch.h"

/* The section and the annotation are marks for linker.PlaceVariables. Clang has no managed variables
 * in CUDA, and puts whatever is const in constant memory. */
#undef __managed__
#if defined(__CUDA_ARCH__)
#define __managed__ __attribute__((device, __used__, __section__("goffload.managed")))
#undef __constant__
#define __constant__ __attribute__((constant, annotate("goffload.constant")))
#else /* the error has the declaration edited */
#define __managed__ __attribute__((device, __aligned__(__goffload_managed_declaration)))
#endif

/* Begins another name for a shared variable. It is static, so that a lambda does not capture a copy. */
#if defined(__CUDA_ARCH__)
#define __goffload_alias __attribute__((__unused__, __section__("goffload.alias"))) static constexpr
#else
#define __goffload_alias __attribute__((__unused__)) static constexpr
#endif

/* The host's way to a managed variable, which it knows only by a shadow. */
template <class __T, __T &__shadow> __T &__goffload_managed() {
  struct __lookup {
    static void *__address() {
      void *__found;
      if (cudaError_t __error = cudaGetSymbolAddress(&__found, (const void *)__builtin_addressof(__shadow))) {
        fprintf(stderr, "goffload: the host uses a __managed__ variable, and no device can hold it (%s)\n", cudaGetErrorName(__error));
        abort();
      }
      return __found;
    }
  };
  static void *const __address = __lookup::__address();
  return *(__T *)__address;
}

/* The result of a function that traps. */
template <class __T> __host__ __device__ __T __goffload_any() { __builtin_trap(); }

/* Arithmetic on a pointer to void: p + __goffload_bytes() - n, n + __goffload_bytes() + p, and p += __goffload_bytes() = n.
 * In a macro or a template, the same text may get other pointers too. */
template <class __T> struct __goffload_step { typedef __T *__pointer; };
template <> struct __goffload_step<void> { typedef char *__pointer; };
template <> struct __goffload_step<const void> { typedef const char *__pointer; };
template <class __T> struct __goffload_start {
  typename __goffload_step<__T>::__pointer __at;
  __host__ __device__ __T *operator+(__PTRDIFF_TYPE__ __count) const { return __at + __count; }
  __host__ __device__ __T *operator-(__PTRDIFF_TYPE__ __count) const { return __at - __count; }
};
struct __goffload_bytes {
  __PTRDIFF_TYPE__ __count;
  __host__ __device__ __goffload_bytes operator=(__PTRDIFF_TYPE__ __value) { return __count = __value, *this; }
  template <class __T> friend __host__ __device__ __goffload_start<__T> operator+(__T *__at, __goffload_bytes) {
    __goffload_start<__T> __start = {static_cast<typename __goffload_step<__T>::__pointer>(__at)};
    return __start;
  }
  friend __host__ __device__ __goffload_bytes operator+(__PTRDIFF_TYPE__ __value, __goffload_bytes __by) { return __by = __value; }
  template <class __T> friend __host__ __device__ __T *operator+(__goffload_bytes __by, __T *__at) { return __at += __by; }
  template <class __T> friend __host__ __device__ __T *&operator+=(__T *&__at, __goffload_bytes __by) { return __at = __at + __by + __by.__count; }
  template <class __T> friend __host__ __device__ __T *&operator-=(__T *&__at, __goffload_bytes __by) { return __at = __at + __by - __by.__count; }
};

#if __cplusplus >= 201103L
/* printf for arguments that clang cannot pass. Each is aligned to its size, after the usual promotions. */
extern "C" __device__ int vprintf(const char *, const char *);
template <class __T> __device__ __T __goffload_promoted(__T __value, long) { return __value; }
template <class __T, class = char[__is_integral(__T) || __is_enum(__T) ? 1 : -1]>
__device__ auto __goffload_promoted(__T __value, int) -> decltype(+__value) { return +__value; }
static __device__ inline double __goffload_promoted(float __value, int) { return __value; }
template <class __T> __device__ int __goffload_pack(char *__buffer, size_t &__size, __T __value) {
  static_assert(sizeof(__T) <= 16, "printf cannot print this structure");
  __size = (__size + __alignof__(__T) - 1) / __alignof__(__T) * __alignof__(__T);
  __builtin_memcpy(__buffer + __size, (const void *)__builtin_addressof(__value), sizeof(__T));
  return __size += sizeof(__T);
}
template <class... __T> __host__ __device__ int __goffload_printf(const char *__format, __T... __values) {
  __attribute__((__aligned__(16))) char __buffer[sizeof...(__T) * 32];
  size_t __size = 0;
  int __order[] = {__goffload_pack(__buffer, __size, __goffload_promoted(__values, 0))...};
  return (void)__order, vprintf(__format, __buffer);
}
#endif

/* Clang 19 gives one address to two calls that ask for the same size, and writes the usual alignment as zero. */
#if defined(__CUDA_ARCH__) && __clang_major__ == 19
#define __builtin_alloca(...) __builtin_alloca_with_align(({ volatile size_t __bytes = (__VA_ARGS__); (size_t)__bytes; }), 128)
#endif
