/* C's string functions, for OpenMP's regions on a GPU. LLVM's device runtime has memcmp. */
#include <stddef.h>

void *memcpy(void *restrict to, const void *restrict from, size_t size) { return __builtin_memcpy(to, from, size); }
void *memmove(void *to, const void *from, size_t size) { return __builtin_memmove(to, from, size); }
void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }
void *mempcpy(void *restrict to, const void *restrict from, size_t size) { return (char *)memcpy(to, from, size) + size; }

void *memchr(const void *bytes, int wanted, size_t size) {
  for (const char *at = bytes; size--; at++)
    if (*at == (char)wanted) return (void *)at;
  return NULL;
}

size_t strnlen(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

size_t strlen(const char *text) { return strnlen(text, -1); }

static int compare(const char *a, const char *b, size_t most, int ignores_case) {
  for (size_t i = 0; i < most; i++) {
    int x = (unsigned char)a[i], y = (unsigned char)b[i];
    if (ignores_case && x >= 'A' && x <= 'Z') x += 'a' - 'A';
    if (ignores_case && y >= 'A' && y <= 'Z') y += 'a' - 'A';
    if (x != y || !x) return x - y;
  }
  return 0;
}

int strcmp(const char *a, const char *b) { return compare(a, b, -1, 0); }
int strcoll(const char *a, const char *b) { return compare(a, b, -1, 0); }
int strncmp(const char *a, const char *b, size_t most) { return compare(a, b, most, 0); }
int strcasecmp(const char *a, const char *b) { return compare(a, b, -1, 1); }
int strncasecmp(const char *a, const char *b, size_t most) { return compare(a, b, most, 1); }

char *stpcpy(char *restrict to, const char *restrict from) { return (char *)mempcpy(to, from, strlen(from) + 1) - 1; }
char *strcpy(char *restrict to, const char *restrict from) { return stpcpy(to, from), to; }
char *strcat(char *restrict to, const char *restrict from) { return stpcpy(to + strlen(to), from), to; }

char *stpncpy(char *restrict to, const char *restrict from, size_t size) {
  size_t length = strnlen(from, size);
  return memset(mempcpy(to, from, length), 0, size - length);
}

char *strncpy(char *restrict to, const char *restrict from, size_t size) { return stpncpy(to, from, size), to; }

char *strncat(char *restrict to, const char *restrict from, size_t most) {
  *(char *)mempcpy(to + strlen(to), from, strnlen(from, most)) = 0;
  return to;
}

char *strchr(const char *text, int wanted) {
  for (; *text != (char)wanted; text++)
    if (!*text) return NULL;
  return (char *)text;
}

char *strrchr(const char *text, int wanted) {
  for (size_t left = strlen(text) + 1; left--;)
    if (text[left] == (char)wanted) return (char *)text + left;
  return NULL;
}

char *strstr(const char *text, const char *wanted) {
  for (size_t length = strlen(wanted); strncmp(text, wanted, length); text++)
    if (!*text) return NULL;
  return (char *)text;
}

static size_t span(const char *text, const char *set, int inside) {
  size_t length = 0;
  while (text[length] && (strchr(set, text[length]) != NULL) == inside) length++;
  return length;
}

size_t strspn(const char *text, const char *set) { return span(text, set, 1); }
size_t strcspn(const char *text, const char *set) { return span(text, set, 0); }

char *strpbrk(const char *text, const char *set) {
  text += strcspn(text, set);
  return *text ? (char *)text : NULL;
}

char *strtok_r(char *restrict text, const char *restrict separators, char **restrict rest) {
  if (!text) text = *rest;
  text += strspn(text, separators);
  *rest = text + strcspn(text, separators);
  if (**rest) *(*rest)++ = 0;
  return *text ? text : NULL;
}

void *malloc(size_t size);

char *strndup(const char *text, size_t most) {
  size_t length = strnlen(text, most);
  char *copy = malloc(length + 1);
  if (copy) *(char *)mempcpy(copy, text, length) = 0;
  return copy;
}

char *strdup(const char *text) { return strndup(text, -1); }
