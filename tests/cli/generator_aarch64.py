"""Seeded arm64 programs, with no libc, that do all that the simulation has a rule for."""
import random

SIZE = 4 << 20
REGISTERS = [f"x{number}" for number in range(9, 16)]
CONDITIONS = "eq ne lo hs ls hi mi pl lt ge le gt vs".split()

# x28 is a random number, x27 and x26 point to low and high memory, x25 to writable code, and x24 to
# the place that a snippet works on.
START = f"""
        .arch armv8.1-a
        .bss
        .balign 4096
low:    .zero {SIZE + 8192}
        .text
        .globl _start
map:    mov x8, #222
        mov x3, #0x32
        mov x4, #-1
        mov x5, #0
        svc 0
        ret
_start: mov x0, #0xc000000000
        mov x1, #{2 * SIZE}
        mov x2, #3
        bl map
        add x26, x0, #4096
        mov x0, #0x18000000000
        mov x1, #65536
        mov x2, #7
        bl map
        mov x25, x0
        adrp x27, low + 4096
        mov x28, #0x1234
        mov x23, #300
        .irp register, {", ".join(REGISTERS)}
        mov \\register, x28
        .endr
again:
"""

# The output shows whether the program still computes the same.
END = f"""
        subs x23, x23, #1
        b.ne again
        .irp register, {", ".join(REGISTERS)}
        stp \\register, x28, [sp, #-16]!
        .endr
        mov x8, #64
        mov x0, #1
        mov x1, sp
        mov x2, #{16 * len(REGISTERS)}
        svc 0
        mov x8, #93
        mov x0, #0
        svc 0
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def register(self):
        return self.pick(*REGISTERS)

    def place(self):
        return f"[x24, #{self.random.randrange(-70, 70)}]"

    def move_on(self):
        """The masks give hot lines, lines of one set, lines a megabyte apart, and any at all."""
        mask = self.pick(0xFF, 0x3FFF, 0xF03F, 0x30007F, 0x3F003C, SIZE - 1)
        return f"""mov x0, #0x660d; movk x0, #0x19, lsl 16; madd x28, x28, x0, x0
            mov x0, #{mask & 0xFFFF}; movk x0, #{mask >> 16}, lsl 16
            and x24, x0, x28, lsr 32; add x24, x24, {self.pick("x26", "x27")}"""

    def scalar(self):
        size, width = self.pick(("b", "w"), ("h", "w"), ("", "w"), ("", "x"))
        place, number = self.place(), self.register()[1:]
        return self.pick(
            f"ldur{size} {width}0, {place}; adcs x{number}, x{number}, x0",
            f"stur{size} {width}{number}, {place}",
            f"ldur{size} {width}0, {place}; eor x0, x0, x28; stur{size} {width}0, {place}",
            f"ldur{size} {width}0, {place}; mov x0, #1",
        )

    def several(self):
        return "\n".join(self.scalar() for _ in range(self.random.randrange(2, 9)))

    def pair(self):
        operands = self.pick("x9, x10", "w11, w12", "q0, q1", "d2, d3")
        return f"{self.pick('ldp', 'stp')} {operands}, [x24, #{16 * self.random.randrange(-4, 4)}]"

    def literal(self):
        return "ldr x0, 1f; add x9, x9, x0; b 2f; 1: .quad 77; 2:"

    def vector(self):
        lanes = self.pick("1 {v0.16b}", "1 {v0.4s-v3.4s}", "2 {v4.8h, v5.8h}", "4 {v0.8b-v3.8b}")
        return f"dup v4.2d, x28; {self.pick('ld', 'st')}{lanes}, [x24]; umov x13, v0.d[0]"

    def linked(self):
        return "and x1, x24, #-16; 1: " + self.pick(
            "ldxr x0, [x1]; add x0, x0, x9; stxr w2, x0, [x1]; cbnz w2, 1b",
            "ldaxrb w0, [x1]; stlxrb w2, w28, [x1]; cbnz w2, 1b",
            "ldxr w10, [x1]; clrex",
        )

    def atomic(self):
        return "and x1, x24, #-16; " + self.pick(
            "ldadd x9, x10, [x1]", "casal x11, x12, [x1]", "swpb w9, w13, [x1]", "ldar x14, [x1]"
        )

    def branch(self):
        test = self.pick(f"tst x28, #{1 << self.random.randrange(20, 60)}", "cmp x9, x10")
        first = self.pick(f"b.{self.pick(*CONDITIONS)} 1f", "tbz x28, #40, 1f", "cbz x11, 1f")
        return f"{test}; {first}; b.{self.pick(*CONDITIONS)} 1f; {self.scalar()}; 1: cset x15, cs"

    def short_loop(self):
        return """lsr x1, x28, #60; add x1, x1, #1
            1: ldr x0, [x24, x1, lsl 3]; add x9, x9, x0; subs x1, x1, #1; b.ne 1b"""

    def indirect(self):
        jump, targets = self.pick(("br", "1b, 2b, 3b, 3b"), ("blr", "6b, 7b, 7b, 6b"))
        return f"""adr x1, 4f; lsr x0, x28, #62; ldr x0, [x1, x0, lsl 3]; {jump} x0
            1: add x9, x9, #1; 2: add x10, x10, #2; b 3f; 6: ret; 7: add x11, x11, #1; ret; 3:
            b 5f; 4: .quad {targets}; 5:"""

    def stack(self):
        saved = [self.register() for _ in range(self.random.randrange(1, 8))]
        pushes = [f"stp {name}, x30, [sp, #-16]!" for name in saved]
        return "; ".join([*pushes, *(f"ldp {name}, x30, [sp], #16" for name in saved)])

    def rewritten(self):
        """Writes "add x9, x9, N; ret" in one of 64 rounds, with another N, and calls it."""
        return """add x1, x25, #60; ldr w0, [x1]; cbz w0, 1f; tst x23, #63; b.ne 2f
            1: mov w0, #0x0129; movk w0, #0x9100, lsl 16; orr w0, w0, w23, lsl 10
            mov w2, #0x03c0; movk w2, #0xd65f, lsl 16; stp w0, w2, [x1]
            dc cvau, x1; ic ivau, x1; dsb ish; isb; 2: blr x1"""

    def far_code(self):
        return (
            f"b 1f; .zero {self.pick(4, 60, 2000, 4096)}; 1: .rept {self.pick(1, 20)}; nop; .endr"
        )

    def program(self):
        kinds = """move_on move_on move_on scalar several several pair pair literal vector vector
            linked atomic branch branch short_loop indirect stack rewritten far_code"""
        snippets = [getattr(self, kind)() for kind in self.random.sample(kinds.split() * 15, 300)]
        return START + "\n".join([self.move_on(), *snippets]) + END
