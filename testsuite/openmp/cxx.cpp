// REQUIRES: openmp
// RUN: goffload++ -O1 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %s -o %t && %t
#include <cassert>
#include <vector>

struct Counter {
  int value = 1;
  Counter() { bump(); }
  ~Counter() {
    bump();
    assert(value == 3);
  }
  void bump() {
#pragma omp target map(tofrom : value)
    value++;
  }
} beforeMain;

template <class F> void each(int count, F f) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i++) f(i);
}

int main() {
  assert(beforeMain.value == 2);
  std::vector<int> values(100, 1);
  int *p = values.data();
#pragma omp target data map(tofrom : p[0 : 100])
  {
    each(100, [=](int i) { p[i] += i; });
    assert(values[99] == 1);
  }
  assert(values[99] == 100);
}
