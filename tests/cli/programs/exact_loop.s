# 1 + 4 x 1,000,000 + 3 instructions, with no libc.
        .globl _start
_start: mov $1000000, %ecx
again:  test %ecx, %ecx
        jz done
        dec %ecx
        jnz again
done:   mov $60, %eax
        xor %edi, %edi
        syscall
