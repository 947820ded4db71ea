/* threadIdx, blockIdx, blockDim and gridDim. Nothing defines them: linker.BindIndices
 * has what still refers to one after optimization read the special registers. */
#pragma once

#pragma push_macro("put")
#undef put

#if !defined(__CUDA_ARCH__)
/* They are weak for the device's functions that the host compiles and never calls. */
#define __GOFFLOAD_INDEX(Type, name, sreg) extern "C" __attribute__((__weak__)) const Type name;
#elif defined(__GOFFLOAD_PLAIN_INDICES) || !defined(__OPTIMIZE__)
#define __GOFFLOAD_INDEX(Type, name, sreg) extern "C" { extern __constant__ const Type name; }
#else
/* The optimizer does better when it sees the registers, whose ranges it knows. So a derived
 * type hides each member behind a property, which reads memory only in a copy. */
#define __GOFFLOAD_MEMBER(Type, name, sreg, member)                                                   \
  __GOFFLOAD_ACCESSOR unsigned __get_##member() const {                                               \
    return this == &name ? sreg##member() : Type::member;                                             \
  }                                                                                                   \
  __GOFFLOAD_ACCESSOR unsigned &__get_##member() { return Type::member; }                             \
  __GOFFLOAD_ACCESSOR void __put_##member(unsigned __value) { Type::member = __value; }               \
  __declspec(property(get = __get_##member, put = __put_##member)) unsigned member;
#define __GOFFLOAD_ACCESSOR __device__ __attribute__((always_inline, __nodebug__))
#define __GOFFLOAD_INDEX(Type, name, sreg)                                                            \
  extern "C" { extern __constant__ const struct __goffload_##name name; }                             \
  struct __goffload_##name : Type {                                                                   \
    using Type::operator=;                                                                            \
    __GOFFLOAD_MEMBER(Type, name, sreg, x)                                                            \
    __GOFFLOAD_MEMBER(Type, name, sreg, y)                                                            \
    __GOFFLOAD_MEMBER(Type, name, sreg, z)                                                            \
  };
#endif

__GOFFLOAD_INDEX(uint3, threadIdx, __nvvm_read_ptx_sreg_tid_)
__GOFFLOAD_INDEX(uint3, blockIdx, __nvvm_read_ptx_sreg_ctaid_)
__GOFFLOAD_INDEX(dim3, blockDim, __nvvm_read_ptx_sreg_ntid_)
__GOFFLOAD_INDEX(dim3, gridDim, __nvvm_read_ptx_sreg_nctaid_)

#undef __GOFFLOAD_INDEX
#undef __GOFFLOAD_ACCESSOR
#undef __GOFFLOAD_MEMBER
#pragma pop_macro("put")
