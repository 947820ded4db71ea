/* Votes, shuffles, matches and reductions, and the barriers of part of a block. */
#pragma once

__GOFFLOAD_DEVICE void __syncwarp(unsigned __mask = ~0u) { __nvvm_bar_warp_sync(__mask); }
__GOFFLOAD_DEVICE void __barrier_sync(unsigned __barrier) { __nvvm_barrier_sync(__barrier); }
__GOFFLOAD_DEVICE void __barrier_sync_count(unsigned __barrier, unsigned __threads) {
  __nvvm_barrier_sync_cnt(__barrier, __threads);
}
__GOFFLOAD_DEVICE void __nanosleep(unsigned __time) { __asm__ __volatile__("nanosleep.u32 %0;" : : "r"(__time) : "memory"); }

__GOFFLOAD_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__GOFFLOAD_DEVICE int __all_sync(unsigned __mask, int __vote) { return __nvvm_vote_all_sync(__mask, __vote); }
__GOFFLOAD_DEVICE int __any_sync(unsigned __mask, int __vote) { return __nvvm_vote_any_sync(__mask, __vote); }
__GOFFLOAD_DEVICE int __uni_sync(unsigned __mask, int __vote) { return __nvvm_vote_uni_sync(__mask, __vote); }
__GOFFLOAD_DEVICE unsigned __ballot_sync(unsigned __mask, int __vote) { return __nvvm_vote_ballot_sync(__mask, __vote); }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define __GOFFLOAD_REDUCE(name, T, builtin) \
  __GOFFLOAD_DEVICE T name(unsigned __mask, T __value) { return __nvvm_redux_sync_##builtin(__value, __mask); }
__GOFFLOAD_REDUCE(__reduce_add_sync, int, add)
__GOFFLOAD_REDUCE(__reduce_min_sync, int, min)
__GOFFLOAD_REDUCE(__reduce_max_sync, int, max)
__GOFFLOAD_REDUCE(__reduce_add_sync, unsigned, add)
__GOFFLOAD_REDUCE(__reduce_min_sync, unsigned, umin)
__GOFFLOAD_REDUCE(__reduce_max_sync, unsigned, umax)
__GOFFLOAD_REDUCE(__reduce_and_sync, unsigned, and)
__GOFFLOAD_REDUCE(__reduce_or_sync, unsigned, or)
__GOFFLOAD_REDUCE(__reduce_xor_sync, unsigned, xor)
#undef __GOFFLOAD_REDUCE
#endif

/* A value moves 32 bits at a time. The last operand of shfl holds the lanes that lie
 * outside a segment of `width`, and below them the lane to stop at. */
#define __GOFFLOAD_ONE_WORD(T, mode, stop, ...) \
  return (T)mode##_i32(__VA_ARGS__(int) __value, (int)__lane, (32 - __width) << 8 | stop);
#define __GOFFLOAD_ONE_FLOAT(T, mode, stop, ...) return mode##_f32(__VA_ARGS__ __value, (int)__lane, (32 - __width) << 8 | stop);
#define __GOFFLOAD_TWO_WORDS(T, mode, stop, ...)                                                                 \
  unsigned long long __bits = __builtin_bit_cast(unsigned long long, __value);                                   \
  unsigned __low = mode##_i32(__VA_ARGS__(int) __bits, (int)__lane, (32 - __width) << 8 | stop);                 \
  unsigned __high = mode##_i32(__VA_ARGS__(int)(__bits >> 32), (int)__lane, (32 - __width) << 8 | stop);         \
  return __builtin_bit_cast(T, (unsigned long long)__high << 32 | __low);

/* Programs define the forms without a mask for sm_70 and later, so those give way. */
#define __GOFFLOAD_SHUFFLE(T, move, name, mode, Lane, stop)                                                      \
  __GOFFLOAD_DEVICE T name##_sync(unsigned __mask, T __value, Lane __lane, int __width = 32) {                   \
    move(T, __nvvm_shfl_sync_##mode, stop, __mask, )                                                             \
  }                                                                                                              \
  __GOFFLOAD_GIVES_WAY __GOFFLOAD_DEVICE T name(T __value, Lane __lane, int __width = 32) {                      \
    move(T, __nvvm_shfl_##mode, stop, )                                                                          \
  }
#define __GOFFLOAD_WARP_FUNCTIONS(T, move, Bits, bits)                                                           \
  __GOFFLOAD_SHUFFLE(T, move, __shfl, idx, int, 31)                                                              \
  __GOFFLOAD_SHUFFLE(T, move, __shfl_up, up, unsigned, 0)                                                        \
  __GOFFLOAD_SHUFFLE(T, move, __shfl_down, down, unsigned, 31)                                                   \
  __GOFFLOAD_SHUFFLE(T, move, __shfl_xor, bfly, int, 31)                                                         \
  __GOFFLOAD_DEVICE unsigned __match_any_sync(unsigned __mask, T __value) {                                      \
    return __nvvm_match_any_sync_i##bits(__mask, __builtin_bit_cast(Bits, __value));                             \
  }                                                                                                              \
  __GOFFLOAD_DEVICE unsigned __match_all_sync(unsigned __mask, T __value, int *__same) {                         \
    return __nvvm_match_all_sync_i##bits##p(__mask, __builtin_bit_cast(Bits, __value), __same);                  \
  }
__GOFFLOAD_WARP_FUNCTIONS(int, __GOFFLOAD_ONE_WORD, unsigned, 32)
__GOFFLOAD_WARP_FUNCTIONS(unsigned, __GOFFLOAD_ONE_WORD, unsigned, 32)
__GOFFLOAD_WARP_FUNCTIONS(float, __GOFFLOAD_ONE_FLOAT, unsigned, 32)
__GOFFLOAD_WARP_FUNCTIONS(long, __GOFFLOAD_TWO_WORDS, long, 64)
__GOFFLOAD_WARP_FUNCTIONS(unsigned long, __GOFFLOAD_TWO_WORDS, long, 64)
__GOFFLOAD_WARP_FUNCTIONS(long long, __GOFFLOAD_TWO_WORDS, long, 64)
__GOFFLOAD_WARP_FUNCTIONS(unsigned long long, __GOFFLOAD_TWO_WORDS, long, 64)
__GOFFLOAD_WARP_FUNCTIONS(double, __GOFFLOAD_TWO_WORDS, long, 64)
#undef __GOFFLOAD_WARP_FUNCTIONS
#undef __GOFFLOAD_SHUFFLE
#undef __GOFFLOAD_TWO_WORDS
#undef __GOFFLOAD_ONE_FLOAT
#undef __GOFFLOAD_ONE_WORD
