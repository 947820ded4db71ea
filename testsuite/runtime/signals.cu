// The program's handlers and timers work while threads are in the runtime, whenever they were installed.
//
// RUN: %builtin -O2 %s -o %t && %t before && %t after && %t plain
#include "../programs/check.h"

#include <atomic>
#include <csignal>
#include <sys/time.h>
#include <thread>
#include <unistd.h>

__global__ void count(int *x) { atomicAdd(x, 1); }

static std::atomic<int> profiled, alarmed, urgent;

static thread_local char *base;

// It must be on a stack that has room: the alternate one, or that which the thread was born with.
static void handle(int number) {
  stack_t alternate;
  sigaltstack(nullptr, &alternate);
  volatile char frame[12 << 10];
  if (!(alternate.ss_flags & SS_ONSTACK) && base && size_t(base - frame) > 1 << 20) _exit(3);
  for (volatile char &c : frame) c = 0x55;
  ++(number == SIGPROF ? profiled : number == SIGALRM ? alarmed : urgent);
}

static void install() {
  struct sigaction action = {};
  action.sa_handler = handle;
  for (int number : {SIGPROF, SIGALRM, SIGURG}) CHECK(sigaction(number, &action, nullptr) == 0);
}

static void work() {
  itimerval often = {{0, 1000}, {0, 1000}};
  CHECK(setitimer(ITIMER_PROF, &often, nullptr) == 0 && setitimer(ITIMER_REAL, &often, nullptr) == 0);
  auto loop = [] {
    base = static_cast<char *>(__builtin_frame_address(0)) + 4096;
    while (profiled < 150 || alarmed < 150) {
      Array<int> x(1);
      count<<<4, 8>>>(x);
      FINISH();
      CHECK(x[0] == 32);
    }
  };
  std::thread other(loop);
  loop();
  other.join();
  CHECK(urgent == 0);
}

TEST(before) { install(), work(); }

TEST(after) { OK(cudaFree(nullptr)), install(), work(); }

TEST(plain) {
  OK(cudaFree(nullptr));
  CHECK(signal(SIGPROF, handle) == SIG_DFL && sysv_signal(SIGALRM, SIG_IGN) == SIG_DFL && signal(SIGALRM, handle) == SIG_IGN);
  work();
}
