/* Reads a file in pieces of 256 bytes, or of 16 KB. */
#include <unistd.h>

#include "pair.h"

enum { ROUNDS = 78 };
enum { SIZE = 1 << 19, PIECE = AFTER ? 16384 : 256 };
static unsigned char contents[SIZE], piece[PIECE];

int main(void)
{
    uint64_t sum = 0;
    FILE *file = tmpfile();
    memset(contents, 'x', SIZE);
    if (!file || write(fileno(file), contents, SIZE) != SIZE)
        abort();
    for (int round = 0; round < ROUNDS; round++)
        for (off_t at = 0; pread(fileno(file), piece, PIECE, at) == PIECE; at += PIECE)
            for (int i = 0; i < PIECE; i += 2)
                sum += piece[i];
    fclose(file);
    return report(sum);
}
