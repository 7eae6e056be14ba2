#include "engine/runtimes/python/compiled_files.h"

#include "engine/core/address_space.h"
#include "engine/core/channel.h"
#include "engine/core/hooks.h"
#include "engine/core/text.h"
#include "engine/system/path_arguments.h"

#define CACHE_FOLDER "__pycache__/"

static NSegment python; /* all 0 in any other program */
static const char *interpreter;
static bool is_importing;

/* A program that embeds Python could not be asked to compile a module. */
void compiled_files_note_python(const NSegment *code)
{
    if (!skip_prefix(file_name_of(address_space_program()), "python"))
        return;
    python = *code;
    interpreter = VG_(strdup)("compiled_files", address_space_program());
}

static void open_code(GuestState *guest UNUSED)
{
    is_importing = true;
}

static bool is_name_of_open_code(Addr address)
{
    static const char name[] = "open_code";
    return address - python.start < INT32_MAX && is_readable(address, sizeof name) &&
           bytes_are_equal((const void *)address, name, sizeof name);
}

/*
 * An import reads a module with io.open_code, and other readers such as compileall do not. It has
 * no symbol, but the table of its module has it after its name.
 */
static void hook_open_code(void)
{
    Addr starts[STARTUP_SEGMENT_LIMIT * 4];
    int count = VG_(am_get_segment_starts)(SkFileC, starts, COUNT_OF(starts));
    for (int i = 0; i < count; i++) {
        const NSegment *data = VG_(am_find_nsegment)(starts[i]);
        if (data->ino != python.ino || !data->hasW)
            continue;
        for (const Addr *word = (const Addr *)data->start; (Addr)(word + 1) < data->end; word++)
            if (word[1] - python.start <= python.end - python.start && is_name_of_open_code(*word))
                hooks_add(word[1], open_code);
    }
}

static bool is_in_library(const char *path)
{
    return VG_(strstr)(path, "/lib/python") || VG_(strstr)(path, "/lib64/python") ||
           VG_(strstr)(path, "-packages/");
}

typedef enum { COMPILED_STALE, COMPILED_FRESH, COMPILED_NEVER_CHECKED } CompiledState;

/* A file that is checked by a hash of its source is taken to be stale. */
static CompiledState find_state(const char *compiled, const char *source)
{
    enum { BY_TIME = 0, NEVER_CHECKED = 1 };
    struct {
        uint32_t magic, flags, time, size;
    } header = {0};
    struct vg_stat status;
    int file = VG_(fd_open)(compiled, VKI_O_RDONLY, 0);
    if (file < 0)
        return COMPILED_STALE;
    VG_(read)(file, &header, sizeof header);
    VG_(close)(file);
    bool is_fresh = header.flags == BY_TIME && !sr_isError(VG_(stat)(source, &status)) &&
                    header.time == (uint32_t)status.mtime && header.size == (uint32_t)status.size;
    return header.flags == NEVER_CHECKED ? COMPILED_NEVER_CHECKED
           : is_fresh                    ? COMPILED_FRESH
                                         : COMPILED_STALE;
}

/* FOLDER/NAME.py has FOLDER/__pycache__/NAME.TAG.pyc. */
static bool find_source(const char *compiled, char source[VKI_PATH_MAX])
{
    const char *name = file_name_of(compiled);
    VG_(strcpy)(source, compiled);
    source[name - compiled] = '\0';
    if (!has_suffix(name, ".pyc") || !has_suffix(source, CACHE_FOLDER))
        return false;
    char *own_name = source + (name - compiled) - VG_(strlen)(CACHE_FOLDER);
    VG_(strcpy)(VG_(strchr)(VG_(strcpy)(own_name, name), '.'), ".py");
    return true;
}

static const char *find_substitute(const char *compiled)
{
    static char answer[VKI_PATH_MAX];
    char source[VKI_PATH_MAX];
    char real[VKI_PATH_MAX];
    if (!find_source(compiled, source))
        return NULL;
    /* The user's fresh files are replaced too, as they differ a little by how they were made. */
    CompiledState state = find_state(compiled, source);
    if (state == COMPILED_NEVER_CHECKED || (state == COMPILED_FRESH && is_in_library(source)))
        return NULL;
    const char *start = *source == '/' ? "root" : "cwd";
    if (!path_arguments_redirect(VKI_AT_FDCWD, source, true, real))
        VG_(snprintf)(real, sizeof real, "/proc/%d/%s/%s", VG_(getpid)(), start, source);
    char question[2 * VKI_PATH_MAX];
    VG_(snprintf)
    (question, sizeof question, "%s\n%s\n%s\n%s", interpreter, real, source,
     file_name_of(compiled));
    channel_ask(ENGINE_BYTECODE, question, answer);
    if (!*answer && state == COMPILED_STALE)
        channel_send(ENGINE_PYTHON_COMPILES, NULL, 0, file_name_of(source));
    return *answer ? answer : NULL;
}

const char *compiled_files_find_substitute(const SystemCall *call)
{
    static bool has_hook;
    Addr opened = python.start ? path_arguments_opened(call) : 0;
    /* Python lists a folder before it imports from it. By then the loader has filled the table. */
    if (python.start && !has_hook && call->number == __NR_getdents64) {
        has_hook = true;
        hook_open_code();
    }
    if (!opened || !is_importing)
        return NULL;
    is_importing = false;
    char path[VKI_PATH_MAX];
    read_string(opened, path, sizeof path);
    return find_substitute(path);
}
