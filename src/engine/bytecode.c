#include "engine/bytecode.h"

#include "engine/address_space.h"
#include "engine/channel.h"
#include "engine/fixed_paths.h"
#include "engine/marks.h"
#include "engine/path_arguments.h"
#include "engine/text.h"

#define CACHE_FOLDER "__pycache__"

static const char *python; /* NULL in any other program */

/* An import is known by the stat calls that come just before it opens a file or a folder. */
static char checked[VKI_PATH_MAX];
static size_t check_count;

static Word listing = -1; /* the descriptor of a folder that an import is searching */

void bytecode_init(void)
{
    const char *program = address_space_program();
    if (skip_prefix(file_name_of(program), "python") || skip_prefix(file_name_of(program), "pypy"))
        python = VG_(strdup)("bytecode", program);
}

static bool is_in_library(const char *path)
{
    return VG_(strstr)(path, "/lib/python") || VG_(strstr)(path, "/lib64/python") ||
           VG_(strstr)(path, "-packages/");
}

static bool is_fresh(const char *compiled, const char *source)
{
    struct {
        uint32_t magic, flags, time, size;
    } header = {0};
    struct vg_stat status;
    int file = VG_(fd_open)(compiled, VKI_O_RDONLY, 0);
    if (file < 0)
        return false;
    VG_(read)(file, &header, sizeof header);
    VG_(close)(file);
    bool is_checked_by_hash = header.flags != 0;
    return is_checked_by_hash ||
           (!sr_isError(VG_(stat)(source, &status)) && header.time == (uint32_t)status.mtime &&
            header.size == (uint32_t)status.size);
}

/* FOLDER/NAME.py has FOLDER/__pycache__/NAME.TAG.pyc. */
static bool is_compiled_from(const char *compiled, const char *source)
{
    if (!has_suffix(source, ".py") || !has_suffix(compiled, ".pyc"))
        return false;
    const char *name = file_name_of(source);
    size_t folder_length = (size_t)(name - source);
    const char *rest = VG_(strncmp)(compiled, source, folder_length) == 0
                           ? skip_prefix(compiled + folder_length, CACHE_FOLDER "/")
                           : NULL;
    return rest && VG_(strncmp)(rest, name, VG_(strlen)(name) - VG_(strlen)("py")) == 0;
}

/* An installed library keeps its own files, if they are fresh. The user's hold real paths. */
static const char *find_substitute(const char *compiled, const char *source)
{
    static char answer[VKI_PATH_MAX];
    if (!is_compiled_from(compiled, source) ||
        (is_in_library(source) && is_fresh(compiled, source)))
        return NULL;
    char real[VKI_PATH_MAX];
    if (*source != '/')
        VG_(snprintf)(real, sizeof real, "/proc/%d/cwd/%s", VG_(getpid)(), source);
    else if (!fixed_paths_to_real(VKI_AT_FDCWD, source, real))
        VG_(strcpy)(real, source);
    char question[2 * VKI_PATH_MAX];
    VG_(snprintf)
    (question, sizeof question, "%s\n%s\n%s\n%s", python, real, source, file_name_of(compiled));
    channel_ask(ENGINE_BYTECODE, question, answer);
    return *answer ? answer : NULL;
}

const char *bytecode_before_system_call(UInt number, const UWord *arguments)
{
    Addr opened = python && check_count > 0 ? path_arguments_opened(number, arguments) : 0;
    if (!opened || (arguments[path_arguments_first(number) + 1] & VKI_O_ACCMODE) != VKI_O_RDONLY)
        return NULL;
    char path[VKI_PATH_MAX];
    read_string(opened, path, sizeof path);
    return find_substitute(path, checked);
}

/* An import keeps the names in each folder that it searches, at a cost for each name. */
static void hide_cache_folder(ThreadId thread, char *entries, size_t size)
{
    for (char *next = entries; next < entries + size;) {
        const struct vki_dirent64 *entry = (const struct vki_dirent64 *)next;
        size_t length = entry->d_reclen;
        if (VG_STREQ(entry->d_name, CACHE_FOLDER) && length < size) {
            VG_(memmove)(next, next + length, (size_t)(entries + size - next) - length);
            VG_(memset)(entries + size - length, 0, length);
            set_result(thread, (Word)(size - length));
            return;
        }
        next += length;
    }
}

/* Each subfolder adds a link to its parent, and Python keeps each small number in another place. */
static void hide_link(const char *folder, struct vki_stat *status)
{
    char path[VKI_PATH_MAX + sizeof CACHE_FOLDER];
    if (!VKI_S_ISDIR(status->st_mode) || status->st_nlink <= 2 || is_in_library(folder))
        return;
    VG_(sprintf)(path, "%s/" CACHE_FOLDER, folder);
    status->st_nlink -= !sr_isError(SYSTEM_CALL(__NR_access, (Addr)path));
}

static void note_path(UInt number, const UWord *arguments, SysRes result)
{
    char path[VKI_PATH_MAX];
    read_string(arguments[path_arguments_first(number)], path, sizeof path);
    if (!*path)
        return;
    bool is_again = VG_STREQ(path, checked);
    if (path_arguments_opened(number, arguments)) {
        if (is_again && check_count >= 2 && !is_in_library(path))
            listing = (Word)sr_Res(result);
        check_count = 0;
    } else {
        check_count = is_again ? check_count + 1 : 1;
        VG_(strcpy)(checked, path);
        if (number == __NR_stat || number == __NR_newfstatat)
            hide_link(path, (struct vki_stat *)arguments[path_arguments_first(number) + 1]);
    }
}

void bytecode_after_system_call(ThreadId thread, UInt number, const UWord *arguments, SysRes result)
{
    if (!python || sr_isError(result))
        return;
    if (marks_is_file_check(number, arguments) || path_arguments_opened(number, arguments))
        note_path(number, arguments, result);
    else if (number == __NR_getdents64 && (int)arguments[0] == listing)
        hide_cache_folder(thread, (char *)arguments[1], sr_Res(result));
    else if (number == __NR_close && (int)arguments[0] == listing)
        listing = -1;
}
