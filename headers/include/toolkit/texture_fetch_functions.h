/* CUDA 13 dropped this header, and clang 19 still includes it. */
#if __has_include_next(<texture_fetch_functions.h>)
#include_next <texture_fetch_functions.h>
#endif
