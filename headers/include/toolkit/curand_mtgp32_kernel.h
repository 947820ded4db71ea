/* Clang includes this header of cuRAND's, which conda and pip package apart from the toolkit. */
#if __has_include_next(<curand_mtgp32_kernel.h>)
#include_next <curand_mtgp32_kernel.h>
#endif
