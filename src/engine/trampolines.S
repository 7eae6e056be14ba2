/* Keeps the clock in %r12 and the branch history in %r13 while translated code runs. */

#define GUEST_RIP 184

        .text

.macro  function name
        .p2align 4
        .globl \name
        .type \name, @function
\name:
.endm

.macro  leave_for continuation
        mov %r12, first_level_clock(%rip)
        mov %r13, predictor_history(%rip)
        movb $0, dispatch_holds_registers(%rip)
        jmp __real_\continuation
.endm

/* Valgrind's dispatcher jumps to its third argument, and leaves %rcx alone. */
function __wrap_vgPlain_disp_run_translations
        mov %rdx, %rcx
        lea 1f(%rip), %rdx
        jmp __real_vgPlain_disp_run_translations
1:      mov first_level_clock(%rip), %r12
        mov predictor_history(%rip), %r13
        movb $1, dispatch_holds_registers(%rip)
        jmp *%rcx

/* An exit to a known address calls one of these until it is chained. The address follows the call. */
.irp    continuation, vgPlain_disp_cp_chain_me_to_slowEP, vgPlain_disp_cp_chain_me_to_fastEP
function __wrap_\continuation
        mov (%rsp), %rax
        mov (%rax), %rax
        mov %rax, GUEST_RIP(%rbp)
        leave_for \continuation
.endr

.irp    continuation, vgPlain_disp_cp_xassisted, vgPlain_disp_cp_evcheck_fail
function __wrap_\continuation
        leave_for \continuation
.endr

/* The jump table lacks the target. Valgrind's own table lacks it too if it has no translation. */
function __wrap_vgPlain_disp_cp_xindir
        mov %rbp, %rdi
        call dispatch_find
        test %rax, %rax
        jz 1f
        jmp *%rax
1:      leave_for vgPlain_disp_cp_xindir

/* A slow path keeps every register that valgrind's code may have a value in. */
.irp    access, fetch, read, write
function slow_\access
        push %rsi
        push %rdi
        push %r8
        push %r9
        push %r10
        mov %r12, first_level_clock(%rip)
        mov %rax, %rdi
        movzbl %cl, %esi
        call first_level_\access
        mov first_level_clock(%rip), %r12
        test %al, %al
        jnz 2f
1:      pop %r10
        pop %r9
        pop %r8
        pop %rdi
        pop %rsi
        ret
2:      call drain
        jmp 1b

        .section .rodata
        .p2align 3
        .globl dispatch_\access
dispatch_\access:
        .quad slow_\access
        .text
.endr

function drain
        sub $168, %rsp
.irp    number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        movups %xmm\number, 16 * (\number - 3)(%rsp)
.endr
        call last_level_drain
.irp    number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        movups 16 * (\number - 3)(%rsp), %xmm\number
.endr
        add $168, %rsp
        ret

        .section .note.GNU-stack, "", @progbits
