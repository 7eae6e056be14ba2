#include "engine/system/program_name.h"

#include "engine/core/address_space.h"
#include "engine/core/options.h"
#include "engine/core/text.h"
#include "engine/system/path_arguments.h"

#include <elf.h>

static char *path;
static bool has_other_name;

static bool is_elf(const char *file_path)
{
    char start[SELFMAG] = "";
    int file = VG_(fd_open)(file_path, VKI_O_RDONLY, 0);
    VG_(read)(file, start, SELFMAG);
    VG_(close)(file);
    return bytes_are_equal(start, ELFMAG, SELFMAG);
}

/*
 * Valgrind asks this for the program's file, and would search PATH, which an exec does not. It
 * then makes argv[0] from args_the_exename. A script always gets its path.
 */
WRAPPER(const HChar *, vgPlain_find_executable, (const HChar *wanted))
{
    if (wanted != VG_(args_the_exename))
        return __real_vgPlain_find_executable(wanted);
    if (!path) {
        path = VG_(strdup)("program_name", wanted);
        const char *name = options_find(PROGRAM_NAME_OPTION);
        has_other_name =
            name && !VG_STREQ(name, file_name_of(path)) && !VG_STREQ(name, path) && is_elf(path);
        if (has_other_name)
            VG_(args_the_exename) = VG_(strdup)("program_name", name);
    }
    return path;
}

void program_name_init(void)
{
    SYSTEM_CALL(__NR_prctl, VKI_PR_SET_NAME, (Addr)file_name_of(path));
    if (!has_other_name)
        return;
    address_space_set_program_path(path);
    VG_(args_the_exename) = path;
}

void program_name_before_exec(const SystemCall *call)
{
    Addr words = call->arguments[path_arguments_first(call->number) + 1];
    char name[VKI_PATH_MAX];
    read_string(is_readable(words, sizeof(Addr)) ? *(const Addr *)words : 0, name, sizeof name);
    options_pass_on(PROGRAM_NAME_OPTION, name);
}
