// threadIdx and the like are values. This source gets nvcc's own types; one that only includes the header does not.
//
// RUN: %builtin -O2 %s -o %t && %t
// RUN: echo '#include "%S/Inputs/indices.h"' > %t.cu
// RUN: %builtin -O2 -rdc=true %t.cu -o %t && %t
// RUN: %builtin -O0 -g %t.cu -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %t.cu -o %t && %t %}
#include "Inputs/indices.h"

extern const uint3 threadIdx;
extern "C" const dim3 gridDim;
static_assert(std::is_same<decltype(blockIdx), const uint3>::value && std::is_same<decltype(blockDim), const dim3>::value, "");

__global__ void choose(unsigned *out, bool first) {
  const uint3 &chosen = first ? threadIdx : blockIdx;
  atomicMax(out, (&chosen.x)[first]);
}

TEST(chosen_at_run_time) {
  Array<unsigned> out(2);
  choose<<<3, dim3(2, 5)>>>(out, true);
  choose<<<3, dim3(2, 5)>>>(out + 1, false);
  FINISH();
  CHECK(out[0] == 4 && out[1] == 2);
}
