// What a region may call gives the host's results on the CPU device and as PTX, and links for both kinds of GPU.
//
// REQUIRES: openmp, cuda, rocm
// RUN: %openmp --driver-mode=g++ -std=c++17 -O2 %s -o %t && %t | FileCheck %s --match-full-lines
// RUN: %if clang-19 %{ %builtin -fopenmp --offload-arch=sm_80 --driver-mode=g++ -std=c++17 -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %t | FileCheck %s --match-full-lines %}
// RUN: %if clang-19 %{ not --crash %t fail 2>&1 | grep 'count == 1' %}
// RUN: %if clang-19 %{ %nvptx --offload-arch=gfx90a --driver-mode=g++ -std=c++17 -fno-builtin %s -o %t %}
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <omp.h>

#pragma omp begin declare target
static long digest(const char *a, const char *b) {
  unsigned long sum = 0;
  auto add = [&](long value) { sum = sum * 31 + value; };
  auto sign = [&](int order) { add((order > 0) - (order < 0)); };
  auto place = [&](const void *found) { add(found ? (const char *)found - a : -1); };
  add(strlen(a)), add(strnlen(a, 3)), add(strspn(a, b)), add(strcspn(a, b));
  sign(strcmp(a, b)), sign(strncmp(a, b, 3)), sign(strcasecmp(a, b)), sign(strncasecmp(a, b, 4)), sign(memcmp(a, b, 2));
  place(strchr(a, *b)), place(strrchr(a, *b)), place(strstr(a, b)), place(strpbrk(a, b)), place(memchr(a, *b, 4));
  char text[64] = {}, *rest, *copy = strdup(a);
  add(stpcpy(text, copy) - text), free(copy);
  strncat(strcat(text, b), a, 2), strncpy(text + 40, b, 9), memmove(text + 1, text, 5);
  for (char *word = strtok_r(text, b, &rest); word; word = strtok_r(nullptr, b, &rest)) add(word - text);
  for (char c : text) add(c);
  return sum;
}

struct Shape {
  virtual ~Shape() {}
  virtual int sides() = 0;
};
struct alignas(128) Square : Shape {
  int sides() override { return 4; }
};
#pragma omp end declare target

int main(int count, char **) {
  char words[][12] = {"", "offload", "offset", "OFFLOAD", "f", "load", "a\xe9 b,c", ", "};
  long there[64];
#pragma omp target teams distribute parallel for map(to : words) map(from : there)
  for (int i = 0; i < 64; i++) there[i] = digest(words[i / 8], words[i % 8]);
  for (int i = 0; i < 64; i++)
    if (there[i] != digest(words[i / 8], words[i % 8])) return printf("\"%s\" and \"%s\"\n", words[i / 8], words[i % 8]), 1;

  FILE *out = stdout;
#pragma omp target
  {
    assert(count == 1);
    // CHECK: 42 2.50 text 1099511627776
    fprintf(out, "%d %.2f %s %ld\n", 42 * count, 2.5, "text", 1L << 40);
    // CHECK-NEXT: >line
    putchar('>'), puts("line");

    omp_alloctrait_t traits[] = {{omp_atk_alignment, 256}, {omp_atk_pool_size, 2000}, {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);
    int *first = (int *)omp_calloc(250, sizeof(int), pool);
    // CHECK-NEXT: aligned 1, zero 0, beyond the pool 0
    printf("aligned %d, zero %d, beyond the pool %d\n", (uintptr_t)first % 256 == 0, first[249], omp_alloc(1500, pool) != nullptr);
    first[7] = 9;
    first = (int *)omp_realloc(first, 8000, omp_default_mem_alloc, pool);
    void *second = omp_alloc(1500, pool);
    // CHECK-NEXT: kept 9, room again 1
    printf("kept %d, room again %d\n", first[7], second != nullptr);
    omp_free(first), omp_free(second), omp_destroy_allocator(pool);

    Shape *shape = new Square;
    int *numbers = new int[3]{1, 2, 3};
    // CHECK-NEXT: 4 sides, aligned 1, 3
    printf("%d sides, aligned %d, %d\n", shape->sides(), (uintptr_t)shape % 128 == 0, numbers[2]);
    delete shape, delete[] numbers;
  }

  int tasks = 0, ordered = 0, guarded = 0;
#pragma omp target map(tasks)
#pragma omp taskgroup task_reduction(+ : tasks)
  for (int i = 1; i <= 10; i++) {
#pragma omp task in_reduction(+ : tasks)
    tasks += i;
  }
#pragma omp target parallel for map(ordered, guarded)
  for (int i = 0; i < 64; i++) {
    int seen;
#pragma omp atomic seq_cst
    ordered++;
#pragma omp atomic read acquire
    seen = ordered;
#pragma omp critical
    guarded += seen > 0;
  }
  // CHECK-NEXT: 55 64 64
  printf("%d %d %d\n", tasks, ordered, guarded);
}
