__global__ void incrementKernel(int *value) { ++*value; }
void increment(int *value) { incrementKernel<<<1, 1>>>(value); }
