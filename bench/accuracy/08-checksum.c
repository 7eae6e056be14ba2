/* Takes a CRC byte by byte, or with four tables. */
#include "pair.h"

enum { ROUNDS = 4000 };
enum { COUNT = 2048 };
static uint32_t table[4][256], words[COUNT];

static uint32_t step(uint32_t crc)
{
    return table[0][crc & 255] ^ crc >> 8;
}

APART static uint32_t checksum(uint32_t crc)
{
    for (int i = 0; i < COUNT; i++) {
        crc ^= words[i];
        if (AFTER)
            crc = table[3][crc & 255] ^ table[2][crc >> 8 & 255] ^ table[1][crc >> 16 & 255] ^
                  table[0][crc >> 24];
        else
            crc = step(step(step(step(crc))));
    }
    return crc;
}

int main(void)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < 256; i++) {
        uint32_t crc = i;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        table[0][i] = crc;
    }
    for (int level = 1; level < 4; level++)
        for (int i = 0; i < 256; i++)
            table[level][i] = step(table[level - 1][i]);
    fill_randomly(words, COUNT, UINT32_MAX);
    for (int round = 0; round < ROUNDS; round++)
        sum += checksum((uint32_t)round);
    return report(sum);
}
