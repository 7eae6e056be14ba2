/* The ChaCha20 block function, with a 64-bit counter and a 64-bit nonce. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t words[8];
} ChachaKey;

typedef union {
    uint32_t words[16];
    uint8_t bytes[64];
} ChachaBlock;

static inline void chacha_mix(uint32_t *sum, uint32_t term, uint32_t *rotated, unsigned bits)
{
    *sum += term;
    *rotated ^= *sum;
    *rotated = *rotated << bits | *rotated >> (32 - bits);
}

/* Even rounds mix the columns of the 4 by 4 words, and odd ones the diagonals. */
static inline void chacha_round(uint32_t *words, size_t slant)
{
    for (size_t column = 0; column < 4; column++) {
        uint32_t *a = &words[column];
        uint32_t *b = &words[4 + (column + slant) % 4];
        uint32_t *c = &words[8 + (column + 2 * slant) % 4];
        uint32_t *d = &words[12 + (column + 3 * slant) % 4];
        chacha_mix(a, *b, d, 16);
        chacha_mix(c, *d, b, 12);
        chacha_mix(a, *b, d, 8);
        chacha_mix(c, *d, b, 7);
    }
}

static inline ChachaBlock chacha_block(const ChachaKey *key, uint64_t nonce, uint64_t counter)
{
    ChachaBlock start = {{0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, [12] = (uint32_t)counter,
                          (uint32_t)(counter >> 32), (uint32_t)nonce, (uint32_t)(nonce >> 32)}};
    for (size_t i = 0; i < 8; i++)
        start.words[4 + i] = key->words[i];
    ChachaBlock result = start;
    for (size_t round = 0; round < 10; round++) {
        chacha_round(result.words, 0);
        chacha_round(result.words, 1);
    }
    for (size_t i = 0; i < 16; i++)
        result.words[i] += start.words[i];
    return result;
}
