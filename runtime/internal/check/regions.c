/* The table of regions, and the heap of device code. */
#include "check.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static void *root;

static int compare(const void *x, const void *y) {
  const struct goffload_region *a = x, *b = y;
  return a->high <= b->low ? -1 : b->high <= a->low;
}

static struct goffload_region *holder(u64 address) {
  struct goffload_region **found = tfind(&(struct goffload_region){.low = address, .high = address + 1}, &root, compare);
  return found && address + 1 ? *found : NULL;
}

void goffload_add_region(struct goffload_region *r) {
  pthread_rwlock_wrlock(&lock);
  tsearch(r, &root, compare);
  pthread_rwlock_unlock(&lock);
}

void goffload_remove_region(struct goffload_region *r) {
  pthread_rwlock_wrlock(&lock);
  if (holder(r->low) == r) tdelete(r, &root, compare);
  pthread_rwlock_unlock(&lock);
}

bool goffload_find_region(u64 address, struct goffload_region *copy) {
  pthread_rwlock_rdlock(&lock);
  struct goffload_region *r = holder(address);
  if (r) *copy = *r;
  pthread_rwlock_unlock(&lock);
  return r;
}

enum { RED_ZONE = 256, QUARANTINED = 1 << 14, QUARANTINED_BYTES = 64 << 20 };

u64 goffload_heap_allocate(u64 size, u64 alignment, bool tracks, const char *place) {
  if (size >> 40 || alignment >> 40 || alignment & (alignment - 1)) return 0;
  u64 zone = alignment > RED_ZONE ? alignment : RED_ZONE, whole = (size + zone - 1) / zone * zone + 2 * zone;
  struct goffload_region *r = malloc(sizeof *r);
  u8 *memory = aligned_alloc(zone, whole), *defined = tracks ? calloc(size + 1, 1) : NULL;
  if (!r || !memory) return free(r), free(memory), free(defined), 0;
  *r = (struct goffload_region){(u64)memory, (u64)memory + whole, (u64)memory + zone, size, defined, .made = place, .space = GOFFLOAD_OF_HEAP};
  goffload_add_region(r);
  return r->start;
}

static struct {
  struct goffload_region *regions[QUARANTINED];
  u64 first, end, bytes;
} quarantine;

bool goffload_heap_free(u64 address, const char *place) {
  pthread_rwlock_wrlock(&lock);
  struct goffload_region *r = holder(address);
  bool is_live = r && r->space == GOFFLOAD_OF_HEAP && r->start == address && !r->is_freed;
  while (is_live && (quarantine.end - quarantine.first == QUARANTINED || quarantine.bytes > QUARANTINED_BYTES)) {
    struct goffload_region *oldest = quarantine.regions[quarantine.first++ % QUARANTINED];
    tdelete(oldest, &root, compare);
    quarantine.bytes -= oldest->size, free((void *)oldest->low), free(oldest->defined), free(oldest);
  }
  if (is_live) r->is_freed = true, r->freed = place, quarantine.regions[quarantine.end++ % QUARANTINED] = r, quarantine.bytes += r->size;
  pthread_rwlock_unlock(&lock);
  return is_live;
}
