/* Barriers, fences, votes and shuffles. __syncthreads is a builtin of clang. */
#pragma once

#define __GOFFLOAD_ASM(...) __asm__ __volatile__(__VA_ARGS__ : "memory")

/* The builtins for these differ between versions of clang; the PTX does not. */
__GOFFLOAD_DEVICE int __syncthreads_count(int __vote) {
  int __count;
  __GOFFLOAD_ASM("{ .reg .pred vote; setp.ne.s32 vote, %1, 0; bar.red.popc.u32 %0, 0, vote; }" : "=r"(__count) : "r"(__vote));
  return __count;
}
__GOFFLOAD_DEVICE int __syncthreads_or(int __vote) { return __syncthreads_count(__vote) != 0; }
__GOFFLOAD_DEVICE int __syncthreads_and(int __vote) { return __syncthreads_count(!__vote) == 0; }
__GOFFLOAD_DEVICE void __syncwarp(unsigned __mask = ~0u) { __nvvm_bar_warp_sync(__mask); }
__GOFFLOAD_DEVICE void __nanosleep(unsigned __time) { __GOFFLOAD_ASM("nanosleep.u32 %0;" : : "r"(__time)); }
#undef __GOFFLOAD_ASM

__GOFFLOAD_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__GOFFLOAD_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__GOFFLOAD_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
__GOFFLOAD_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }

__GOFFLOAD_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__GOFFLOAD_DEVICE int __all_sync(unsigned __mask, int __vote) { return __nvvm_vote_all_sync(__mask, __vote); }
__GOFFLOAD_DEVICE int __any_sync(unsigned __mask, int __vote) { return __nvvm_vote_any_sync(__mask, __vote); }
__GOFFLOAD_DEVICE int __uni_sync(unsigned __mask, int __vote) { return __nvvm_vote_uni_sync(__mask, __vote); }
__GOFFLOAD_DEVICE unsigned __ballot_sync(unsigned __mask, int __vote) { return __nvvm_vote_ballot_sync(__mask, __vote); }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define __GOFFLOAD_REDUCE(T, name, operation) \
  __GOFFLOAD_DEVICE T __reduce_##name##_sync(unsigned __mask, T __value) { return __nvvm_redux_sync_##operation(__value, __mask); }
__GOFFLOAD_REDUCE(int, add, add) __GOFFLOAD_REDUCE(int, min, min) __GOFFLOAD_REDUCE(int, max, max)
__GOFFLOAD_REDUCE(unsigned, add, add) __GOFFLOAD_REDUCE(unsigned, min, umin) __GOFFLOAD_REDUCE(unsigned, max, umax)
__GOFFLOAD_REDUCE(unsigned, and, and) __GOFFLOAD_REDUCE(unsigned, or, or) __GOFFLOAD_REDUCE(unsigned, xor, xor)
#undef __GOFFLOAD_REDUCE
#endif

/* A value moves 32 bits at a time. The last operand of shfl holds the lanes that
 * lie outside a segment of `width`, and below them the lane to stop at. */
#define __GOFFLOAD_SHUFFLE(T, name, mode, Lane, stop)                                               \
  __GOFFLOAD_DEVICE T name(unsigned __mask, T __value, Lane __lane, int __width = 32) {             \
    int __words[sizeof(T) / 4];                                                                     \
    __builtin_memcpy(__words, &__value, sizeof(T));                                                 \
    for (int &__word : __words)                                                                     \
      __word = __nvvm_shfl_sync_##mode##_i32(__mask, __word, (int)__lane, (32 - __width) << 8 | stop); \
    __builtin_memcpy(&__value, __words, sizeof(T));                                                 \
    return __value;                                                                                 \
  }
#define __GOFFLOAD_WARP_FUNCTIONS(T, Bits, bits)                                                    \
  __GOFFLOAD_SHUFFLE(T, __shfl_sync, idx, int, 31)                                                  \
  __GOFFLOAD_SHUFFLE(T, __shfl_up_sync, up, unsigned, 0)                                            \
  __GOFFLOAD_SHUFFLE(T, __shfl_down_sync, down, unsigned, 31)                                       \
  __GOFFLOAD_SHUFFLE(T, __shfl_xor_sync, bfly, int, 31)                                             \
  __GOFFLOAD_DEVICE unsigned __match_any_sync(unsigned __mask, T __value) {                         \
    return __nvvm_match_any_sync_##bits(__mask, __builtin_bit_cast(Bits, __value));                 \
  }                                                                                                 \
  __GOFFLOAD_DEVICE unsigned __match_all_sync(unsigned __mask, T __value, int *__same) {            \
    return __nvvm_match_all_sync_##bits##p(__mask, __builtin_bit_cast(Bits, __value), __same);      \
  }
__GOFFLOAD_WARP_FUNCTIONS(int, unsigned, i32)
__GOFFLOAD_WARP_FUNCTIONS(unsigned, unsigned, i32)
__GOFFLOAD_WARP_FUNCTIONS(float, unsigned, i32)
__GOFFLOAD_WARP_FUNCTIONS(long, long, i64)
__GOFFLOAD_WARP_FUNCTIONS(unsigned long, long, i64)
__GOFFLOAD_WARP_FUNCTIONS(long long, long, i64)
__GOFFLOAD_WARP_FUNCTIONS(unsigned long long, long, i64)
__GOFFLOAD_WARP_FUNCTIONS(double, long, i64)
#undef __GOFFLOAD_WARP_FUNCTIONS
#undef __GOFFLOAD_SHUFFLE
