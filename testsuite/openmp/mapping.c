// The data environment of the CPU device, which has memory of its own.
//
// REQUIRES: openmp
// RUN: %openmp -O0 %s -lm -o %t && %t
// RUN: %openmp -O2 -g %s -lm -o %t && %t
// RUN: %if clang-19 %{ %openmp -O2 -DVENDOR --goffload-runtime=vendor %s -lm -o %t && %t %}
#include <assert.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdlib.h>

static void directions(void) {
  int to = 1, from = 2, both = 3, neither = 4, scalar = 5, array[2] = {6, 7}, private[2] = {8, 9};
#pragma omp target map(to : to) map(from : from) map(tofrom : both) map(alloc : neither) firstprivate(private)
  {
    from = to + scalar + private[1], both *= 10, array[1] += array[0];
    to = neither = scalar = private[1] = -1;
  }
  assert(to == 1 && from == 15 && both == 30 && neither == 4 && scalar == 5 && array[1] == 13 && private[1] == 9);
}

static void reference_counts(void) {
  int a[8] = {0}, device = omp_get_default_device();
#pragma omp target enter data map(to : a[2 : 4])
  a[2] = 100; // the device does not see this
#pragma omp target map(tofrom : a[2 : 2])
  a[2]++, a[3]++;
  assert(a[2] == 100 && a[3] == 0);
#pragma omp target update from(a[3 : 1])
  assert(a[2] == 100 && a[3] == 1);
  a[4] = 7;
#pragma omp target map(always, tofrom : a[4 : 1])
  a[4] *= 2;
  assert(a[4] == 14);
#pragma omp target enter data map(alloc : a[2 : 4])
#pragma omp target exit data map(from : a[2 : 4])
  assert(a[2] == 100 && omp_target_is_present(a + 5, device) && !omp_target_is_present(a + 6, device));
#pragma omp target exit data map(from : a[2 : 4])
  assert(a[2] == 1 && !omp_target_is_present(a + 2, device));

#pragma omp target enter data map(to : a)
#pragma omp target enter data map(to : a)
#pragma omp target exit data map(delete : a)
  assert(!omp_target_is_present(a, device));
}

struct list {
  char tag;
  _Alignas(64) int count;
  double *values;
};

static void attached_pointers(void) {
  double values[4] = {1, 2, 3, 4};
  struct list l = {'x', 2, values};
  uintptr_t count_at = 1;
#pragma omp target data map(tofrom : l.count, l.values, l.values[1 : 3])
  {
#pragma omp target map(from : count_at)
    l.values[l.count++] *= 10, count_at = (uintptr_t)&l.count;
#pragma omp target update from(l.count, l.values)
    assert(l.count == 3 && l.values == values && values[2] == 3);
#pragma omp target update to(l.values)
#pragma omp target
    l.values[3] = 0;
    assert(values[3] == 4);
  }
  assert(l.values == values && values[2] == 30 && values[3] == 0);
#ifndef VENDOR
  assert(count_at % 64 == 0);
#endif
}

#pragma omp declare mapper(deep : struct list l) map(l, l.values[0 : l.count])

static void mappers(void) {
  double first[2] = {1, 2}, second[1] = {3};
  struct list lists[2] = {{'a', 2, first}, {'b', 1, second}};
#pragma omp target map(mapper(deep), tofrom : lists[0 : 2])
  {
    assert(lists[0].values[1] == 2);
    lists[1].values[0] += lists[0].values[1], lists[1].tag = 'c';
  }
  assert(second[0] == 5 && lists[1].tag == 'c' && lists[1].values == second);
}

#pragma omp declare target
int global = 5;
static double root(double x) { return sqrt(x); }
#pragma omp end declare target

static void declared(void) {
  global = 6;
  int seen;
#pragma omp target map(from : seen)
  seen = global, global = (int)root(global + 76);
  assert(seen == 5 && global == 6);
#pragma omp target update from(global)
  assert(global == 9);
}

static void device_pointers(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device(), values[2] = {1, 2}, *p = values;
  int *raw = omp_target_alloc(sizeof values, device);
#pragma omp target data map(to : values) use_device_ptr(p)
  {
    assert(p != values && p == omp_get_mapped_ptr(values, device));
#pragma omp target is_device_ptr(p, raw)
    raw[0] = p[1], raw[1] = p[0];
  }
  assert(omp_target_memcpy(values, raw, sizeof(int), sizeof(int), sizeof(int), host, device) == 0 && values[1] == 1);
  omp_target_free(raw, device);
}

static void where_it_runs(void) {
  int initial = -1, (*volatile ask)(void) = 0;
#pragma omp target map(from : initial) map(ask)
  ask = omp_is_initial_device, initial = ask() + omp_get_device_num();
#ifndef VENDOR
  assert(initial == 0 && omp_get_num_devices() == 1 && omp_get_initial_device() == 1 && omp_get_device_num() == 1);
#endif
#pragma omp target map(from : initial) device(omp_get_initial_device())
  initial = omp_is_initial_device();
  assert(initial == 1);
}

static void parallelism(void) {
  long sums[8] = {0};
#pragma omp parallel for num_threads(4)
  for (int n = 0; n < 8; n++) {
    long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum)
    for (int i = 0; i < 1000; i++) sum += i * n;
    sums[n] = sum;
  }
  assert(sums[7] == 7 * 499500);

  int x = 1;
#pragma omp target enter data map(to : x) nowait depend(out : x)
#pragma omp target map(x) nowait depend(inout : x)
  x += 2;
#pragma omp target exit data map(from : x) nowait depend(inout : x)
#pragma omp taskwait
  assert(x == 3);
}

// More than fit in registers, or in the small form of the runtime's call.
static void many_arguments(void) {
  int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12, m = 13, n = 14, o = 15, sum;
  double p = 0.5, q = 1.5;
#pragma omp target map(from : sum)
  sum = a + b + c + d + e + f + g + h + i + j + k + l + m + n + 100 * o + (int)(p + q);
  assert(sum == 105 + 1500 + 2);
}

int main(void) {
  directions(), reference_counts(), attached_pointers(), mappers(), declared();
  device_pointers(), where_it_runs(), parallelism(), many_arguments();
}
