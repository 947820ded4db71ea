// The runtime from static constructors and destructors, and from atexit.
//
// RUN: %builtin -O0 %s -o %t && %t
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t %}
#include "check.h"

namespace {

__global__ void store(int *at, int value) { *at = value; }

int roundTrip(int value) {
  Array<int> out(1);
  store<<<1, 1>>>(out, value);
  FINISH();
  return out[0];
}

int earliestResult;
__attribute__((constructor(101))) void earliest() { earliestResult = roundTrip(40); }

struct Global {
  int result = roundTrip(41);
  ~Global() {
    if (roundTrip(43) != 43) std::_Exit(1);
  }
} global;

TEST(static_constructors) {
  CHECK(earliestResult == 40 && global.result == 41);
  std::atexit([] {
    if (roundTrip(42) != 42) std::_Exit(1);
  });
}

} // namespace
