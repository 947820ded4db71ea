/* What a GPU's driver provides to device code: printf, assert, a heap and a clock. */
#include <stdio.h>
#include <time.h>

/* PTX packs printf's arguments, each at its natural alignment. */
#define NEXT_ARGUMENT(T) \
  (count++, args = (const u8 *)(((u64)args + sizeof(T) - 1) & -sizeof(T)) + sizeof(T), ((const T *)args)[-1])

/* As on a GPU, the result is the number of arguments, not of characters. */
int goffload_printf(const char *format, const u8 *args) {
  if (!format) return -1;
  int count = 0;
  /* One write keeps a call's output together, and a bad address ends the kernel with no lock held. */
  char *text;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  if (!out) return -2;
  while (*format) {
    size_t plain = strcspn(format, "%");
    fwrite(format, 1, plain, out);
    if (!*(format += plain)) break;

    char spec[64] = "%";
    size_t length = 1;
    const char *start = format++;
    for (; *format && strchr("#+- .*0123456789hlzjt", *format) && length < sizeof spec - 16; format++) {
      if (*format != '*') {
        spec[length++] = *format;
        continue;
      }
      s32 n = NEXT_ARGUMENT(s32);
      if (n < 0 && spec[length - 1] == '.') spec[--length] = 0; /* no precision */
      else length += (size_t)snprintf(spec + length, 12, "%d", n);
    }
    char conversion = spec[length] = *format;
    format += conversion != 0;
    switch (conversion) {
    case 'c': case 'd': case 'i': case 'o': case 'u': case 'x': case 'X':
      if (conversion != 'c' && strpbrk(spec, "lzjt")) fprintf(out, spec, NEXT_ARGUMENT(u64));
      else fprintf(out, spec, NEXT_ARGUMENT(u32));
      break;
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
      fprintf(out, spec, NEXT_ARGUMENT(double));
      break;
    case 'p': case 's': fprintf(out, spec, NEXT_ARGUMENT(void *const)); break;
    case '%': fputc('%', out); break;
    default: fwrite(start, 1, (size_t)(format - start), out);
    }
  }
  fclose(out);
  fwrite(text, 1, size, stdout);
  free(text);
  return count;
}

void goffload_assert(const struct group *g, u32 lane, const char *condition, const char *file, u32 line, const char *function) {
  const u32 *at = g->block->at, *size = g->block->size, index = g->index + lane;
  fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line, function,
          at[0], at[1], at[2], index % size[0], index / size[0] % size[1], index / size[0] / size[1], condition);
}

void *goffload_aligned_malloc(const struct group *g, u32 lane, u64 size, u64 alignment) {
  if (g->block->checker) return (void *)goffload_tell(g, lane, GOFFLOAD_MALLOC, size, alignment, g->block->checker->caller);
  return aligned_alloc(alignment, size + (-size & (alignment - 1)));
}

void *goffload_malloc(const struct group *g, u32 lane, u64 size) { return goffload_aligned_malloc(g, lane, size, 16); }

void goffload_free(const struct group *g, u32 lane, void *memory) {
  if (g->block->checker) goffload_tell(g, lane, GOFFLOAD_FREE, (u64)memory, 0, g->block->checker->caller);
  else free(memory);
}

/* The CPU device reports a clock of 1 GHz, so a tick is a nanosecond. */
u64 goffload_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (u64)now.tv_sec * 1000000000 + (u64)now.tv_nsec;
}
