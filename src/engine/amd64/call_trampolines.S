/*
 * What a profile of machine code does at each call and return. In place it would make a large
 * program's translated code much longer, and the processor waits mostly for that to be fetched.
 * Each may change RAX, RCX, RDX and R11.
 */
#include "engine/amd64/trampolines.inc"

#define GUEST_RSP 48

#define SLOT_MASK ((1 << 20) * 32 - 32)
#define SLOT_ENTRIES stretch_slots
#define SLOT_TALLY stretch_slots + 8
#define SLOT_TAG stretch_slots + 24
#define SLOT_NEXT_TAG stretch_slots + 28

/* A FunctionTally, from its Tally. */
#define TALLY_TAG -4
#define TALLY_CALL_TAG 36
#define TALLY_NEXT_SLOT 40
#define TALLY_NEXT_DISTANCE 44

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

trampoline enter_tally
        hand_over
        mov current_tag(%rip), %eax
        lea (%rax, %rdx), %ecx
        and $SLOT_MASK, %ecx
        cmp SLOT_TAG(%rcx), %eax
        mov %ecx, %eax
        call_if ne, stretch_runs_claim
        incq SLOT_ENTRIES(%rcx)
        mov SLOT_NEXT_TAG(%rcx), %eax
        mov %eax, current_tag(%rip)
        mov SLOT_TALLY(%rcx), %rax
        mov %rax, running_tally(%rip)

        /* In a large program, an entry's slot and tally are seldom in the processor's caches. */
        mov last_entered(%rip), %rdx
        mov %rax, last_entered(%rip)
        mov %ecx, TALLY_NEXT_SLOT(%rdx)
        mov %eax, %ecx
        sub %edx, %ecx
        mov %ecx, TALLY_NEXT_DISTANCE(%rdx)
        mov TALLY_NEXT_SLOT(%rax), %ecx
        prefetcht0 stretch_slots(%rcx)
        movslq TALLY_NEXT_DISTANCE(%rax), %rcx
        prefetcht0 (%rax, %rcx)
        ret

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
