#include "engine/core/address_space.h"

#include "engine/core/core.h"

#include <elf.h>

/* Addresses that differ by a multiple of this fall in the same sets of all but enormous caches. */
enum { ALIAS_DISTANCE = 16 << 20 };

extern const char _end[];

/*
 * A tool lies 1.4 GB up, and what the program maps beyond that starts where the tool ends.
 * configure finds CACHEGRIND_END.
 */
static void end_like_cachegrind(void)
{
    Addr end = VG_PGROUNDUP(_end);
    size_t gap = (VG_PGROUNDUP(CACHEGRIND_END) - end) % ALIAS_DISTANCE;
    if (gap > 0)
        VG_(am_create_reservation)(end, gap, SmFixed, 0);
}

static Elf64_auxv_t *find_auxiliary(uint64_t type)
{
    char **variable = VG_(client_envp);
    while (*variable)
        variable++;
    for (Elf64_auxv_t *entry = (void *)(variable + 1); entry->a_type != AT_NULL; entry++)
        if (entry->a_type == type)
            return entry;
    VG_(tool_panic)("the program's auxiliary vector is incomplete");
}

void *address_space_random_bytes(void)
{
    return (void *)find_auxiliary(AT_RANDOM)->a_un.a_val;
}

void address_space_set_program_path(const char *path)
{
    SysRes room =
        VG_(am_mmap_anon_float_client)(VG_(strlen)(path) + 1, VKI_PROT_READ | VKI_PROT_WRITE);
    tl_assert(!sr_isError(room));
    find_auxiliary(AT_EXECFN)->a_un.a_val = (Addr)VG_(strcpy)((char *)sr_Res(room), path);
}

/*
 * The loader reads up to three bytes past the end of LD_PRELOAD, and uses them as indexes. Where a
 * program has cleared the environment, that variable comes last, before the kernel's random bytes.
 */
static void clear_bytes_after_preload(void)
{
    enum { OVERREAD = 3 };
    char *libraries = VG_(getenv)("LD_PRELOAD");
    char *after = libraries ? libraries + VG_(strlen)(libraries) + 1 : NULL;
    if (after && after == address_space_random_bytes())
        VG_(memset)(after, 0, OVERREAD);
}

void address_space_init(void)
{
    end_like_cachegrind();
    clear_bytes_after_preload();
}

const char *address_space_program(void)
{
    Addr starts[STARTUP_SEGMENT_LIMIT];
    int count = VG_(am_get_segment_starts)(SkFileC, starts, STARTUP_SEGMENT_LIMIT);
    const char *path = count > 0 ? VG_(am_get_filename)(VG_(am_find_nsegment)(starts[0])) : NULL;
    return path ? path : "";
}
