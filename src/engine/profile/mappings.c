#include "engine/profile/mappings.h"

#include "engine/core/channel.h"
#include "engine/core/options.h"

typedef struct CodeFile {
    struct CodeFile *next;
    ULong device, inode;
    EngineFunction *functions;
    size_t count;
} CodeFile;

static CodeFile *files;

/* The addresses that the last mapping to be sent stands for. */
static Addr announced_start, announced_size;

void mappings_announce(Addr address)
{
    if (address - announced_start < announced_size)
        return;
    const NSegment *segment = VG_(am_find_nsegment)(address);
    EngineMapping mapping = {0};
    const char *path = segment ? VG_(am_get_filename)(segment) : NULL;
    if (path)
        mapping = (EngineMapping){segment->start, (uint64_t)segment->offset, segment->ino};
    channel_send(ENGINE_MAPPING, &mapping, sizeof mapping, path);
    announced_start = segment ? segment->start : address;
    announced_size = segment ? segment->end - segment->start + 1 : 1;
}

void mappings_forget(void)
{
    announced_size = 0;
}

void mappings_announce_new(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!options.wants_profile || !segment || segment->kind != SkFileC || !segment->hasX)
        return;
    mappings_forget();
    mappings_announce(address);
}

void mappings_announce_all(void)
{
    Addr starts[STARTUP_SEGMENT_LIMIT];
    int count = VG_(am_get_segment_starts)(SkFileC, starts, STARTUP_SEGMENT_LIMIT);
    for (int i = 0; i < count; i++)
        mappings_announce_new(starts[i]);
}

void *mappings_ask(EngineMessage question, Addr address, size_t *size)
{
    char path[VKI_PATH_MAX];
    mappings_forget();
    mappings_announce(address);
    channel_ask(question, "", path);
    int file = *path ? VG_(fd_open)(path, VKI_O_RDONLY, 0) : -1;
    *size = 0;
    if (file < 0)
        return NULL;
    struct vg_stat status = {0};
    VG_(fstat)(file, &status);
    void *content = VG_(malloc)("mappings", (size_t)status.size + 1);
    Int got = VG_(read)(file, content, (Int)status.size);
    *size = (size_t)MAX(got, 0);
    VG_(close)(file);
    return content;
}

static const CodeFile *find_file(const NSegment *segment)
{
    for (const CodeFile *file = files; file; file = file->next)
        if (file->device == segment->dev && file->inode == segment->ino)
            return file;
    CodeFile *file = VG_(malloc)("mappings", sizeof *file);
    *file = (CodeFile){files, segment->dev, segment->ino, NULL, 0};
    file->functions = mappings_ask(ENGINE_FUNCTIONS, segment->start, &file->count);
    file->count /= sizeof *file->functions;
    return files = file;
}

/* The answer for a place nearby is tried first, which mostly spares the search. */
static size_t count_functions_up_to(const CodeFile *file, uint64_t offset)
{
    enum { HINT_COUNT = 1 << 12, HINT_SPAN = 128 };
    static uint32_t hints[HINT_COUNT];
    uint32_t *hint = &hints[offset / HINT_SPAN % HINT_COUNT];
    const EngineFunction *functions = file->functions;
    if (*hint > 0 && *hint < file->count && functions[*hint - 1].offset <= offset &&
        offset < functions[*hint].offset)
        return *hint;
    size_t low = 0;
    for (size_t high = file->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (functions[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return *hint = (uint32_t)low;
}

CodeFunction mappings_find_function(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || segment->kind != SkFileC || !segment->hasX)
        return (CodeFunction){0};
    Addr bias = segment->start - (Addr)segment->offset;
    const CodeFile *file = find_file(segment);
    size_t count = count_functions_up_to(file, address - bias);
    if (count == 0)
        return (CodeFunction){0};
    const EngineFunction *function = &file->functions[count - 1];
    return (CodeFunction){bias + function->offset, function->size_without_lines,
                          function->patterns};
}
