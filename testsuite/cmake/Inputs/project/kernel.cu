__device__ int gain();
__global__ void amplifyKernel(int *value) { *value *= gain(); }
void amplify(int *value) { amplifyKernel<<<1, 1>>>(value); }
