// Both as one program, since each carries a runtime and the GPU pack has to stay small.
#define main time_kernels
#include "kernels.cu"
#undef main
#define main time_launches
#include "launches.cu"
#undef main

int main() { return time_kernels() || time_launches(); }
