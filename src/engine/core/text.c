#include "engine/core/text.h"

const char *skip_prefix(const char *text, const char *prefix)
{
    while (*prefix && *prefix == *text)
        prefix++, text++;
    return *prefix ? NULL : text;
}

bool has_suffix(const char *text, const char *suffix)
{
    size_t length = VG_(strlen)(text);
    size_t suffix_length = VG_(strlen)(suffix);
    return length >= suffix_length && VG_STREQ(text + length - suffix_length, suffix);
}

const char *file_name_of(const char *path)
{
    /* Valgrind's strrchr never finds the first character. */
    const char *name = path + VG_(strlen)(path);
    while (name > path && name[-1] != '/')
        name--;
    return name;
}

bool is_readable(Addr address, size_t size)
{
    return VG_(am_is_valid_for_client)(address, size, VKI_PROT_READ);
}

void read_string(Addr address, char *text, size_t size)
{
    size_t length = 0;
    for (; length < size - 1; length++, address++) {
        if (length == 0 || address % VKI_PAGE_SIZE == 0) {
            const NSegment *segment = VG_(am_find_nsegment)(address);
            if (!segment || !segment->hasR)
                break;
        }
        if (!(text[length] = *(const char *)address))
            break;
    }
    text[length] = '\0';
}
