#ifdef __CUDA_ARCH__
#include "gpu_only.h"
__device__ int gain() { return GAIN; }
#endif
