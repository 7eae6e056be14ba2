"""Seeded x86-64 programs that print what their instructions compute, with no undefined result."""
import random

REGISTERS = [
    ("rax", "eax", "ax", "al"),
    ("rbx", "ebx", "bx", "bl"),
    ("rcx", "ecx", "cx", "cl"),
    ("rdx", "edx", "dx", "dl"),
    ("rsi", "esi", "si", "sil"),
    ("rdi", "edi", "di", "dil"),
    *[(f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 13)],
]
SIZES = ["qword", "dword", "word", "byte"]
CONDITIONS = "e ne b ae be a s ns l ge le g o no p np".split()
EDGES = [
    0,
    1,
    2,
    0x7F,
    0x80,
    0xFF,
    0x7FFF,
    0x8000,
    0xFFFF,
    2**31 - 1,
    2**31,
    2**32 - 1,
    2**63,
]
LANES = """pand por pxor pandn paddb paddw paddd paddq psubb psubw psubd psubq pmullw pmulld pcmpeqb
    pcmpeqw pcmpeqd pcmpeqq pcmpgtb pcmpgtw pcmpgtd pcmpgtq pminub pminuw pminud pminsb pminsw
    pminsd pmaxub pmaxuw pmaxud pmaxsb pmaxsw pmaxsd paddusb paddusw paddsb paddsw psubusb psubusw
    psubsb psubsw pavgb pavgw pmulhuw pmulhw punpcklbw punpcklwd punpckldq punpcklqdq punpckhbw
    punpckhwd punpckhdq punpckhqdq packsswb packuswb packssdw packusdw pshufb pmaddubsw pmaddwd
    pmuludq psadbw unpcklps unpckhpd""".split()
ROUNDS, GROUPS, DATA_SIZE = 40, 400, 1024

# r13 points to the output, r14 to data, and r15 counts rounds.
START = f"""
        .intel_syntax noprefix
        .text
        .globl _start
_start: lea r13, [output]
        lea r14, [data]
        mov r15d, {ROUNDS}
again:
"""
END = f"""
        add r14, 8
        dec r15d
        jnz again
        mov eax, 1
        mov edi, 1
        lea rsi, [output]
        mov rdx, r13
        sub rdx, rsi
        syscall
        mov eax, 60
        xor edi, edi
        syscall
        .bss
output: .zero {8 * ROUNDS * GROUPS}
scratch: .zero 1024
"""

# Adds one word, made from all registers, to the output.
SUMMARY = "\n".join(
    [
        "jmp 1f; 1: xor ebp, ebp",
        *[f"imul rbp, rbp, 1664525; add rbp, {names[0]}" for names in REGISTERS],
        *[f"vmovdqu [scratch + {32 * n}], ymm{n}" for n in range(16)],
        "mov ecx, 72; 1: imul rbp, rbp, 1664525; add rbp, [scratch - 8 + 8 * rcx]",
        "rol rbp, 9; dec ecx; jnz 1b",
        "mov [r13], rbp; add r13, 8; ret",
    ]
)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        # Once a program has set a rounding mode, its floats are left to valgrind's compiler.
        self.more_kinds = ["rounding"] if seed % 2 else []

    def pick(self, *choices):
        return self.random.choice(choices)

    def below(self, limit):
        return self.random.randrange(limit)

    def register(self, size=0):
        return self.pick(*REGISTERS)[size]

    def vector(self, kind="x"):
        return f"{kind}mm{self.below(16)}"

    def memory(self, size):
        return f"{size} ptr [r14 + {8 * self.below(DATA_SIZE // 8)}]"

    def operand(self, size):
        return self.pick(self.register(size), self.register(size), self.memory(SIZES[size]))

    def constant(self, size):
        limit = 1 << min(31, (64 >> size) - 1)
        return self.pick(0, 1, -1, 127, -128, limit - 1, -limit, self.below(2 * limit) - limit)

    def load(self):
        return f"mov {self.register()}, {self.memory('qword')}"

    def arithmetic(self):
        size = self.below(4)
        operation = self.pick("add", "sub", "and", "or", "xor", "cmp", "test")
        other = self.pick(self.operand(size), self.constant(size))
        return f"{operation} {self.register(size)}, {other}"

    def use_of_flags(self):
        size, condition = self.below(4), self.pick(*CONDITIONS)
        change = self.pick("", "", f"{self.pick('inc', 'dec', 'neg')} {self.register(size)}")
        between = self.pick(
            "", "", "jmp 1f; 1:", self.load(), f"jmp 1f; 1: {self.load()}; jmp 1f; 1:"
        )
        use = self.pick(
            f"set{condition} {self.register(3)}",
            f"cmov{condition} {self.register(size % 3)}, {self.operand(size % 3)}",
            f"j{condition} 1f; not {self.register()}; 1: setc {self.register(3)}",
            f"j{condition} 1f; {self.arithmetic()}; 1: setl {self.register(3)}",
            f"{self.pick('adc', 'sbb')} {self.register(size)}, {self.operand(size)}",
        )
        return f"{self.arithmetic()}; {change}; {between}; {use}"

    def shift(self):
        size, wide = self.below(4), self.below(2)
        return self.pick(
            f"{self.pick('shl', 'shr', 'sar', 'rol', 'ror')} {self.register(size)}, "
            + str(self.pick("cl", self.below(64 >> size))),
            f"{self.pick('shlx', 'shrx', 'sarx', 'bzhi', 'bextr')} {self.register(wide)}, "
            f"{self.operand(wide)}, {self.register(wide)}",
            f"{self.pick('shld', 'shrd')} {self.register(wide)}, {self.register(wide)}, cl",
        )

    def move(self):
        size, wide = self.below(4), self.below(2)
        place = f"[scratch + {512 + self.below(56)}]"
        return self.pick(
            f"mov {self.register(size)}, {self.pick(self.operand(size), self.constant(size))}",
            f"mov{self.pick('zx', 'sx')} {self.register(wide)}, {self.operand(self.pick(2, 3))}",
            f"movsxd {self.register()}, {self.operand(1)}",
            f"xchg {self.register(wide)}, {self.register(wide)}",
            f"{self.pick('mov', 'add', 'xor')} {self.pick('ah', 'bl', 'ch')}, "
            f"{self.pick('dh', 'al')}",
            f"{self.pick('mov', 'add')} {SIZES[size]} ptr {place}, "
            + str(self.pick(self.register(size), self.constant(size))),
            f"lea {self.register(wide)}, [{self.pick(self.register(), 0)} + "
            f"{self.pick(1, 2, 4, 8)} * {self.register()} + {self.constant(0)}]",
            self.pick("cbw", "cwde", "cdqe", "cdq", "cqo"),
        )

    def bits(self):
        wide = self.below(2)
        target = self.register(wide)
        return self.pick(
            f"{self.pick('lzcnt', 'tzcnt', 'popcnt', 'blsr', 'blsi')} "
            f"{target}, {self.operand(wide)}",
            f"or rsi, 256; {self.pick('bsf', 'bsr')} {target}, {REGISTERS[4][wide]}",
            f"{self.pick('andn', 'pext', 'pdep')} {target}, "
            f"{self.register(wide)}, {self.operand(wide)}",
            f"{self.pick('bswap', 'not')} {target}",
            f"{self.pick('bt', 'bts', 'btc')} {target}, {self.register(wide)}; setc al",
        )

    def product(self):
        size, wide = self.below(4), self.below(2)
        divisor = REGISTERS[4][wide]
        return self.pick(
            f"{self.pick('mul', 'imul')} {self.operand(size)}; seto bl",
            f"imul {self.register(size % 3)}, {self.operand(size % 3)}",
            f"imul {self.register(wide)}, {self.operand(wide)}, {self.constant(0)}",
            f"mulx {REGISTERS[0][wide]}, {REGISTERS[1][wide]}, {self.operand(wide)}",
            f"or esi, 256; movzx edx, dl; div {divisor}",
            f"or esi, 256; and esi, -3; {('cqo', 'cdq')[wide]}; idiv {divisor}",
        )

    def lanes(self):
        operation, kind = self.pick(*LANES), self.pick("x", "y")
        first, second, third = (self.vector(kind) for _ in range(3))
        shift = self.pick("psllw", "pslld", "psllq", "psrlw", "psrld", "psrlq", "psraw", "psrad")
        return self.pick(
            f"{operation} {self.vector()}, {self.vector()}",
            f"v{operation} {first}, {second}, {self.pick(third, self.memory(kind + 'mmword'))}",
            f"v{operation} {first}, {second}, {third}",
            f"v{shift} {first}, {second}, {self.below(70)}",
            f"vmovdqu {first}, {self.memory(kind + 'mmword')}",
            f"vmovdqu {first}, {self.memory(kind + 'mmword')}",
        )

    def shuffle(self):
        kind, byte = self.pick("x", "y"), self.below(256)
        first, second, third = (self.vector(kind) for _ in range(3))
        low, whole, other = self.vector(), self.vector("y"), self.vector("y")
        two = self.pick("pshufd", "pshuflw", "pslldq", "psrldq", "permilps")
        three = self.pick("palignr", "shufps", "shufpd", "pblendw", "pblendd")
        return self.pick(
            f"v{two} {first}, {second}, {byte}",
            f"v{three} {first}, {second}, {third}, {self.pick(byte, byte % 32)}",
            f"vpblendvb {first}, {second}, {third}, {self.vector(kind)}",
            f"vpbroadcast{self.pick(*'bwdq')} {first}, {low}",
            f"vpmov{self.pick('zx', 'sx')}{self.pick('bw', 'wd', 'dq', 'bd')} {first}, {low}",
            f"vpermd {whole}, {other}, {self.vector('y')}; vpermq {other}, {whole}, {byte}",
            f"vinserti128 {whole}, {other}, {low}, {byte % 2}",
            f"vextracti128 {low}, {whole}, {byte % 2}",
            f"v{self.pick('pmovmskb', 'movmskps', 'movmskpd')} {self.register(1)}, {first}",
            f"vptest {first}, {second}; setz al; setc bl",
            f"pinsr{self.pick(*'bwd')} {low}, {self.register(1)}, {byte % 4}",
            f"pextr{self.pick(*'bwd')} {self.register(1)}, {low}, {byte % 4}",
            f"movq {low}, {self.register()}; pextrq {self.register()}, {self.vector()}, 1",
            f"{self.pick('movss', 'movsd', 'movhlps', 'movlhps', 'movq')} {low}, {self.vector()}",
            f"movhpd {low}, {self.memory('qword')}",
            "vzeroupper",
        )

    def floats(self):
        """Its numbers come from odd integers, so none is a NaN, whose bits valgrind may change."""
        form = self.pick("ss", "sd", "ps", "pd")
        kind = "x" if form[0] == "s" else self.pick("x", "y")
        first, second, third = numbers = self.random.sample(range(16), 3)
        wide, scalar = self.below(2), "s" + form[1]
        loads = [
            f"or esi, 1; cvtsi2{scalar} xmm{n}, {REGISTERS[4][wide]}; "
            f"vbroadcast{scalar} ymm{n}, xmm{n};"
            f"mov rsi, {self.memory('qword')}"
            for n in numbers
        ]
        operation = self.pick(*"add sub mul div min max cmpeq cmplt cmple cmpunord cmpnlt".split())
        fused = f"vf{self.pick('m', 'nm')}{self.pick('add', 'sub')}{self.pick(132, 213, 231)}"
        all_three = f"{kind}mm{first}, {kind}mm{second}, {kind}mm{third}"
        # Valgrind may give a zero the other sign, and clears lanes that a processor keeps.
        after_fused = f"vpxor ymm{second}, ymm{second}, ymm{second}; "
        after_fused += f"vadd{form} {kind}mm{first}, {kind}mm{second}, {kind}mm{first}"
        use = self.pick(
            f"{operation}{form} xmm{first}, xmm{second}",
            f"v{operation}{form} {all_three}",
            f"{fused}{form} {all_three}; {after_fused}",
            f"mul{form} xmm{first}, xmm{first}; sqrt{form} xmm{second}, xmm{first}",
            f"ucomi{scalar} xmm{first}, xmm{second}; set{self.pick(*CONDITIONS)} al",
            f"cvt{scalar}2{self.pick('sd' if scalar == 'ss' else 'ss')} xmm{first}, xmm{second}",
            f"div{scalar} xmm{first}, xmm{second}; "
            f"cvt{self.pick('t', '')}{scalar}2si {self.register(wide)}, xmm{first}",
        )
        return "; ".join([*loads, use])

    def rounding(self):
        set_mode = "mov dword ptr [scratch + 600], %d; ldmxcsr [scratch + 600]; jmp 1f; 1:"
        return f"""{set_mode % (0x1F80 | self.below(4) << 13)}
            cvtsi2sd xmm1, {self.register()}; cvtsd2ss xmm2, xmm1; cvtsd2si rax, xmm1
            {self.floats()}
            {set_mode % 0x1F80}"""

    def group(self):
        """Few kinds, as a block with one operation that the engine lacks is left to valgrind."""
        kinds = """arithmetic use_of_flags use_of_flags shift move move bits product lanes lanes
            shuffle floats"""
        chosen = ["load", *self.random.sample(kinds.split() + self.more_kinds, 2)]
        lines = [getattr(self, self.pick(*chosen))() for _ in range(self.pick(3, 9, 30))]
        return "\n".join([*lines, "call summary"])

    def word(self):
        edge = self.pick(*EDGES)
        return self.pick(edge, -edge % 2**64, self.below(2**64), self.below(2**64))

    def program(self):
        clear = "; ".join(f"xor {names[1]}, {names[1]}" for names in REGISTERS)
        words = ", ".join(str(self.word()) for _ in range(DATA_SIZE // 8 + ROUNDS + 4))
        groups = [self.group() for _ in range(GROUPS)]
        ending = [END, ".data", f"data: .quad {words}", ".text", "summary:", SUMMARY, ""]
        return "\n".join([START, clear, *groups, *ending])
