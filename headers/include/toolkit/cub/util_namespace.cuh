/* CUB opens its namespace with the macros in this header. */
#pragma once
#include_next <cub/util_namespace.cuh>

/* Unless it is told which architectures are being built, CUB instantiates its kernels for all that
 * it was ever tuned for, and a compile takes twice as long. __CUDA_ARCH_LIST__ would tell it, but is
 * also in the names of Thrust's and CUB's types, which have to stay those that this clang gives them.
 * So CUB is told as NVIDIA's HPC compiler tells it, and only its functions are named after the list.
 * That keeps a link from pairing one object's choice of a tuning with the kernel of another.
 * See testsuite/libraries/architectures.test. */
#if defined(__GOFFLOAD_SM_LIST) && defined(CUB_DETAIL_MAGIC_NS_BEGIN) && !defined(__CUDA_ARCH_LIST__) && !defined(NV_TARGET_SM_INTEGER_LIST)
#define NV_TARGET_SM_INTEGER_LIST __GOFFLOAD_SM_LIST

#define __GOFFLOAD_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define __GOFFLOAD_TAG_FUNCTIONS(tag)                                                            \
  __GOFFLOAD_PRAGMA(clang diagnostic push)                                                       \
  __GOFFLOAD_PRAGMA(clang diagnostic ignored "-Wpragma-clang-attribute") /* there may be none */ \
  __GOFFLOAD_PRAGMA(clang attribute goffload.push(__attribute__((abi_tag(tag))), apply_to = function)) \
  __GOFFLOAD_PRAGMA(clang diagnostic pop)

#undef CUB_NAMESPACE_BEGIN
#undef CUB_NAMESPACE_END
#define CUB_NAMESPACE_BEGIN __GOFFLOAD_TAG_FUNCTIONS(__GOFFLOAD_SM_TAG) CUB_NS_PREFIX namespace cub { CUB_DETAIL_MAGIC_NS_BEGIN
#define CUB_NAMESPACE_END CUB_DETAIL_MAGIC_NS_END } CUB_NS_POSTFIX __GOFFLOAD_PRAGMA(clang attribute goffload.pop)
#endif
