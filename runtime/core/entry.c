/* Every function of package api is a symbol of the core, and leads here. */
#include "entry.h"

#include <execinfo.h>
#include <stdlib.h>

void goffload_core_call(uintptr_t frame, struct goffload_entry *, uintptr_t name);

static _Thread_local struct goffload_callers callers;
static int is_checked;

__attribute__((constructor)) static void read_environment(void) { is_checked = getenv("GOFFLOAD_CHECK") != NULL; }

__attribute__((visibility("hidden"))) struct goffload_callers *goffload_core_callers(void) { return &callers; }

/* goffload check reports where the program has called from, which cannot be seen from Go. */
__attribute__((used, visibility("hidden"))) void goffload_core_note_call(uintptr_t frame, struct goffload_entry *entry, uintptr_t name) {
  if (!is_checked) return goffload_core_call(frame, entry, name);
  callers.count = backtrace((void **)callers.addresses, sizeof callers.addresses / sizeof *callers.addresses);
  goffload_core_call(frame, entry, name);
  callers.count = 0;
}

#define SAVE(r, n) "movq %" #r ", 8*" #n "(%rsp)\n"
#define RESTORE(r, n) "movq 8*" #n "(%rsp), %" #r "\n"
#define ARGUMENTS(F) \
  F(rdi, 0) F(rsi, 1) F(rdx, 2) F(rcx, 3) F(r8, 4) F(r9, 5) \
  F(xmm0, 6) F(xmm1, 7) F(xmm2, 8) F(xmm3, 9) F(xmm4, 10) F(xmm5, 11) F(xmm6, 12) F(xmm7, 13)

/* Takes a struct goffload_entry in %r11 and its name in %r10. If that has an address, it jumps
 * there. Otherwise it gives Go an abi.Frame, and returns its result or jumps to its next function. */
__attribute__((naked, visibility("hidden"))) void goffload_core_enter(void) {
  __asm__("movq (%r11), %rax\n"
          "testq %rax, %rax\n"
          "jnz 1f\n"
          "subq $8*19, %rsp\n.cfi_adjust_cfa_offset 8*19\n"
          ARGUMENTS(SAVE)
          "leaq 8*20(%rsp), %rax\n" SAVE(rax, 14)
          RESTORE(rax, 19) SAVE(rax, 15)
          "movq $0, 8*16(%rsp)\n"
          "movq $0, 8*17(%rsp)\n"
          "movq %rsp, %rdi\n"
          "movq %r11, %rsi\n"
          "movq %r10, %rdx\n"
          "call goffload_core_note_call\n"
          ARGUMENTS(RESTORE) RESTORE(r11, 16) RESTORE(rax, 17)
          "addq $8*19, %rsp\n.cfi_adjust_cfa_offset -8*19\n"
          "testq %rax, %rax\n"
          "jnz 1f\n"
          "movq %r11, %rax\n"
          "ret\n"
          "1: jmp *%rax");
}
