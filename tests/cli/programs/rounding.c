/* Prints the result of each kind of arithmetic in each rounding mode. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef double Doubles __attribute__((vector_size(32)));
typedef float Floats __attribute__((vector_size(32)));

static volatile double third = 1.0 / 3, eleven = 11;
static volatile long large = (1L << 60) + 1;

#define ALL(a, b) ((a) + (b)), ((a) - (b)), ((a) * (b)), ((a) / (b))

static void print_bits(const void *numbers, size_t size)
{
    unsigned char bytes[4 * sizeof(Doubles)];
    memcpy(bytes, numbers, size);
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
}

static void print(void)
{
    const double a = third, b = eleven;
    const float c = (float)third, d = (float)eleven;
    const Doubles doubles[] = {ALL(((Doubles){a, b, -a, a}), ((Doubles){b, a, b, -b}))};
    const Floats left = {c, d, -c, c, c, d, -c, d}, right = {d, d, d, d, d, d, d, d};
    const Floats floats[] = {ALL(left, right)};
    const double scalars[] = {ALL(a, b), ALL(c, d),         sqrt(b),
                              sqrtf(d),  (double)large * a, (double)((long double)a / b)};
    print_bits(doubles, sizeof doubles);
    print_bits(floats, sizeof floats);
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        printf("%a ", scalars[i]);
    for (int i = 1; i < 40; i++)
        printf("%a %a ", fma(a, a * i, b - i), fmaf(c, c * (float)i, d - (float)i));
    puts("");
}

/* Valgrind would take the two divisions of one block for one. */
static void print_bounds(void)
{
    enum { USUAL = 0x1f80, DOWN = USUAL | 1 << 13, UP = USUAL | 2 << 13 };
    static const unsigned controls[] = {DOWN, UP, USUAL};
    double low = third, high = 0;
    __asm__("movapd %0, %1; ldmxcsr %3; divsd %2, %0; ldmxcsr %4; divsd %2, %1; ldmxcsr %5"
            : "+&x"(low), "=&x"(high)
            : "x"(eleven), "m"(controls[0]), "m"(controls[1]), "m"(controls[2]));
    printf("%a %a\n", low, high);
}

int main(void)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        fesetround(modes[i]);
        print();
    }
    print_bounds();
    return 0;
}
