/*
 * Keeps the clock in %r12 and the branch history in %r13 while translated code runs, and the held
 * costs in %r14 and %r15.
 */
#include "engine/amd64/trampolines.inc"

#include <libvex_trc_values.h>

#define GUEST_RIP 184

/* The usual first level: its slots, and the times and lines of its 64 sets of 8 ways. */
#define SLOTS_SIZE (1 << 18)
#define SLOT_TIME 8
#define SET_MASK 0xfc0
#define TIMES SLOTS_SIZE
#define LINES (TIMES + 4096)

/* The Miss at offset %r11 of the queue. */
#define MISS_ADDRESS miss_queue + 8(%r11)
#define MISS_INSTRUCTION miss_queue + 16(%r11)
#define MISS_TAG miss_queue + 24(%r11)
#define MISS_FACTS miss_queue + 28(%r11)
#define MISS_RESULTS miss_queue + 32(%r11)
#define MISS_TALLY miss_queue + 36(%r11)
#define MISS_QUEUE_SIZE 128

/* The same for a LineUse. */
#define USE_ADDRESS line_watch_queue(%r11)
#define USE_INSTRUCTION line_watch_queue + 8(%r11)
#define USE_RESULT line_watch_queue + 16(%r11)
#define USE_WAY line_watch_queue + 20(%r11)
#define USE_FORMER_TIME line_watch_queue + 24(%r11)
#define USE_TIME line_watch_queue + 32(%r11)
#define USE_EVICTED_BYTES line_watch_queue + 40(%r11)
#define USE_TAGS line_watch_queue + 48(%r11)
#define USE_FACTS line_watch_queue + 56(%r11)
#define USE_COUNT line_watch_queue + 8192(%rip)
#define USE_LIMIT line_watch_queue + 8200(%rip)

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
2:      mov $last_level_drain, %r11d
        call at_helper
        jmp 1b
.endm

slow_path fetch, first_level_fetch
slow_path read, first_level_read
slow_path write, first_level_write
slow_path watched_read, line_watch_read
slow_path watched_write, line_watch_write

.macro  find_slot line, offset
        rorx $2, \line, \offset
        and $SLOTS_SIZE - 16, \offset
.endm

.macro  stamp time
        lea 1(%r12), %rax
        mov %rax, (\time)
        add $2, %r12
.endm

/* This and the next do for a miss as line_watch.c. It leaves the LineBytes in %xmm2. */
.macro  start_use name
        mov %rax, %r11
        sub line_watch_stack(%rip), %r11
        cmp line_watch_stack + 8(%rip), %r11
        jb at_\name
        mov $-1, %r11
        bzhi %rcx, %r11, %r11
        shlx %rax, %r11, %r11
        vmovq %r11, %xmm2
.ifc \name, watched_write
        vpslldq $8, %xmm2, %xmm2
.endif
        mov USE_COUNT, %r11
        shl $6, %r11
        mov %rax, USE_ADDRESS
        mov %rdx, USE_INSTRUCTION
.endm

/* %rcx has the way, and %rdx points to its time. */
.macro  end_use
        mov USE_COUNT, %r11
        shl $6, %r11
        mov (%rdx), %rax
        mov %rax, USE_FORMER_TIME
        stamp %rdx
        mov %rax, USE_TIME
        movl $2, USE_RESULT
        mov %ecx, USE_WAY
        incq USE_COUNT
        mov line_watch_used_before(%rip), %rdx
        mov (%rdx, %rcx, 8), %rax
        movq $0, (%rdx, %rcx, 8)
        add %ecx, %ecx
        or line_watch_room(, %rcx, 8), %rax
        or line_watch_room + 8(, %rcx, 8), %rax
        vmovdqu %xmm2, line_watch_room(, %rcx, 8)
        mov %rax, USE_EVICTED_BYTES
        mov current_tag(%rip), %eax
        mov %rax, USE_TAGS
        mov miss_queue(%rip), %rax
        shl $8, %eax
        inc %eax
        mov %eax, USE_FACTS
.endm

/*
 * As first_level.c, with no register to save. It leaves a line to that if the line may be in its set
 * without a slot. The Miss is filled in first, and holds the arguments until it is known to be one.
 */
.macro  usual_path name, cache, facts, is_watched=0
trampoline usual_\name
.if \is_watched
        start_use \name
.endif
        mov miss_queue(%rip), %r11
        shl $5, %r11
        mov %rax, MISS_ADDRESS
.ifc \name, fetch
        mov %rax, MISS_INSTRUCTION
.else
        mov %rdx, MISS_INSTRUCTION
        /* The processor will mostly miss it too, and can wait for it meanwhile. */
        prefetcht0 (%rax)
.endif
.if \facts != 0x10000
        movzbl %cl, %ecx
.endif
        lea \facts(%rcx), %edx
        mov %edx, MISS_FACTS
        movzbl %cl, %ecx
        lea -1(%rax, %rcx), %rdx
        and $-64, %rdx
        cmp %rdx, %rax
        jb 4f

1:      find_slot %edx, %eax
        cmp \cache(%rax), %rdx
        je 3f
        mov %edx, %ecx
        and $SET_MASK, %ecx
        vmovd %edx, %xmm0
        vpbroadcastd %xmm0, %ymm0
        vpcmpeqd \cache + LINES(%rcx), %ymm0, %ymm1
        vpcmpeqd \cache + LINES + 32(%rcx), %ymm0, %ymm0
        vpor %ymm1, %ymm0, %ymm0
        vpmovmskb %ymm0, %eax
        test $0x01010101, %eax
        jnz 5f

        /* With its way's number under it, each time is compared as a double, which keeps the order. */
        vmovdqa \cache + TIMES(%rcx), %ymm0
        vmovdqa \cache + TIMES + 32(%rcx), %ymm1
        vpsllq $3, %ymm0, %ymm0
        vpsllq $3, %ymm1, %ymm1
        vpor way_numbers(%rip), %ymm0, %ymm0
        vpor way_numbers + 32(%rip), %ymm1, %ymm1
        vminpd %ymm1, %ymm0, %ymm0
        vextractf128 $1, %ymm0, %xmm1
        vminpd %xmm1, %xmm0, %xmm0
        vunpckhpd %xmm0, %xmm0, %xmm1
        vminsd %xmm1, %xmm0, %xmm0
        mov current_tag(%rip), %eax
        mov %eax, MISS_TAG
        movl $0, MISS_RESULTS
        mov running_tally(%rip), %eax
        mov %eax, MISS_TALLY
        vmovd %xmm0, %eax
        and $7, %eax
        shr $3, %ecx
        add %eax, %ecx
        mov \cache + LINES(, %rcx, 8), %r11
        mov %rdx, \cache + LINES(, %rcx, 8)
        find_slot %r11d, %eax
        xor $64, %r11
        mov %r11, \cache(%rax)
        find_slot %edx, %eax
        mov %rdx, \cache(%rax)
        lea \cache + TIMES(, %rcx, 8), %rdx
        mov %rdx, \cache + SLOT_TIME(%rax)
.if \is_watched
        end_use
.else
        stamp %rdx
.endif
        mov miss_queue(%rip), %rax
        inc %eax
        mov %rax, miss_queue(%rip)
.if \is_watched
        mov USE_COUNT, %rdx
        cmp USE_LIMIT, %rdx
        jae 2f
.endif
        cmp $MISS_QUEUE_SIZE, %eax
        je 2f
        ret
2:      mov $last_level_drain, %r11d
        jmp at_helper

.if \is_watched
3:
4:
.else
3:      mov \cache + SLOT_TIME(%rax), %rcx
        stamp %rcx
        ret

        /* The first of two lines mostly has its slot. */
4:      find_slot %eax, %ecx
        sub \cache(%rcx), %rax
        cmp $64, %rax
        jae 5f
        mov \cache + SLOT_TIME(%rcx), %rcx
        stamp %rcx
        jmp 1b
.endif

5:      mov MISS_ADDRESS, %rax
        mov MISS_INSTRUCTION, %rdx
        mov MISS_FACTS, %ecx
        jmp at_\name
.endm

/* The Wait and the AccessKind, as they follow the size in a Miss. */
usual_path fetch, instruction_cache, 0x00100
usual_path read, data_cache, 0x10000
usual_path write, data_cache, 0x20000
usual_path watched_read, data_cache, 0x10000, 1
usual_path watched_write, data_cache, 0x20000, 1

        .section .rodata
        .p2align 5
way_numbers:
        .quad 0, 1, 2, 3, 4, 5, 6, 7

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
