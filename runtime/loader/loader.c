/* Loads the core on first use. The loaders of a process share one struct process,
 * and start the newest core among them. */
#define _GNU_SOURCE
#include "../core/note.h"
#include "loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Raise this whenever the core gains a function or a kind of registration. */
enum { REVISION = 5 };

/* Go takes these over as it starts. They are the program's. */
static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGPIPE, SIGURG};
enum { SIGNALS = sizeof signals / sizeof *signals };

/* Loaders of different releases share this, so it may only grow at the end. */
struct process {
  pthread_mutex_t lock;
  void *core;
  void (*deliver)(struct goffload_registration *);
  pid_t *owner; /* in a page that a fork wipes */
  struct goffload_registration *queue;
  size_t queued, capacity;
  char core_path[64];
  struct sigaction actions[SIGNALS];
  struct rlimit files;
};

/* The path of the goffload that linked this, if the link has that too. */
HIDDEN extern const char goffload_linker[] __attribute__((weak));

HIDDEN extern const char goffload_core[], goffload_core_end[];
HIDDEN struct loader goffload_loader = {0, REVISION, goffload_core, goffload_core_end};
NOTE(goffload_loader);

__asm__(".pushsection .rodata.goffload_core, \"a\"\n"
        "goffload_core: .incbin \"core.so\"\n"
        "goffload_core_end:\n"
        ".popsection");

#include "handlers.h"

struct survey {
  struct loader *first, *newest;
  struct process *process;
};

static int visit_notes(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct survey *survey = data;
  for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
    if (segment->p_type != PT_NOTE || segment->p_align > 4) continue;
    char *at = (char *)(object->dlpi_addr + segment->p_vaddr), *end = at + segment->p_memsz;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
      const ElfW(Nhdr) *note = (ElfW(Nhdr) *)at;
      char *name = at + sizeof *note, *offset = name + __builtin_align_up(note->n_namesz, 4);
      at = offset + __builtin_align_up(note->n_descsz, 4);
      if (note->n_namesz != sizeof NOTE_NAME || strcmp(name, NOTE_NAME) != 0) continue;
      struct loader *loader = (struct loader *)(offset + *(int32_t *)offset);
      if (!survey->first) survey->first = loader;
      if (!survey->process) survey->process = __atomic_load_n(&loader->process, __ATOMIC_ACQUIRE);
      if (loader->revision > survey->newest->revision) survey->newest = loader;
    }
  }
  return 0;
}

static struct survey survey_loaders(void) {
  struct survey survey = {.newest = &goffload_loader};
  dl_iterate_phdr(visit_notes, &survey);
  if (!survey.first) survey.first = &goffload_loader; /* the notes were stripped */
  return survey;
}

static void *allocate(void *old, size_t size) {
  void *memory = realloc(old, size);
  if (!memory) {
    fputs("goffload: out of memory while registering device code\n", stderr);
    abort();
  }
  return memory;
}

static struct process *process(void) {
  struct process *p = __atomic_load_n(&goffload_loader.process, __ATOMIC_ACQUIRE);
  if (p) return p;
  struct survey survey = survey_loaders();
  if (!(p = survey.process)) {
    struct process *fresh = allocate(NULL, sizeof *fresh);
    *fresh = (struct process){.lock = PTHREAD_MUTEX_INITIALIZER};
    /* Racing threads agree on the first loader. */
    if (__atomic_compare_exchange_n(&survey.first->process, &p, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) p = fresh;
    else free(fresh);
  }
  __atomic_store_n(&goffload_loader.process, p, __ATOMIC_RELEASE);
  return p;
}

/* Go's threads do not survive a fork, so a call into the core would hang. */
static bool forked(struct process *p) {
  const pid_t *owner = __atomic_load_n(&p->owner, __ATOMIC_ACQUIRE);
  return owner && !*owner;
}

void goffload_front_register(struct goffload_registration registration) {
  struct process *p = process();
  if (forked(p)) return;
  pthread_mutex_lock(&p->lock);
  void (*deliver)(struct goffload_registration *) = p->deliver;
  if (!deliver) {
    if (p->queued == p->capacity) p->queue = allocate(p->queue, (p->capacity = 2 * p->capacity + 64) * sizeof *p->queue);
    p->queue[p->queued++] = registration;
  }
  pthread_mutex_unlock(&p->lock);
  if (deliver) deliver(&registration);
}

static bool complain(const char *action, const char *cause) {
  fprintf(stderr, "goffload: cannot %s: %s\n", action, cause);
  return false;
}

/* Puts a core in a file in memory, and notes what starting it will disturb. */
static bool prepare(struct process *p, const struct loader *from) {
  char pid[24] = "";
  if (readlink("/proc/self", pid, sizeof pid - 1) < 0) return complain("start the runtime without /proc", strerror(errno));
  const size_t reserved = 1536 << 20; /* Go would end the program if it could not have this */
  void *space = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (space == MAP_FAILED) return complain("start the runtime", "it reserves 1.5 GiB of addresses; raise ulimit -v");
  munmap(space, reserved);
  pid_t *owner = mmap(NULL, sizeof *owner, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (owner == MAP_FAILED || madvise(owner, sizeof *owner, MADV_WIPEONFORK) != 0)
    return complain("start the runtime", strerror(errno));
  int fd = memfd_create("goffload-core", MFD_CLOEXEC);
  ssize_t size = from->core_end - from->core;
  if (fd < 0 || write(fd, from->core, (size_t)size) != size) {
    complain("put the runtime in a file in memory", strerror(errno));
    close(fd);
    munmap(owner, sizeof *owner);
    return false;
  }
  /* A debugger opens this path too, so it stays valid and does not say "self". */
  snprintf(p->core_path, sizeof p->core_path, "/proc/%s/fd/%d", pid, fd);
  for (int i = 0; i < SIGNALS; i++) sigaction(signals[i], NULL, &p->actions[i]);
  getrlimit(RLIMIT_NOFILE, &p->files);
  *owner = getpid();
  __atomic_store_n(&p->owner, owner, __ATOMIC_RELEASE);
  return true;
}

static void finish_start(struct process *p, void *core, void (*deliver)(struct goffload_registration *)) {
  for (int i = 0; i < SIGNALS; i++) sigaction(signals[i], &p->actions[i], NULL);
  setrlimit(RLIMIT_NOFILE, &p->files);
  deliver(&(struct goffload_registration){.kind = GOFFLOAD_NAME_LINKER, .name = (uintptr_t)goffload_linker});
  for (size_t i = 0; i < p->queued; i++) deliver(&p->queue[i]);
  free(p->queue);
  p->queue = NULL, p->deliver = deliver;
  __atomic_store_n(&p->core, core, __ATOMIC_RELEASE);
}

/* The dynamic loader is never called under the lock: a constructor that holds
 * the loader's own may be waiting for ours. Racing threads open the same path. */
static bool start(struct process *p) {
  const struct loader *newest = survey_loaders().newest;
  pthread_mutex_lock(&p->lock);
  bool prepared = p->core_path[0] || prepare(p, newest);
  pthread_mutex_unlock(&p->lock);
  if (!prepared) return false;

  sigset_t all, before; /* Go's threads inherit the mask, and must not take the program's signals. */
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  void *core = dlopen(p->core_path, RTLD_NOW | RTLD_LOCAL);
  if (core) {
    ((void (*)(void))dlsym(core, "goffload_core_start"))();
    ((void (*)(struct process *))dlsym(core, "goffload_core_anchor"))(p);
    void *deliver = dlsym(core, "goffload_core_register");
    pthread_mutex_lock(&p->lock);
    if (!p->core) finish_start(p, core, (void (*)(struct goffload_registration *))deliver);
    pthread_mutex_unlock(&p->lock);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return core || complain("load the runtime", dlerror());
}

static bool complain_of(const struct forward *f, const char *cause) {
  fprintf(stderr, "goffload: cannot call %s: %s\n", f->name, cause);
  return false;
}

static bool find(struct process *p, struct forward *f) {
  if (forked(p)) return complain_of(f, "the parent process used the device before it forked; fork first, or exec");
  if (__atomic_load_n(&f->address, __ATOMIC_ACQUIRE)) return true;
  if (!__atomic_load_n(&p->core, __ATOMIC_ACQUIRE) && !start(p)) return false;
  void *address = dlsym(p->core, f->name);
  __atomic_store_n(&f->address, address, __ATOMIC_RELEASE);
  return address || complain_of(f, "an older goffload started the runtime in this process; relink with the newer one");
}

__attribute__((used)) static void *resolve(struct forward *f) {
  return find(process(), f) ? __atomic_load_n(&f->address, __ATOMIC_ACQUIRE) : (void *)f->failure;
}

/* Jumps to resolve(%r11) with the caller's arguments. No function has over four floats among them. */
#define PUSH(r) "pushq %" #r "\n.cfi_adjust_cfa_offset 8\n"
#define POP(r) "popq %" #r "\n.cfi_adjust_cfa_offset -8\n"
#define PUSH_FLOAT(r) "movq %" #r ", %rax\n" PUSH(rax)
#define POP_FLOAT(r) POP(r11) "movq %r11, %" #r "\n"
HIDDEN __attribute__((naked)) void goffload_front_enter(void) {
  __asm__(PUSH(rdi) PUSH(rsi) PUSH(rdx) PUSH(rcx) PUSH(r8) PUSH(r9) PUSH(r11)
          PUSH_FLOAT(xmm0) PUSH_FLOAT(xmm1) PUSH_FLOAT(xmm2) PUSH_FLOAT(xmm3)
          "movq %r11, %rdi\n"
          "call resolve\n"
          POP_FLOAT(xmm3) POP_FLOAT(xmm2) POP_FLOAT(xmm1) POP_FLOAT(xmm0)
          POP(r11) POP(r9) POP(r8) POP(rcx) POP(rdx) POP(rsi) POP(rdi)
          "jmp *%rax");
}
