/* Launches from device code, for a clang that has none. Package dialect turns kernel<<<shape>>>(arguments)
 * into __goffload_launcher_of(lambda)(shape)(arguments), where the lambda gives the kernel to a picker. */
#pragma once

#if defined(__CLANG_RDC__) && __cplusplus >= 201703L
/* Device code can name a kernel only in a constant expression. */
template <auto __kernel> __device__ void *const __goffload_kernel_address = (void *)__kernel;
template <auto __kernel> struct __goffload_kernel {};

/* A template or an overload is chosen by the types of the arguments, or else by their number. */
template <class... __A> struct __goffload_picker {
  static constexpr auto __pick(void (*__kernel)(__A...), int) { return __kernel; }
#define __GOFFLOAD_TYPES_1(F) F __P1
#define __GOFFLOAD_TYPES_2(F) __GOFFLOAD_TYPES_1(F), F __P2
#define __GOFFLOAD_TYPES_3(F) __GOFFLOAD_TYPES_2(F), F __P3
#define __GOFFLOAD_TYPES_4(F) __GOFFLOAD_TYPES_3(F), F __P4
#define __GOFFLOAD_TYPES_5(F) __GOFFLOAD_TYPES_4(F), F __P5
#define __GOFFLOAD_TYPES_6(F) __GOFFLOAD_TYPES_5(F), F __P6
#define __GOFFLOAD_TYPES_7(F) __GOFFLOAD_TYPES_6(F), F __P7
#define __GOFFLOAD_TYPES_8(F) __GOFFLOAD_TYPES_7(F), F __P8
#define __GOFFLOAD_TYPES_9(F) __GOFFLOAD_TYPES_8(F), F __P9
#define __GOFFLOAD_TYPES_10(F) __GOFFLOAD_TYPES_9(F), F __P10
#define __GOFFLOAD_PICK(n)                                                                                     \
  template <__GOFFLOAD_TYPES_##n(class), size_t __n = sizeof...(__A), char (*)[__n == n ? 1 : -1] = nullptr> \
  static constexpr auto __pick(void (*__kernel)(__GOFFLOAD_TYPES_##n()), long) { return __kernel; }
  __GOFFLOAD_PICK(1) __GOFFLOAD_PICK(2) __GOFFLOAD_PICK(3) __GOFFLOAD_PICK(4) __GOFFLOAD_PICK(5)
  __GOFFLOAD_PICK(6) __GOFFLOAD_PICK(7) __GOFFLOAD_PICK(8) __GOFFLOAD_PICK(9) __GOFFLOAD_PICK(10)
  template <class... __P> static constexpr auto __pick(void (*__kernel)(__P...), ...) { return __kernel; }
};

template <class __Name> struct __goffload_launch {
  __Name __name;
  dim3 __grid, __block;
  size_t __shared;
  cudaStream_t __stream;

  template <class __P> static __device__ void __pack(char *__buffer, size_t &__size, const __P &__value) {
    __size = (__size + alignof(__P) - 1) / alignof(__P) * alignof(__P);
    if (__buffer) __builtin_memcpy(__buffer + __size, (const void *)__builtin_addressof(__value), sizeof(__P));
    __size += sizeof(__P);
  }

  template <class... __P> __device__ void __start(void *__address, __P... __values) const {
    size_t __size = 0;
    (__pack(nullptr, __size, __values), ...);
    char *__buffer = (char *)cudaGetParameterBuffer(64, __size);
    __size = 0, (__pack(__buffer, __size, __values), ...);
    cudaLaunchDevice(__address, __buffer, __grid, __block, (unsigned)__shared, __stream);
  }

  template <auto __kernel, class... __P, class... __A>
  __device__ void __convert(__goffload_kernel<__kernel>, void (*)(__P...), __A &...__arguments) const {
    __start<__P...>(__goffload_kernel_address<__kernel>, __arguments...);
  }

  template <auto __kernel, class... __A> __device__ void __choose(__goffload_kernel<__kernel> __chosen, __A &...__arguments) const {
    __convert(__chosen, decltype(__kernel)(), __arguments...);
  }

  template <class... __A> __device__ void operator()(__A... __arguments) const { __choose(decltype(__name(__goffload_picker<__A...>()))(), __arguments...); }
};

template <class __Name> struct __goffload_launcher {
  __Name __name;
  __device__ __goffload_launch<__Name> operator()(dim3 __grid, dim3 __block, size_t __shared = 0, cudaStream_t __stream = 0) const {
    return {__name, __grid, __block, __shared, __stream};
  }
};

template <class __Name> __device__ __goffload_launcher<__Name> __goffload_launcher_of(__Name __name) { return {__name}; }
#else
#define __goffload_launcher_of(...) __a_launch_from_device_code_needs_rdc_true_and_cxx17
#endif
