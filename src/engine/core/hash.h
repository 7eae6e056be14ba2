/* A fast hash that notices damage and tells settings apart. It does not resist an attacker. */
#pragma once

#include "engine/core/basics.h"

static inline uint64_t hash_mix(uint64_t first, uint64_t second)
{
    __extension__ unsigned __int128 product = first ^ UINT64_C(0x9e3779b97f4a7c15);
    product *= second ^ UINT64_C(0xd6e8feb86659fd93);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_bytes(uint64_t seed, const void *start, size_t size)
{
    const uint8_t *bytes = start;
    uint64_t hash = hash_mix(seed, size);
    uint64_t words[2];
    for (; size >= sizeof words; bytes += sizeof words, size -= sizeof words) {
        __builtin_memcpy(words, bytes, sizeof words);
        /* No product waits for another. */
        hash = hash * 5 + hash_mix(words[0] + size, words[1]);
    }
    words[0] = words[1] = 0;
    if (size >= sizeof *words)
        __builtin_memcpy(words, bytes, sizeof *words);
    if (size % sizeof *words != 0)
        copy_bytes(&words[1], bytes + size - size % sizeof *words, size % sizeof *words);
    return hash_mix(hash ^ words[0], words[1]) + hash;
}
