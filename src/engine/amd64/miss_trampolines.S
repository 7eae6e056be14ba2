/* What translated code calls when its test for a hit fails. trampolines.h has the arguments. */
#include "engine/amd64/trampolines.inc"

/* The usual first level: its slots, and the slots and lines of its 64 sets of 8 ways. */
#define SLOTS_SIZE (1 << 20)
#define SLOT_TIME 8
#define SET_MASK 0xfc0
#define WAY_SLOTS SLOTS_SIZE
#define LINES (WAY_SLOTS + 4096)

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

#define FILTER_LINES miss_filter
#define FILTER_PAGES (miss_filter + 4 * 8192)
#define FILTER_COUNTS (FILTER_PAGES + 4 * 4096)
#define WAIT_COUNT 3

#define FETCH 0
#define READ 1
#define WRITE 2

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
        call *trampoline_helper
        jmp 1b
.endm

slow_path fetch, first_level_fetch
slow_path read, first_level_read
slow_path write, first_level_write
slow_path watched_read, line_watch_read
slow_path watched_write, line_watch_write

/*
 * The rest does as those functions for the commonest misses, with no register to save. Label 5
 * leaves an access to them.
 */

.macro  find_slot line, offset
        rorx $2, \line, \offset
        and $SLOTS_SIZE - 16, \offset
.endm

/* It leaves the time in %rax. */
.macro  stamp time:vararg
        lea 1(%r12), %rax
        mov %rax, \time
        add $2, %r12
.endm

/*
 * The Miss is filled in first, and holds the arguments until it is known to be one. It leaves the
 * last line in %rdx, and goes to `straddles` if there is another.
 */
.macro  start_miss kind, straddles
        mov miss_queue(%rip), %r11
        shl $5, %r11
        mov %rax, MISS_ADDRESS
.if \kind == FETCH
        mov %rax, MISS_INSTRUCTION
.else
        mov %rdx, MISS_INSTRUCTION
        /* The processor will mostly miss it too, and can wait for it meanwhile. */
        prefetcht0 (%rax)
.endif
        /* The Wait and the AccessKind follow the size. Only a read's Wait varies. */
.if \kind != READ
        movzbl %cl, %ecx
.endif
.if \kind == FETCH
        lea 0x100(%rcx), %edx
.else
        lea 0x10000 * \kind(%rcx), %edx
.endif
        mov %edx, MISS_FACTS
        movl $0, MISS_RESULTS
        movzbl %cl, %ecx
        lea -1(%rax, %rcx), %rdx
        and $-64, %rdx
        cmp %rdx, %rax
        jb \straddles
.endm

.macro  note_context
        mov current_tag(%rip), %eax
        mov %eax, MISS_TAG
        mov running_tally(%rip), %eax
        mov %eax, MISS_TALLY
.endm

.macro  give_up name
5:      mov MISS_ADDRESS, %rax
        mov MISS_INSTRUCTION, %rdx
        mov MISS_FACTS, %ecx
        jmp at_\name
.endm

/* It leaves the set's offset in %rcx, and gives up if the line may be there without a slot. */
.macro  find_set cache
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
.endm

/* Leaves the least time of four ways in `least`, with its way's number under it. */
.macro  find_least_time cache, least, first, others:vararg
        mov \cache + WAY_SLOTS + 8 * \first(%rcx), \least
        mov SLOT_TIME(\least), \least
        lea \first(, \least, 8), \least
.irp    way, \others
        mov \cache + WAY_SLOTS + 8 * \way(%rcx), %rax
        mov SLOT_TIME(%rax), %rax
        lea \way(, %rax, 8), %rax
        cmp \least, %rax
        cmovb %rax, \least
.endr
.endm

/* From the set's offset in %rcx to its oldest way. Gathering the times in vectors takes longer. */
.macro  find_oldest cache
        push %rdx
        find_least_time \cache, %r11, 0, 1, 2, 3
        find_least_time \cache, %rdx, 4, 5, 6, 7
        cmp %r11, %rdx
        cmovb %rdx, %r11
        pop %rdx
        and $7, %r11d
        shr $3, %ecx
        add %r11d, %ecx
.endm

/* Puts the address in %rdx into one table of the filter. If it is new there, %r11 becomes 1. */
.macro  replace_entry table, low_bits, index_bits
        rorx $\low_bits - 2, %edx, %eax
        and $(4 << \index_bits) - 4, %eax
        rorx $\low_bits + \index_bits, %rdx, %rcx
        cmp %ecx, \table(%rax)
        mov %ecx, \table(%rax)
        setne %al
        or %al, %r11b
.endm

.macro  filter_line
        replace_entry FILTER_LINES, 6, 13
        replace_entry FILTER_PAGES, 12, 12
.endm

/* Counts the Miss in the filter or in the queue, with no branch, which could not be predicted. */
.macro  filter_miss kind
        xor %r11d, %r11d
        filter_line
        mov miss_queue(%rip), %rax
        shl $5, %eax
        cmp %rdx, miss_queue + 8(%rax)
        jb 7f
6:      mov miss_queue(%rip), %rax
        rorx $32 - 5, %eax, %ecx
        movzbl miss_queue + 29(%rcx), %ecx
        add %r11d, %eax
        xor $1, %r11d
        add %r11, FILTER_COUNTS + 8 * WAIT_COUNT * \kind(, %rcx, 8)
.endm

/* %rax has the queue's new length. */
.macro  end_miss
        mov %rax, miss_queue(%rip)
        cmp $MISS_QUEUE_SIZE, %eax
        je drain
        ret
.endm

drain:  mov $last_level_drain, %r11d
        jmp *trampoline_helper

/* As first_level.c. It gives up if another line has the slot. */
.macro  usual_path name, slow_name, cache, kind, is_filtered
trampoline \name
        start_miss \kind, 4f
1:      find_slot %edx, %eax
        mov \cache(%rax), %rcx
        xor %rdx, %rcx
        jz 3f
        test $4 * SLOTS_SIZE - 64, %ecx
        jz 5f
        find_set \cache
.if !\is_filtered
        note_context
.endif
        find_oldest \cache
        mov %rdx, \cache + LINES(, %rcx, 8)
        /* A line of the next set belongs in another slot than the evicted one. */
        mov \cache + WAY_SLOTS(, %rcx, 8), %r11
        mov %rdx, %rax
        xor $64, %rax
        mov %rax, (%r11)
        find_slot %edx, %r11d
        add $\cache, %r11d
        mov %r11, \cache + WAY_SLOTS(, %rcx, 8)
        mov %rdx, (%r11)
        stamp SLOT_TIME(%r11)
.if \is_filtered
        filter_miss \kind
        end_miss
7:      sub $64, %rdx
        filter_line
        jmp 6b
.else
        mov miss_queue(%rip), %rax
        inc %eax
        end_miss
.endif

3:      mov %eax, %ecx
        stamp \cache + SLOT_TIME(%rcx)
        ret

        /* The first of two lines mostly has its slot. */
4:      find_slot %eax, %ecx
        sub \cache(%rcx), %rax
        cmp $64, %rax
        jae 5f
        stamp \cache + SLOT_TIME(%rcx)
        jmp 1b

        give_up \slow_name
.endm

usual_path usual_fetch, fetch, instruction_cache, FETCH, 0
usual_path usual_read, read, data_cache, READ, 0
usual_path usual_write, write, data_cache, WRITE, 0
usual_path filtered_fetch, fetch, instruction_cache, FETCH, 1
usual_path filtered_read, read, data_cache, READ, 1
usual_path filtered_write, write, data_cache, WRITE, 1

/* As find_oldest. Each time is compared as a double, which keeps the order. */
.macro  find_oldest_watched
        vmovdqa line_watch_times(%rcx), %ymm0
        vmovdqa line_watch_times + 32(%rcx), %ymm1
        vpsllq $3, %ymm0, %ymm0
        vpsllq $3, %ymm1, %ymm1
        vpor way_numbers(%rip), %ymm0, %ymm0
        vpor way_numbers + 32(%rip), %ymm1, %ymm1
        vminpd %ymm1, %ymm0, %ymm0
        vextractf128 $1, %ymm0, %xmm1
        vminpd %xmm1, %xmm0, %xmm0
        vunpckhpd %xmm0, %xmm0, %xmm1
        vminsd %xmm1, %xmm0, %xmm0
        vmovd %xmm0, %eax
        and $7, %eax
        shr $3, %ecx
        add %eax, %ecx
.endm

/* It leaves the LineBytes in %xmm2. */
.macro  start_use name, kind
        mov %rax, %r11
        sub line_watch_stack(%rip), %r11
        cmp line_watch_stack + 8(%rip), %r11
        jb at_\name
        mov $-1, %r11
        bzhi %rcx, %r11, %r11
        shlx %rax, %r11, %r11
        vmovq %r11, %xmm2
.if \kind == WRITE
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
        stamp (%rdx)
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

/* As line_watch.c. */
.macro  watched_path name, kind
trampoline usual_\name
        start_use \name, \kind
        start_miss \kind, 5f
        find_slot %edx, %eax
        cmp data_cache(%rax), %rdx
        je 5f
        find_set data_cache
        note_context
        find_oldest_watched
        mov data_cache + LINES(, %rcx, 8), %r11
        mov %rdx, data_cache + LINES(, %rcx, 8)
        find_slot %r11d, %eax
        xor $64, %r11
        mov %r11, data_cache(%rax)
        find_slot %edx, %eax
        mov %rdx, data_cache(%rax)
        lea line_watch_times(, %rcx, 8), %rdx
        mov %rdx, data_cache + SLOT_TIME(%rax)
        end_use
        mov miss_queue(%rip), %rax
        inc %eax
        mov USE_COUNT, %rdx
        cmp USE_LIMIT, %rdx
        jae 2f
        end_miss
2:      mov %rax, miss_queue(%rip)
        jmp drain
        give_up \name
.endm

watched_path watched_read, READ
watched_path watched_write, WRITE

        .section .rodata
        .p2align 5
way_numbers:
        .quad 0, 1, 2, 3, 4, 5, 6, 7

        .section .note.GNU-stack, "", @progbits
