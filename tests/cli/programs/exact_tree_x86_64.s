# A fork, an exec, two threads and marks, all by raw system calls. The comments count instructions.
.macro  work steps                      # 1 + 2 x steps
        mov $\steps, %ecx
1:      dec %ecx
        jnz 1b
.endm

.macro  mark text                       # 4
        .data
1:      .asciz "/dev/null/benchcli/\text"
        .text
        mov $21, %eax
        mov $1b, %edi
        xor %esi, %esi
        syscall
.endm

.macro  leave_by number                 # 3
        mov $\number, %eax
        xor %edi, %edi
        syscall
.endm

        .globl _start
_start: cmpq $2, (%rsp)                 # 2
        je second
        mark "begin/outer"
        work 100
        mov $57, %eax                   # 2: fork
        syscall
        test %eax, %eax                 # 2 in each
        jz child
        mov $61, %eax                   # 6: wait
        mov $-1, %edi
        xor %esi, %esi
        xor %edx, %edx
        xor %r10d, %r10d
        syscall
        mark "end/outer"

        mark "begin/main"
        mov $56, %eax                   # 5: a thread, whose end clears `running`
        mov $0x210f00, %edi
        mov $stack, %esi
        mov $running, %r10d
        syscall
        test %eax, %eax                 # 2 in each
        jz thread
        mov $202, %eax                  # 6: wait for that
        mov $running, %edi
        xor %esi, %esi
        mov $1, %edx
        xor %r10d, %r10d
        syscall
        mark "end/main"
        leave_by 231

child:  work 200
        mov 8(%rsp), %rdi               # 7: exec this program, with an argument
        mov $arguments, %esi
        mov %rdi, (%rsi)
        mov %rdi, 8(%rsi)
        xor %edx, %edx
        mov $59, %eax
        syscall

second: mark "begin/inner"
        work 300
        mark "end/inner"
        leave_by 231

thread: mark "count/n=1"
.ifdef THREAD_MARKS
        mark "begin/thread"
        work 400
        mark "count/n=10"
        mark "end/thread"
.else
        work 400
.endif
        leave_by 60

        .data
        .balign 16
running: .long 1
arguments: .zero 24
        .zero 4096
stack:
