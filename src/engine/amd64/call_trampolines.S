/*
 * What a profile of machine code does at each call and return. In place it would make a large
 * program's translated code much longer, and the processor waits mostly for that to be fetched.
 * Each may change RAX, RCX, RDX and R11.
 */
#include "engine/amd64/trampolines.inc"

#define GUEST_RSP 48

#define TAG_INVERSE 864282183
#define HINT_FACTOR 0x61c88647
#define HINT_SPREAD_BITS 10

/* A FunctionTally, from its Tally. */
#define TALLY_FUNCTION -16
#define TALLY_SIZE -8
#define TALLY_TAG -4
#define TALLY_CALLS 16
#define TALLY_CALL_TAG 36
#define TALLY_CALLER_TAG 40
#define TALLY_NEXT_DISTANCE 44
#define HIGHEST_CALL_BIT (1 << 27)

#define FRAME_RETURN_ADDRESS 0
#define FRAME_STACK_POINTER 8
#define FRAME_TAG 16
#define FRAME_TALLY 24
#define FRAME_SIZE 32
#define LAST_FRAME call_frames + 4095 * FRAME_SIZE

/* Calls the function with RAX, and keeps the registers. The push aligns the stack. */
.macro  call_if condition, function
        j\condition 8f
        .subsection 1
8:      push %r11
        mov $\function, %r11d
        call *trampoline_helper_at_exit(%rip)
        pop %r11
        jmp 9f
        .subsection 0
9:
.endm

/* As emit_hand_over. */
.macro  hand_over
        mov running_tally(%rip), %rax
        add %r14, (%rax)
        add %r14, held_costs_total(%rip)
        xor %r14d, %r14d
        mov %r15, %rcx
        xor %r15d, %r15d
        add %rcx, held_costs_total + 8(%rip)
        call_if c, held_costs_unpack_total
        add %rcx, 8(%rax)
        call_if c, held_costs_unpack
.endm

/* As function_tallies_enter. */
trampoline enter_tally
        mov %rax, %r11
        hand_over
        mov last_called(%rip), %rdx
        movslq TALLY_NEXT_DISTANCE(%rdx), %rax
        add %rdx, %rax
        mov current_tag(%rip), %ecx
        cmp TALLY_CALLER_TAG(%rax), %ecx
        jne 2f
        cmp TALLY_FUNCTION(%rax), %r11
        jne 2f
1:      incq TALLY_CALLS(%rax)
        testl $HIGHEST_CALL_BIT, TALLY_CALLS(%rax)
        call_if nz, tally_unpack
        mov TALLY_TAG(%rax), %ecx
        mov %ecx, current_tag(%rip)
        mov %rax, running_tally(%rip)
        mov %rax, last_called(%rip)
        movslq TALLY_NEXT_DISTANCE(%rax), %rcx
        prefetcht0 (%rax, %rcx)
        ret

2:      imul $TAG_INVERSE, %ecx, %eax
        shr $3, %eax
        imul $HINT_FACTOR, %r11d, %ecx
        shr $32 - HINT_SPREAD_BITS, %ecx
        add %eax, %ecx
        mov call_hints(%rip), %rax
        mov (%rax, %rcx, 4), %eax
        add first_function_tally(%rip), %rax
        cmp TALLY_FUNCTION(%rax), %r11
        jne 5f
        mov current_tag(%rip), %ecx
        cmp TALLY_TAG(%rax), %ecx
        je 4f
3:      mov %ecx, TALLY_CALLER_TAG(%rax)
        mov %eax, %ecx
        sub %edx, %ecx
        mov %ecx, TALLY_NEXT_DISTANCE(%rdx)
        jmp 1b
4:      cmpl $0, TALLY_SIZE(%rax)
        je 3b
        mov %rax, running_tally(%rip)
        ret
5:      mov %r11, %rax
        mov $function_tallies_enter, %r11d
        jmp *trampoline_helper_at_exit(%rip)

trampoline call_from_tally
        mov running_tally(%rip), %rcx
        cmpl $0, TALLY_CALL_TAG(%rcx)
        call_if e, function_tallies_find_call_tag
        mov TALLY_CALL_TAG(%rcx), %edx
        mov %edx, current_tag(%rip)
        mov TALLY_TAG(%rcx), %edx

/* As call_stack_push. */
trampoline push_frame
        mov call_top(%rip), %rcx
        add $FRAME_SIZE, %rcx
        mov %rcx, call_top(%rip)
        mov %rdx, FRAME_TAG(%rcx)
        mov %rax, FRAME_RETURN_ADDRESS(%rcx)
        mov GUEST_RSP(%rbp), %rax
        mov %rax, FRAME_STACK_POINTER(%rcx)
        mov running_tally(%rip), %rax
        mov %rax, FRAME_TALLY(%rcx)
        cmp $LAST_FRAME, %rcx
        call_if e, call_stack_spill
        ret

/* As call_stack_return. */
trampoline pop_frame
        hand_over
        mov call_top(%rip), %rcx
        cmp FRAME_RETURN_ADDRESS(%rcx), %rdx
        jne 1f
        mov FRAME_TAG(%rcx), %eax
        mov %eax, current_tag(%rip)
        mov FRAME_TALLY(%rcx), %rax
        mov %rax, running_tally(%rip)
        sub $FRAME_SIZE, %rcx
        mov %rcx, call_top(%rip)
        ret
1:      mov %rdx, %rax
        mov GUEST_RSP(%rbp), %rcx
        mov $call_stack_recover, %r11d
        jmp *trampoline_helper_at_exit(%rip)

        .section .note.GNU-stack, "", @progbits
