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

#include_next <__clang_cuda_runtime_wrapper.h>
