/* Stands in for valgrind's core with libc, for the engine's readers that are compiled into a
 * target.
 */
#pragma once

#include "engine/core/text.c" /* NOLINT(bugprone-suspicious-include) */

#undef MIN
#undef MAX

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void *VG_(malloc)(const HChar *purpose UNUSED, SizeT size)
{
    return g_malloc(size);
}

void VG_(free)(void *block)
{
    g_free(block);
}

SizeT VG_(strlen)(const HChar *text)
{
    return strlen(text);
}

Int VG_(strcmp)(const HChar *first, const HChar *second)
{
    return strcmp(first, second);
}

Int VG_(memcmp)(const void *first, const void *second, SizeT size)
{
    return memcmp(first, second, size);
}

HChar *VG_(strchr)(const HChar *text, HChar part)
{
    return strchr(text, part);
}

HChar *VG_(strstr)(const HChar *text, const HChar *part)
{
    return strstr(text, part);
}

SysRes VG_(pread)(Int descriptor, void *bytes, Int count, OffT offset)
{
    ssize_t size = pread(descriptor, bytes, (size_t)count, offset);
    return (SysRes){._isError = size < 0, ._val = (UWord)size};
}

Int VG_(fstat)(Int descriptor, struct vg_stat *status)
{
    *status = (struct vg_stat){.size = lseek(descriptor, 0, SEEK_END)};
    return 0;
}
