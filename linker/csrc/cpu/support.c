/* This is linked into each of OpenMP's CPU images. */
#define HIDDEN __attribute__((visibility("hidden")))

#include "fibers.c"
#include "teams.c"

/* Without these, the image would ask the host's libomp, and be told that it runs on the host. */
HIDDEN int omp_is_initial_device(void) { return 0; }
HIDDEN int omp_get_device_num(void) { return 0; }

/* Pairs of an indirect function's address on the host and on the device, and then a null. The runtime sets it. */
__attribute__((visibility("protected"))) void *const *goffload_indirect_functions;

/* Device code calls through a pointer by putting that in r11 and calling this, which may change no other register.
 * Clang would give a C function of this name a body of its own. */
__asm__(".pushsection .text\n"
        ".globl __llvm_retpoline_r11\n"
        ".hidden __llvm_retpoline_r11, __ehdr_start, _etext\n"
        ".type __llvm_retpoline_r11, @function\n"
        "__llvm_retpoline_r11:\n"
        ".cfi_startproc\n"
        "pushq %rax\n"
        ".cfi_adjust_cfa_offset 8\n"
        "leaq __ehdr_start(%rip), %rax\n"
        "cmpq %rax, %r11\n"
        "jb 1f\n"
        "leaq _etext(%rip), %rax\n"
        "cmpq %rax, %r11\n"
        "jb 3f\n" /* it is the image's own */
        "1: movq goffload_indirect_functions(%rip), %rax\n"
        "testq %rax, %rax\n"
        "jz 3f\n"
        "2: cmpq $0, (%rax)\n"
        "je 3f\n"
        "addq $16, %rax\n"
        "cmpq %r11, -16(%rax)\n"
        "jne 2b\n"
        "movq -8(%rax), %r11\n"
        "3: popq %rax\n"
        ".cfi_adjust_cfa_offset -8\n"
        "jmpq *%r11\n"
        ".cfi_endproc\n"
        ".popsection");
