/* The host's own faults in the device's memory. The handler of the signal waits while Go reports one and opens the memory. */
#define _GNU_SOURCE
#include "check.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <semaphore.h>
#include <string.h>
#include <ucontext.h>

static u64 guarded, guarded_size;
static struct goffload_trespass trespass;
static sem_t happened, forgiven;
static bool is_taken;

void goffload_guard_range(u64 start, u64 size) {
  backtrace(trespass.callers, 1); /* the first call loads a library */
  sem_init(&happened, 0, 0), sem_init(&forgiven, 0, 0);
  guarded = start, guarded_size = size;
}

bool goffload_is_trespass(void *address, void *context) {
  enum { MOST = sizeof trespass.callers / sizeof *trespass.callers, WRITES = 2 };
  if ((u64)address - guarded >= guarded_size) return false;
  if (!__atomic_exchange_n(&is_taken, true, __ATOMIC_SEQ_CST)) {
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    u64 depth = (u64)backtrace(trespass.callers, MOST), first = 0;
    while (first < depth && trespass.callers[first] != (void *)registers[REG_RIP]) first++;
    memmove(trespass.callers, trespass.callers + first, (depth - first) * sizeof(void *));
    trespass.callers[0] = (void *)(registers[REG_RIP] + 1); /* as if it were a call's return */
    trespass.address = (u64)address, trespass.writes = registers[REG_ERR] & WRITES, trespass.depth = first < depth ? depth - first : 1;
    sem_post(&happened);
  }
  while (sem_wait(&forgiven) != 0) continue;
  return sem_post(&forgiven), true;
}

struct goffload_trespass *goffload_await_trespass(void) {
  while (sem_wait(&happened) != 0) continue;
  return &trespass;
}

void goffload_forgive(void) { sem_post(&forgiven); }

const char *goffload_file_of(u64 *address) {
  Dl_info info;
  struct link_map *object;
  if (!dladdr1((void *)*address, &info, (void **)&object, RTLD_DL_LINKMAP)) return NULL;
  return *address -= object->l_addr, object->l_name;
}
