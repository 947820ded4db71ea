/* Registers a program's OpenMP images, in libomptarget's terms. The text before
 * this defines the images, and lists them in EACH_IMAGE. */
#define HIDDEN __attribute__((visibility("hidden")))

struct container {
  unsigned long long magic_and_version, size;
};

struct image {
  const struct container *start;
  const char *end, *entries, *entries_end;
};

struct descriptor {
  int count;
  struct image *images;
  const char *entries, *entries_end;
};

void __tgt_register_lib(const struct descriptor *);
void __tgt_unregister_lib(const struct descriptor *);
int atexit(void (*)(void));

#define DECLARE(image, unused) HIDDEN extern const struct container image;
EACH_IMAGE(DECLARE, )

#define RECORD(image, section) {&image, 0, __start_##section, __stop_##section},
#define DESCRIPTOR(section)                                                           \
  HIDDEN __attribute__((weak)) extern const char __start_##section[], __stop_##section[]; \
  static struct image section##_images[] = {EACH_IMAGE(RECORD, section)};             \
  static const struct descriptor section = {                                          \
      sizeof section##_images / sizeof(struct image), section##_images, __start_##section, __stop_##section};

/* Clang renamed the section of entries, and a program may have objects from both sides of that. */
DESCRIPTOR(omp_offloading_entries)
DESCRIPTOR(llvm_offload_entries)

static void each_descriptor(void (*call)(const struct descriptor *)) {
  if (omp_offloading_entries.entries) call(&omp_offloading_entries);
  if (llvm_offload_entries.entries || !omp_offloading_entries.entries) call(&llvm_offload_entries);
}

/* This was compiled before the images were known. */
static void find_ends(const struct descriptor *d) {
  for (struct image *i = d->images; i < d->images + d->count; i++) i->end = (const char *)i->start + i->start->size;
}

static void unregister_images(void) { each_descriptor(__tgt_unregister_lib); }

/* Before the program's own constructors, and so undone after its destructors. */
__attribute__((constructor(100))) static void register_images(void) {
  each_descriptor(find_ends);
  each_descriptor(__tgt_register_lib);
  atexit(unregister_images);
}
