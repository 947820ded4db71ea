/* stdio.h on a GPU, where stdout is the only stream. Clang itself packs the arguments of most calls to printf. */
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

int __llvm_omp_vprintf(const char *format, void *arguments, uint32_t size);
char *strchr(const char *text, int wanted);

void *stdout;
#define STDOUT void *stream __attribute__((unused))

/* It takes as many arguments as CUDA's. */
int vfprintf(STDOUT, const char *format, va_list list) {
  _Alignas(8) char packed[32 * 8];
  uint32_t size = 0;
#define PACK(type) (size = __builtin_align_up(size, sizeof(type)), *(type *)(packed + size) = va_arg(list, type), size += sizeof(type))
  int is_open = 0, is_long = 0;
  for (const char *c = format; *c && size + 8 <= sizeof packed; c++) {
    if (*c == '%') is_open = !is_open, is_long = 0;
    else if (!is_open) continue;
    else if (*c == '*') PACK(int);
    else if (strchr("ljzt", *c)) is_long = 1;
    else if (strchr("aAeEfFgG", *c)) PACK(double), is_open = 0;
    else if (strchr("psn", *c) || (is_long && strchr("diouxX", *c))) PACK(long), is_open = 0;
    else if (strchr("cdiouxX", *c)) PACK(int), is_open = 0;
  }
  return __llvm_omp_vprintf(format, packed, size);
}

#define PRINT                                 \
  va_list list;                               \
  va_start(list, format);                     \
  int result = vfprintf(NULL, format, list);  \
  va_end(list);                               \
  return result

int printf(const char *format, ...) { PRINT; }
int fprintf(STDOUT, const char *format, ...) { PRINT; }
int puts(const char *text) { return __llvm_omp_vprintf("%s\n", &text, sizeof text); }
int fputs(const char *text, STDOUT) { return __llvm_omp_vprintf("%s", &text, sizeof text); }
int putchar(int c) { return __llvm_omp_vprintf("%c", &c, sizeof c), (unsigned char)c; }
int putc(int c, STDOUT) { return putchar(c); }
int fputc(int c, STDOUT) { return putchar(c); }
