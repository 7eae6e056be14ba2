/* Runs byte code with a switch, or with a table of functions. */
#include "pair.h"

enum { ROUNDS = 60000 };
enum { LENGTH = 300 };
static uint32_t code[LENGTH];

static uint64_t add(uint64_t value)
{
    return value + 17;
}

static uint64_t triple(uint64_t value)
{
    return value * 3;
}

static uint64_t fold(uint64_t value)
{
    return value ^ value >> 7;
}

static uint64_t invert(uint64_t value)
{
    return ~value;
}

static uint64_t rotate(uint64_t value)
{
    return value << 5 | value >> 59;
}

static uint64_t by_switch(uint32_t operation, uint64_t value)
{
    switch (operation) {
    case 0:
        return add(value);
    case 1:
        return triple(value);
    case 2:
        return fold(value);
    case 3:
        return invert(value);
    case 4:
        return rotate(value);
    default:
        return value;
    }
}

APART static uint64_t run(uint64_t value)
{
    static uint64_t (*const handlers[])(uint64_t) = {add, triple, fold, invert, rotate};
    for (int i = 0; i < LENGTH; i++)
        value = AFTER ? handlers[code[i]](value) : by_switch(code[i], value);
    return value;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(code, LENGTH, 5);
    for (int round = 0; round < ROUNDS; round++)
        sum = run(sum);
    return report(sum);
}
