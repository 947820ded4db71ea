/* Conda and pip package this header apart from the toolkit. */
#if __has_include_next(<cuda_profiler_api.h>)
#include_next <cuda_profiler_api.h>
#else
#include <driver_types.h>
extern "C" cudaError_t cudaProfilerStart(void);
extern "C" cudaError_t cudaProfilerStop(void);
#endif
