/* Keeps the clock in %r12 and the branch history in %r13 while translated code runs. */
#include <libvex_trc_values.h>

#define GUEST_RIP 184

        .bss
        .globl trampolines_hold_registers
trampolines_hold_registers:
        .zero 1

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

.macro  leave_for continuation
        mov %r12, first_level_clock(%rip)
        mov %r13, predictor_history(%rip)
        movb $0, trampolines_hold_registers(%rip)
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
        mov predictor_history(%rip), %r13
        movb $1, trampolines_hold_registers(%rip)
        jmp *%rcx

trampoline time_is_over
        mov %rax, GUEST_RIP(%rbp)
        leave_for vgPlain_disp_cp_evcheck_fail

trampoline link
        mov (%rsp), %rdi
        mov (%rdi), %rax
        mov %rax, GUEST_RIP(%rbp)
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

/* A slow path keeps every register that valgrind's code may have a value in. */
.macro  slow_path name, function
trampoline \name
        push %rsi
        push %rdi
        push %r8
        push %r9
        push %r10
        mov %r12, first_level_clock(%rip)
        mov %rax, %rdi
        movzbl %cl, %esi
        movzbl %ch, %ecx
        call \function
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
.endm

slow_path fetch, first_level_fetch
slow_path read, first_level_read
slow_path write, first_level_write
slow_path watched_read, line_watch_read
slow_path watched_write, line_watch_write

drain:  mov $last_level_drain, %r11d
        jmp call_with_vectors_saved

.macro  helper name, function
trampoline \name
.irp    register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
        push %\register
.endr
        mov %rax, %rdi
        mov %rcx, %rsi
        call \function
.irp    register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
        pop %\register
.endr
        ret
.endm

helper  helper, call_with_vectors_saved
helper  helper_at_exit, *%r11

call_with_vectors_saved:
        sub $168, %rsp
.irp    number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        movups %xmm\number, 16 * (\number - 3)(%rsp)
.endr
        call *%r11
.irp    number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        movups 16 * (\number - 3)(%rsp), %xmm\number
.endr
        add $168, %rsp
        ret

        .section .note.GNU-stack, "", @progbits
