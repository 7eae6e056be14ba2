/*
 * Keeps the clock in %r12 and the branch history in %r13 while translated code runs, and the held
 * costs in %r14 and %r15.
 */
#include "engine/amd64/trampolines.inc"

#include <libvex_trc_values.h>

#define GUEST_RIP 184

        .bss
        .globl trampolines_hold_registers, trampolines_hold_costs, trampolines_have_avx2
trampolines_hold_costs:
        .zero 1
trampolines_have_avx2:
        .zero 1
trampolines_hold_registers:
        .zero 1

.macro  leave_for continuation
        mov %r12, first_level_clock(%rip)
        mov %r13d, predictor_history(%rip)
        movb $0, trampolines_hold_registers(%rip)
        mov %r14, held_costs_left(%rip)
        mov %r15, held_costs_left + 8(%rip)
        jmp \continuation
.endm

/* Valgrind's dispatcher jumps to its third argument, and leaves %rcx alone. */
        .text
        .globl trampolines_run
trampolines_run:
        mov %rdx, %rcx
        lea 1f(%rip), %rdx
        jmp __real_vgPlain_disp_run_translations
1:      mov first_level_clock(%rip), %r12
        mov predictor_history(%rip), %r13d
        xor %r14d, %r14d
        xor %r15d, %r15d
        movb $1, trampolines_hold_registers(%rip)
        jmp *%rcx

trampoline time_is_over
        mov %rax, GUEST_RIP(%rbp)
        leave_for vgPlain_disp_cp_evcheck_fail

trampoline link
        mov (%rsp), %rdi
        mov (%rdi), %edi
        lea GUEST_RIP(%rbp), %rsi
        sub $8, %rsp
        call code_cache_link
        add $16, %rsp
        jmp go_on

trampoline indirect
        mov %rax, GUEST_RIP(%rbp)
        mov %rax, %rdi
        call code_cache_find_indirect
go_on:  test %rax, %rax
        jz 1f
        jmp *%rax
1:      mov $VEX_TRC_JMP_BORING, %ebp
        jmp at_assisted

trampoline assisted
        leave_for vgPlain_disp_cp_xassisted

.macro  helper name, function
trampoline \name
.irp    register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
        push %\register
.endr
        cmpb $0, trampolines_hold_costs(%rip)
        je 1f
        mov running_tally(%rip), %rdi
        add %r14, (%rdi)
        add %r14, held_costs_total(%rip)
        xor %r14d, %r14d
        add %r15, 8(%rdi)
        jc 3f
        add %r15, held_costs_total + 8(%rip)
        jc 4f
2:      xor %r15d, %r15d
1:      mov %rax, %rdi
        mov %rcx, %rsi
        call \function
.irp    register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
        pop %\register
.endr
        ret
3:      add %r15, held_costs_total + 8(%rip)
        call tally_unpack
4:      call held_costs_unpack_total
        mov (%rsp), %r11
        mov 56(%rsp), %rcx
        mov 64(%rsp), %rax
        jmp 2b
.endm

helper  helper, call_with_vectors_saved
helper  helper_at_exit, *%r11

.macro  call_saving move, prefix
        sub $328, %rsp
.irp    number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        \move %\prefix\number, 32 * (\number - 3)(%rsp)
.endr
        call *%r11
.irp    number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        \move 32 * (\number - 3)(%rsp), %\prefix\number
.endr
        add $328, %rsp
        ret
.endm

call_with_vectors_saved:
        cmpb $0, trampolines_have_avx2(%rip)
        jne 1f
        call_saving movups, xmm
1:      call_saving vmovups, ymm

        .section .note.GNU-stack, "", @progbits
