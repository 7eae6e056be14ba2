#include "support.h"

#include "engine/core/chacha.h"

/* The block in section 2.3.2 of RFC 8439, whose counter and nonce are split differently. */
Test(chacha, gives_the_published_block)
{
    ChachaKey key;
    for (size_t i = 0; i < sizeof key; i++)
        ((uint8_t *)&key)[i] = i;
    ChachaBlock block = chacha_block(&key, 0x4a000000, UINT64_C(0x0900000000000001));
    cr_assert_eq(block.words[0], 0xe4e7f110);
    cr_assert_eq(block.words[7], 0x4e6cd4c3);
    cr_assert_eq(block.words[15], 0x4e3c50a2);
}
