// A region that can count its teams and threads gets as many as it asks for, on any number of cores.
//
// REQUIRES: openmp
// RUN: %openmp -DOTHER -c %s -o %t.o
// RUN: %openmp -O2 %s %t.o -fuse-ld=gold -Wl,--gc-sections -o %t && %t 2>&1 | count 0
// RUN: %openmp -O2 %s %t.o -o %t && %t 2>&1 | count 0
// RUN: env OMP_NUM_THREADS=1 taskset -c 0 %t 2>&1 | count 0
#include <omp.h>
#include <stdio.h>

#pragma omp declare target
int thread_number(void);
#pragma omp end declare target

#ifdef OTHER
int thread_number(void) { return omp_get_thread_num(); }
#else

#define EXPECT(got, want) ((got) == (want) || printf("line %d: got %ld, want %ld\n", __LINE__, (long)(got), (long)(want)))
enum { teams = 300, threads = 256 };

static void tree(void) {
  long total = 0;
#pragma omp target teams num_teams(teams) thread_limit(threads) reduction(+ : total)
  {
    long shared[threads];
#pragma omp parallel
    {
      int t = thread_number();
      shared[t] = omp_get_team_num() * threads + t;
      for (int half = threads / 2; half > 0; half /= 2) {
#pragma omp barrier
        if (t < half)
          shared[t] += shared[t + half];
      }
    }
    total += shared[0];
  }
  EXPECT(total, (long)teams * threads * (teams * threads - 1) / 2);
}

static void counts(int a, int b, int c, int d, int e) {
  int seen = 0, sum = 0, once = 0, nested = 0, last = 0;
#pragma omp target teams num_teams(teams) reduction(+ : seen)
  seen++;
  EXPECT(seen, teams);
#pragma omp target teams distribute thread_limit(2) reduction(+ : seen)
  for (int i = 0; i < teams; i++)
    seen -= omp_get_num_threads() + omp_get_thread_num();
  EXPECT(seen, 0);
#pragma omp target teams num_teams(1) thread_limit(1 << 20) map(seen)
#pragma omp parallel master
  seen = omp_get_num_threads();
  EXPECT(seen, 1024);
#pragma omp target teams num_teams(teams) thread_limit(100) map(sum, once, nested, last)
#pragma omp parallel num_threads(threads)
  {
#pragma omp atomic
    sum += a + 2 * b + 3 * c + 4 * d + 5 * e == 55 && omp_get_thread_limit() == 100 && omp_get_num_teams() == teams;
#pragma omp single
#pragma omp critical
    once += omp_get_num_threads();
#pragma omp parallel
    if (omp_get_num_threads() != 1 || omp_get_thread_num() != 0)
      nested = 1;
    if (omp_get_team_num() == teams - 1 && omp_get_thread_num() == 99)
      last = 1;
  }
  EXPECT(sum, teams * 100), EXPECT(once, teams * 100), EXPECT(nested, 0), EXPECT(last, 1);
}

static void loops(int n) {
  int owner[5000], last = -1, wrong = 0;
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(7) thread_limit(70) dist_schedule(static, 300) schedule(static, 2) \
    map(last) lastprivate(last) reduction(+ : sum)
  for (long i = 0; i < n; i++)
    owner[i] = omp_get_team_num() * 70 + omp_get_thread_num(), last = i, sum += i;
  for (int i = 0; i < n; i++)
    wrong += owner[i] != i / 300 % 7 * 70 + i % 300 / 2 % 70;
  EXPECT(wrong, 0), EXPECT(last, n - 1), EXPECT(sum, (long)n * (n - 1) / 2);
#pragma omp target teams distribute num_teams(teams) map(last) lastprivate(last) reduction(+ : sum)
  for (int i = 0; i < n; i++) {
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
    for (unsigned k = 0; k < 2; k++)
      sum -= k * i;
    owner[i] = omp_get_team_num(), last = 2 * i;
  }
  EXPECT(sum, 0), EXPECT(last, n ? 2 * n - 2 : -1);
  if (n)
    EXPECT(owner[n - 1], (n < teams ? n : teams) - 1);
}

// Threads that wait for one another, or make tasks, have to be the system's.
static void waits(void) {
  int order = 0, tasks = 0;
#pragma omp target teams num_teams(2) thread_limit(70) reduction(+ : order)
  {
    int flag = 0;
#pragma omp parallel
    if (omp_get_thread_num() == 69) {
#pragma omp atomic write
      flag = 1;
    } else if (omp_get_thread_num() == 0) {
      for (int seen = 0; !seen;) {
#pragma omp atomic read
        seen = flag;
      }
    }
    order += flag;
  }
#pragma omp target teams num_teams(3) thread_limit(70) map(tasks)
#pragma omp parallel
#pragma omp task
#pragma omp atomic
  tasks += omp_get_team_num();
  EXPECT(order, 2), EXPECT(tasks, 3 * 70);
}

// A loop that cannot tell is left to the cores, with no warning from libomp.
static void plain(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(1 << 30) thread_limit(1024) reduction(+ : sum)
  for (int i = 0; i < 1000; i++)
    sum += i;
  EXPECT(sum, 499500);
}

int main(void) {
  int hosts = omp_get_max_threads(), levels = omp_get_max_active_levels();
#pragma omp parallel num_threads(2)
  tree(), waits();
  counts(1, 2, 3, 4, 5);
  loops(0), loops(5), loops(4999);
  tree(), waits(), plain();
  EXPECT(omp_get_max_threads(), hosts), EXPECT(omp_get_max_active_levels(), levels);
}
#endif
