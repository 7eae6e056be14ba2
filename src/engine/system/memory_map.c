#include "engine/system/memory_map.h"

#include "engine/core/own_files.h"
#include "engine/core/text.h"
#include "engine/system/path_arguments.h"

#define MAP_PATH "/proc/self/maps"

extern const char __ehdr_start[], _end[];

enum { CLOSE_ON_EXEC = 02000000 };

/* As the kernel does, it starts each path at one column. */
static void write_segment(int file, const NSegment *segment)
{
    /* The program is given one page of the engine's code. */
    bool is_of_engine = segment->start >= (Addr)__ehdr_start && segment->start < (Addr)_end;
    const char *path = is_of_engine ? NULL : VG_(am_get_filename)(segment);
    NSegment of_file = path ? *segment : (NSegment){0};
    /* Nothing shows where benchcli is installed. */
    if (path && VG_STREQ(path, own_files_preload())) {
        path = own_files_preload_name();
        of_file.dev = of_file.ino = 0;
    }
    char start[128];
    char line[VKI_PATH_MAX + sizeof start];
    VG_(sprintf)
    (start, "%08lx-%08lx %c%c%c%c %08llx %02llx:%02llx %llu", segment->start, segment->end + 1,
     segment->hasR ? 'r' : '-', segment->hasW ? 'w' : '-', segment->hasX ? 'x' : '-',
     segment->kind == SkShmC ? 's' : 'p', (ULong)of_file.offset, of_file.dev >> 8 & 0xfff,
     (of_file.dev & 0xff) | (of_file.dev >> 12 & 0xfff00), of_file.ino);
    UInt length = path ? VG_(snprintf)(line, sizeof line, "%-72s %s\n", start, path)
                       : VG_(snprintf)(line, sizeof line, "%s \n", start);
    VG_(write)(file, line, (Int)length);
}

static void write_map(int file)
{
    enum { KINDS = SkAnonC | SkFileC | SkShmC };
    Addr one = 0;
    int count = VG_(am_get_segment_starts)(KINDS, &one, 1);
    /* The allocation may itself split a segment. */
    int room = MAX(-count, 1) + 2;
    Addr *starts = VG_(malloc)("memory_map", (size_t)room * sizeof *starts);
    count = VG_(am_get_segment_starts)(KINDS, starts, room);
    for (int i = 0; i < count; i++)
        write_segment(file, VG_(am_find_nsegment)(starts[i]));
    VG_(free)(starts);
}

void memory_map_after_system_call(const SystemCall *call)
{
    Addr opened = path_arguments_opened(call);
    if (!opened || sr_isError(call->result))
        return;
    char path[sizeof MAP_PATH + 1];
    read_string(opened, path, sizeof path);
    if (!VG_STREQ(path, MAP_PATH))
        return;
    SysRes made = SYSTEM_CALL(__NR_memfd_create, (Addr) "maps");
    if (sr_isError(made))
        return;
    int file = (int)sr_Res(made);
    write_map(file);
    VG_(lseek)(file, 0, VKI_SEEK_SET);
    SYSTEM_CALL(__NR_dup3, (UWord)file, sr_Res(call->result), CLOSE_ON_EXEC);
    VG_(close)(file);
}
