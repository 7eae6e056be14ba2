/* Starts the code that the Trampoline of this name points to. */
.macro  trampoline name
        .section .rodata
        .p2align 3
        .globl trampoline_\name
trampoline_\name:
        .quad at_\name
        .text
        .p2align 4
at_\name:
.endm
