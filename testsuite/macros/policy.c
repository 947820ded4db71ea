// What each pass sees. Every pass checks itself, and is told which it is.
//
// REQUIRES: cuda, openmp, rocm, libclc
// DEFINE: %{sides} = -c %s -o %t.o -march=x86-64-v3 -Xarch_host -DHOST -Xarch_device -DDEVICE
//
// RUN: %builtin -x cuda %{sides} -DNVIDIA -DSETS
// RUN: %toolkit -x cuda %{sides} -DNVIDIA -DSETS
// RUN: %toolkit -x cuda %{sides} -DNVIDIA --goffload-host-macros=portable
// RUN: %openmp %{sides} -DSETS --goffload-host-macros=portable
// RUN: %nvptx %{sides} -DNVIDIA
// RUN: %nvptx -x c++ %{sides} -DNVIDIA -DSETS --goffload-host-macros=all
// RUN: %amd %{sides}
// RUN: %amd %{sides} -DSETS --goffload-host-macros=all
//
// The user has the last word, for all passes or for some.
// RUN: %builtin -x cuda %{sides} -DUSERS -Xarch_host -D__PTX__ -Xarch_device -U__NO_MATH_INLINES -D__SSE2__ --goffload-host-macros=portable
// RUN: %nvptx %{sides} -DUSERS -Xarch_host -D__PTX__ -Xopenmp-target -U__NO_MATH_INLINES -Xopenmp-target=nvptx64 -D__SSE2__
//
// Nothing changes where nothing is offloaded.
// RUN: goffload -fopenmp -E -dM %s -DHOST -DUSERS -D__PTX__ > %t.ours && clang -fopenmp -E -dM %s -DHOST -DUSERS -D__PTX__ | cmp - %t.ours
//
// RUN: %toolkit -x cl -c %s -o %t.o --offload-arch=sm_80,gfx90a -Xarch_sm_80 -DNVIDIA

#if defined(__OPENCL_C_VERSION__)
#if defined(__x86_64__) || defined(__SSE2__) || defined(NVIDIA) != (defined(__NO_MATH_INLINES) && defined(__NO_STRING_INLINES))
#error
#endif

#elif !defined(__x86_64__) || !defined(__linux__) || defined(HOST) == defined(DEVICE)
#error

#elif defined(USERS)
#if defined(HOST) ? !defined(__PTX__) : defined(__NO_MATH_INLINES) || !defined(__SSE2__)
#error
#endif

#elif defined(HOST)
#if defined(__PTX__) || defined(__NVPTX__) || defined(__AMDGCN__) || defined(__CUDA_ARCH__)
#error
#elif defined(__NO_MATH_INLINES) || defined(__NO_STRING_INLINES) || !defined(__SSE2__) || !defined(__AVX2__)
#error
#endif

#elif defined(NVIDIA) != defined(__NO_MATH_INLINES) || defined(NVIDIA) != defined(__NO_STRING_INLINES) || defined(NVIDIA) != defined(__NVPTX__)
#error
#elif defined(SETS) != defined(__SSE2__) || defined(SETS) != defined(__AVX2__) || defined(SETS) != defined(__MMX__)
#error
#endif
