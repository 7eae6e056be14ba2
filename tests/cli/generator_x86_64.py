"""Seeded x86-64 programs, with no libc, that do all that the simulation has a rule for."""
import random

SIZE = 4 << 20
HIGH = 0xC000000000
REGISTERS = ["rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"]
CONDITIONS = "e ne b ae be a s ns l ge le g o p".split()

# r15 is a random number, r14 and r13 point to low and high memory, r12 to writable code, and rbx
# to the place that a snippet works on.
START = f"""
        .intel_syntax noprefix
        .bss
        .balign 4096
low:    .zero {SIZE + 8192}
        .text
        .globl _start
map:    mov eax, 9
        mov r8, -1
        xor r9d, r9d
        syscall
        ret
_start: mov rdi, {HIGH}
        mov esi, {SIZE + 8192}
        mov edx, 3
        mov r10d, 0x32
        call map
        lea r13, [rax + 4096]
        mov rdi, {2 * HIGH}
        mov esi, 4096
        mov edx, 7
        mov r10d, 0x32
        call map
        mov r12, rax
        lea r14, [low + 4096]
        mov r15, 88172645463325252
        mov ebp, 300
        .irp register, {", ".join(REGISTERS)}
        mov \\register, r15
        .endr
again:
"""

# The output shows whether the program still computes the same.
END = f"""
        dec ebp
        jnz again
        .irp register, {", ".join(REGISTERS)}
        push \\register
        .endr
        mov eax, 1
        mov edi, 1
        mov rsi, rsp
        mov edx, {8 * len(REGISTERS)}
        syscall
        mov eax, 60
        xor edi, edi
        syscall
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def register(self):
        return self.pick(*REGISTERS)

    def place(self):
        return f"[rbx + {self.random.randrange(-70, 70)}]"

    def move_on(self):
        """The masks give hot lines, lines of one set, lines a megabyte apart, and any at all."""
        mask = self.pick(0xFF, 0x3FFF, 0xF03F, 0x30007F, 0x3F003C, SIZE - 1)
        return f"""imul r15, r15, 1664525; add r15, 1013904223; mov rbx, r15; shr rbx, 32
            and ebx, {mask}; add rbx, {self.pick("r13", "r14")}"""

    def scalar(self):
        size, part = self.pick(("byte", "b"), ("word", "w"), ("dword", "d"), ("qword", ""))
        place, register = f"{size} ptr {self.place()}", self.pick("r8", "r9", "r10") + part
        operation = self.pick("mov", "add", "adc", "sbb", "xor", "cmp", "test", "xchg")
        return self.pick(
            f"{operation} {register}, {place}",
            f"{operation} {place}, {register}",
            f"{self.pick('inc', 'dec', 'neg', 'not', 'shl', 'rcr')} {place}",
            f"mov {register}, {place}; mov {register}, 1",
        )

    def several(self):
        return "\n".join(self.scalar() for _ in range(self.random.randrange(2, 9)))

    def fixed_address(self):
        return f"add rax, [low + {self.pick(0, 4096, 1 << 20) + self.random.randrange(200)}]"

    def vector(self):
        return self.pick(
            f"movdqu xmm1, {self.place()}; paddq xmm2, xmm1; movdqu {self.place()}, xmm2",
            f"vpaddb ymm3, ymm3, {self.place()}; vmovdqu {self.place()}, ymm3",
            "vpmovmskb edx, ymm3; vmovq xmm4, r15; vpbroadcastq ymm4, xmm4; vpxor ymm3, ymm3, ymm4",
        )

    def masked(self):
        return "vmovq xmm5, r15; vpbroadcastq ymm5, xmm5; " + self.pick(
            f"vmaskmovps ymm6, ymm5, {self.place()}",
            f"vpmaskmovd {self.place()}, ymm5, ymm3",
            "vpsrld ymm7, ymm5, 24; vpgatherdd ymm6, [rbx + 4 * ymm7], ymm5",
            "mov rdi, rbx; maskmovdqu xmm2, xmm5",
        )

    def repeated(self):
        operation = self.pick("rep movsb", "rep stosq", "repe cmpsb", "repne scasb", "rep movsd")
        return f"mov ecx, r15d; shr ecx, 27; mov rsi, rbx; lea rdi, [r14 + 37]; {operation}"

    def atomic(self):
        return self.pick(
            f"lock xadd {self.place()}, r8",
            f"lock cmpxchg {self.place()}, r9d",
            f"lock or byte ptr {self.place()}, 3",
            "mov rsi, rbx; and rsi, -16; lock cmpxchg16b [rsi]",
            f"lock bts qword ptr {self.place()}, 5",
        )

    def through_helper(self):
        """In a block of its own, as valgrind cannot optimise x87 code beside a masked access."""
        return "jmp 1f; 1: %s; jmp 1f; 1:" % self.pick(
            f"fld1; fstp tbyte ptr {self.place()}",
            f"fld tbyte ptr {self.place()}; fstp st(0)",
            "mov rsi, rbx; and rsi, -16; fxsave [rsi]; fxrstor [rsi]",
        )

    def branch(self):
        first, second = self.pick(*CONDITIONS), self.pick(*CONDITIONS)
        test = self.pick(f"test r15d, {1 << self.random.randrange(31)}", "cmp r8, r9", "inc r10d")
        return f"{test}; j{first} 1f; j{second} 1f; adc rax, 3; {self.scalar()}; 1: setc r11b"

    def flags(self):
        return f"{self.scalar()}; {self.pick('inc r8', 'nop')}; jmp 1f; 1: pushf; pop rdx"

    def short_loop(self):
        return "mov ecx, r15d; shr ecx, 28; inc ecx; 1: add r8, [rbx + 8 * rcx]; " + self.pick(
            "dec ecx; jnz 1b", "loop 1b"
        )

    def indirect(self):
        jump = self.pick("jmp [4f + 8 * rsi]", "call [5f + 8 * rsi]")
        return f"""mov rsi, r15; shr rsi, 62; {jump}
            1: add r8, 1; 2: add r9, 2; jmp 3f; 6: ret; 7: inc r10; ret; 3:
            .data; 4: .quad 1b, 2b, 3b, 3b; 5: .quad 6b, 7b, 7b, 6b; .text"""

    def stack(self):
        saved = [self.register() for _ in range(self.random.randrange(1, 12))]
        return "; ".join([*(f"push {r}" for r in saved), *(f"pop {r}" for r in saved)])

    def rewritten(self):
        """Writes "add rax, N; ret", with another N now and then, and calls it."""
        return """mov esi, ebp; shr esi, 5; shl esi, 24; or esi, 0xc08348; mov [r12 + 62], esi
            mov byte ptr [r12 + 66], 0xc3; lea rsi, [r12 + 62]; call rsi"""

    def far_code(self):
        return f"jmp 1f; .zero {self.pick(3, 61, 2000, 4096)}; 1: .nops {self.pick(1, 9, 70)}"

    def program(self):
        kinds = """move_on move_on move_on scalar several several fixed_address vector masked
            repeated atomic through_helper branch branch flags short_loop indirect stack rewritten
            far_code"""
        snippets = [getattr(self, kind)() for kind in self.random.sample(kinds.split() * 15, 300)]
        return START + "\n".join([self.move_on(), *snippets]) + END
