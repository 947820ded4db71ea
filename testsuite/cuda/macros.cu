// RUN: %builtin -c %s -o %t.o
// RUN: %if cuda %{ %toolkit -c %s -o %t.o %}
// RUN: %builtin -c %s -o %t.o -DUSERS -Xarch_host -D__PTX__ -Xarch_device -U__NO_MATH_INLINES

#if !defined(__CUDACC__)
#error "not compiled as CUDA"
#elif defined(USERS)
#if defined(__CUDA_ARCH__) ? defined(__NO_MATH_INLINES) : !defined(__PTX__)
#error "the user's options lost"
#endif
#elif defined(__CUDA_ARCH__)
#if !defined(__PTX__) || !defined(__NVPTX__) || !defined(__NO_MATH_INLINES)
#error "the device lacks a macro"
#endif
#elif defined(__PTX__) || defined(__NVPTX__) || defined(__NO_MATH_INLINES)
#error "the host has a device's macro"
#endif
