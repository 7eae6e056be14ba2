#include "run/tool/native/stack_reader.h"

#include "base/text.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

enum { DEPTH_LIMIT = 64 };

typedef struct {
    uint64_t end;
    CodeMapping mapping;
    uint64_t start;
} CodeRange;

struct StackReader {
    pid_t process;
    CodeMap *code;
    char *code_lines; /* of /proc/PID/maps, from which the next two were made */
    Dwfl *dwfl;
    GArray *ranges; /* of CodeRange */
    GArray *frames; /* that are being read */
};

StackReader *stack_reader_new(pid_t process, CodeMap *code)
{
    StackReader *reader = g_new(StackReader, 1);
    *reader = (StackReader){process, code, .ranges = g_array_new(FALSE, FALSE, sizeof(CodeRange))};
    return reader;
}

void stack_reader_free(void *data)
{
    StackReader *reader = data;
    g_free(reader->code_lines);
    dwfl_end(reader->dwfl);
    g_array_unref(reader->ranges);
    g_free(reader);
}

static char *read_code_lines(pid_t process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", process);
    g_autofree char *maps = NULL;
    GString *lines = g_string_new("");
    g_file_get_contents(path, &maps, NULL, NULL);
    for (Slice rest = slice_of(maps ? maps : ""); rest.length > 0;) {
        Slice line = slice_take_until(&rest, '\n');
        if (slice_contains(line, "xp "))
            g_string_append_c(g_string_append_len(lines, line.start, (gssize)line.length), '\n');
    }
    return g_string_free(lines, FALSE);
}

static uint64_t take_number(Slice *line, char end, guint base)
{
    return g_ascii_strtoull(slice_take_until(line, end).start, NULL, base);
}

/* START-END RIGHTS OFFSET DEVICE INODE PATH */
static void add_range(StackReader *reader, Slice line)
{
    EngineMapping mapping = {.start = take_number(&line, '-', 16)};
    CodeRange range = {take_number(&line, ' ', 16), .start = mapping.start};
    slice_take_until(&line, ' ');
    mapping.offset = take_number(&line, ' ', 16);
    slice_take_until(&line, ' ');
    mapping.inode = take_number(&line, ' ', 10);
    range.mapping =
        code_map_open(reader->code, &mapping, mapping.inode ? slice_trim(line) : slice_of(""));
    g_array_append_val(reader->ranges, range);
}

/* Unwinding needs only the files themselves, and libdw would ask the network for others. */
static int find_no_debug_file(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
                              const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                              const char *file G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                              GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

static void follow_mappings(StackReader *reader)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debug_file};
    g_autofree char *lines = read_code_lines(reader->process);
    if (g_strcmp0(lines, reader->code_lines) == 0)
        return;
    g_array_set_size(reader->ranges, 0);
    for (Slice rest = slice_of(lines); rest.length > 0;)
        add_range(reader, slice_take_until(&rest, '\n'));
    text_replace(&reader->code_lines, g_steal_pointer(&lines));
    dwfl_end(reader->dwfl);
    reader->dwfl = dwfl_begin(&callbacks);
    dwfl_linux_proc_report(reader->dwfl, reader->process);
    dwfl_report_end(reader->dwfl, NULL, NULL);
    dwfl_linux_proc_attach(reader->dwfl, reader->process, true);
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
    const StackReader *reader = context;
    Dwarf_Addr address = 0;
    if (!dwfl_frame_pc(frame, &address, NULL))
        return DWARF_CB_ABORT;
    CodePlace place = {.address = address};
    for (size_t i = 0; i < reader->ranges->len; i++) {
        const CodeRange *range = &g_array_index(reader->ranges, CodeRange, i);
        if (range->start <= place.address && place.address < range->end)
            place.mapping = range->mapping;
    }
    g_array_append_val(reader->frames, place);
    return reader->frames->len < DEPTH_LIMIT ? DWARF_CB_OK : DWARF_CB_ABORT;
}

GArray *stack_reader_read(StackReader *reader, pid_t thread)
{
    if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) != 0)
        return NULL;
    ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(thread, &status, __WALL)) < 0 || !WIFSTOPPED(status))
        return NULL;
    follow_mappings(reader);
    reader->frames = g_array_new(FALSE, FALSE, sizeof(CodePlace));
    dwfl_getthread_frames(reader->dwfl, thread, take_frame, reader);
    /* It may have stopped for a signal, which it must still get. */
    long signal_number = status >> 16 == 0 ? WSTOPSIG(status) : 0;
    /* One that was killed meanwhile is kept from its parent until its tracer has seen that. */
    if (ptrace(PTRACE_DETACH, thread, NULL, signal_number) != 0)
        TEMP_FAILURE_RETRY(waitpid(thread, NULL, __WALL));
    return reader->frames;
}
