/* Registers the result of a CUDA device link. The text before this defines the
 * fatbinary, and lists in EACH_UNIT the functions that the linked objects call. */
#define HIDDEN __attribute__((visibility("hidden")))

void **__cudaRegisterFatBinary(const void *wrapper);
void __cudaRegisterFatBinaryEnd(void **module);
void __cudaUnregisterFatBinary(void **module);
int atexit(void (*)(void));

HIDDEN extern const char FATBINARY[];

__attribute__((section(".nvFatBinSegment"), aligned(8))) static const struct {
  int magic, version;
  const void *fatbinary, *unused;
} wrapper = {0x466243B1, 1, FATBINARY, 0};

/* Each object's constructor offers a function that registers its kernels and variables.
 * An archive's member may be left out of the program, and then offers none. */
static struct offer {
  void (*call)(void **module);
  struct offer *next;
} *offers;

#define DEFINE(name)                           \
  HIDDEN void name(void (*call)(void **)) {    \
    static struct offer offer;                 \
    offer = (struct offer){call, offers};      \
    offers = &offer;                           \
  }
EACH_UNIT(DEFINE)

static void **module;

static void unregister_module(void) { __cudaUnregisterFatBinary(module); }

/* After those constructors, and before the program's own. */
__attribute__((constructor(PRIORITY))) static void register_module(void) {
  if (!offers) return;
  module = __cudaRegisterFatBinary(&wrapper);
  for (const struct offer *offer = offers; offer; offer = offer->next) offer->call(module);
  __cudaRegisterFatBinaryEnd(module);
  atexit(unregister_module);
}
