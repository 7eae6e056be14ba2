/* Newer glibcs give strtoull a name that musl lacks, so the probes read numbers by themselves. */
#pragma once

#include <stdint.h>

static inline uint64_t probe_read_number(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    uint64_t number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = 10 * number + (uint64_t)(*text - '0');
    return number;
}
