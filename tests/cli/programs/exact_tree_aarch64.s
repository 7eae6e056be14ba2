// exact_tree_x86_64.s for Arm, with as many instructions in each part.
.macro  work steps                      // 1 + 2 x steps
        mov x9, #\steps
1:      subs x9, x9, #1
        b.ne 1b
.endm

// x2 is always 0 here, which asks only whether the file exists.
.macro  mark text                       // 4
        b 2f
1:      .asciz "/dev/null/benchcli/\text"
        .balign 4
2:      adr x1, 1b
        mov x8, #48
        svc 0
.endm

.macro  leave_by number                 // 3
        mov x8, #\number
        mov x0, #0
        svc 0
.endm

        .globl _start
_start: ldp x9, x19, [sp]               // 2
        tbz x9, #0, second
        mark "begin/outer"
        work 99
        mov x0, #17                     // 4, with one step less above: fork
        mov x1, #0
        mov x8, #220
        svc 0
        cmp x0, #0                      // 2 in each
        b.eq child
        mov x8, #260                    // 6: wait
        mov x0, #-1
        mov x1, #0
        mov x2, #0
        mov x3, #0
        svc 0
        mark "end/outer"

        mark "begin/main"
        mov x8, #220                    // 5: a thread, whose end clears `running`
        ldr x0, =0x250f00
        adr x1, stack
        adr x4, running
        svc 0
        cmp x0, #0                      // 2 in each
        b.eq thread
        mov x8, #98                     // 6: wait for that
        mov x0, x4
        mov x1, #0
        mov x2, #1
        svc 0
        mov x2, #0
        mark "end/main"
        leave_by 94

child:  work 200
        mov x0, x19                     // 7: exec this program, with an argument
        adr x1, arguments
        str x0, [x1]
        str x0, [x1, #8]
        mov x2, #0
        mov x8, #221
        svc 0

second: mark "begin/inner"
        work 300
        mark "end/inner"
        leave_by 94

thread: mark "count/n=1"
.ifdef THREAD_MARKS
        mark "begin/thread"
        work 400
        mark "count/n=10"
        mark "end/thread"
.else
        work 400
.endif
        leave_by 93

        .data
        .balign 16
running: .quad 1
arguments: .zero 24
        .zero 4096
stack:
