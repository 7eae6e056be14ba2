#include "engine/fixed_paths.h"

#include "engine/hooks.h"
#include "engine/options.h"
#include "engine/path_arguments.h"
#include "engine/protocol.h"
#include "engine/text.h"

/* A name that exists only for the program. */
typedef struct {
    const char *name;
    size_t name_length;
    const char *parent; /* the real folder in which it seems to be */
    const char *real;
} Alias;

enum { TREE_DEPTH = 7, HOME = TREE_DEPTH };

static Alias aliases[TREE_DEPTH + 1];
static const char *tree;
static const char *original; /* the work tree of which `tree` is another revision, or NULL */

static const char *parent_of(const char *folder)
{
    char *parent = VG_(strdup)("fixed_paths", folder);
    char *slash = (char *)file_name_of(parent) - 1;
    slash[slash == parent] = '\0';
    return parent;
}

static void make_aliases(const char *home)
{
    const char *real = tree;
    const char *end = &(ENGINE_TREE_PATH)[sizeof ENGINE_TREE_PATH - 1];
    for (size_t level = TREE_DEPTH; level-- > 0; real = aliases[level].parent) {
        const char *name = end;
        while (name[-1] != '/')
            name--;
        aliases[level] = (Alias){name, (size_t)(end - name), level ? parent_of(real) : "/", real};
        end = name - 1;
    }
    if (home)
        aliases[HOME] = (Alias){&(ENGINE_HOME_PATH)[1], sizeof ENGINE_HOME_PATH - 2, "/", home};
}

bool fixed_paths_are_used(void)
{
    static bool has_looked;
    if (!has_looked && VG_(args_for_valgrind) && VG_(args_the_exename)) {
        has_looked = true;
        original = options_find(ENGINE_ORIGINAL_OPTION);
        if ((tree = options_find(ENGINE_TREE_OPTION)))
            make_aliases(options_find(ENGINE_HOME_OPTION));
    }
    return tree != NULL;
}

static const Alias *find_alias(const char *name, size_t length)
{
    for (const Alias *alias = aliases; *name == '_' && alias <= aliases + HOME; alias++)
        if (alias->name_length == length && bytes_are_equal(alias->name, name, length))
            return alias;
    return NULL;
}

/* As the kernel sees it. The engine's own calls would have their paths changed. */
static bool read_status(int folder, const char *path, struct vki_stat *status)
{
    return !sr_isError(system_call_unchanged(
        __NR_newfstatat, (UWord[6]){(UWord)folder, (Addr)(*path ? path : "."), (Addr)status}));
}

static bool is_same_folder(int folder, const char *path, const char *real)
{
    struct vki_stat first;
    struct vki_stat second;
    return read_status(folder, path, &first) && read_status(VKI_AT_FDCWD, real, &second) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Goes name by name, as programs such as `mkdir -p` enter each folder of a path in turn. */
static bool replace_aliases(int folder, const char *path, char real[VKI_PATH_MAX])
{
    const char *known = NULL; /* the real folder that the path has reached, if it is an alias's */
    bool has_changed = false;
    size_t size = 0;
    while (*path) {
        size_t length = MAX(VG_(strcspn)(path, "/"), 1);
        const Alias *alias = find_alias(path, length);
        real[size] = '\0';
        if (alias && (known == alias->parent || is_same_folder(folder, real, alias->parent))) {
            known = alias->real;
            size = VG_(strlen)(VG_(strcpy)(real, known));
            has_changed = true;
        } else if (size + length < VKI_PATH_MAX) {
            known = *path == '/' ? known : NULL;
            copy_bytes(real + size, path, length);
            size += length;
        } else {
            return false;
        }
        path += length;
    }
    real[size] = '\0';
    return has_changed;
}

/* A path that the program has worked out to climb to the root needs the fixed path's depth. */
static bool resolve_climb(const char *path, char whole[VKI_PATH_MAX])
{
    char working[VKI_PATH_MAX];
    if (sr_isError(SYSTEM_CALL(__NR_getcwd, (Addr)working, sizeof working)) ||
        !fixed_paths_from_real(working, whole))
        return false;
    for (; skip_prefix(path, "../") && *whole; path += sizeof "../" - 1)
        whole[file_name_of(whole) - whole - 1] = '\0';
    if (*whole)
        return false;
    VG_(snprintf)(whole, VKI_PATH_MAX, "/%s", path);
    return true;
}

/* An absolute path, as in Python's editable installs, must not lead to the code of the work tree.
 */
static bool find_counterpart(const char *path, char real[VKI_PATH_MAX])
{
    const char *rest = original ? skip_prefix(path, original) : NULL;
    struct vki_stat status;
    if (!rest || *rest != '/' || !rest[1])
        return false;
    VG_(snprintf)(real, VKI_PATH_MAX, "%s%s", tree, rest);
    return read_status(VKI_AT_FDCWD, real, &status);
}

bool fixed_paths_to_real(int folder, const char *path, char real[VKI_PATH_MAX])
{
    char whole[VKI_PATH_MAX];
    if (!tree)
        return false;
    if (find_counterpart(path, real))
        return true;
    if (folder != VKI_AT_FDCWD || !skip_prefix(path, "../../../../../../../") ||
        !resolve_climb(path, whole))
        return replace_aliases(folder, path, real);
    if (!replace_aliases(folder, whole, real))
        VG_(strcpy)(real, whole);
    return true;
}

bool fixed_paths_from_real(const char *real, char fixed[VKI_PATH_MAX])
{
    const char *rest = tree ? skip_prefix(real, tree) : NULL;
    if (!rest || (*rest && *rest != '/'))
        return false;
    VG_(snprintf)(fixed, VKI_PATH_MAX, ENGINE_TREE_PATH "%s", rest);
    return true;
}

/* The rest of what the kernel wrote is cleared, for a program that counts on zeros there. */
static void return_path(ThreadId thread, char *buffer, size_t written, const char *path,
                        size_t size)
{
    VG_(memset)(buffer, 0, written);
    copy_bytes(buffer, path, size);
    set_result(thread, (Word)size);
}

static void change_working_folder(ThreadId thread, char *buffer, size_t room, size_t written)
{
    char fixed[VKI_PATH_MAX];
    if (!fixed_paths_from_real(buffer, fixed))
        return;
    if (VG_(strlen)(fixed) < room)
        return_path(thread, buffer, written, fixed, VG_(strlen)(fixed) + 1);
    else
        set_result(thread, -VKI_ERANGE);
}

/*
 * While a program resolves a path, the tree's real path looks like a link to the fixed one.
 * Otherwise a file would have two canonical paths, and PHP's require_once would load it twice. At
 * other times it must be a folder, or a copy of it would be a link to the original.
 */
static bool is_link_to_tree(UInt number, const UWord *arguments)
{
    char path[VKI_PATH_MAX];
    char real[VKI_PATH_MAX];
    read_string(arguments[path_arguments_first(number)], path, sizeof path);
    if (*path != '/' || has_suffix(path, "/_tree"))
        return false;
    return VG_(strcmp)(fixed_paths_to_real(VKI_AT_FDCWD, path, real) ? real : path, tree) == 0;
}

static void change_link(ThreadId thread, UInt number, const UWord *arguments, SysRes result)
{
    char *buffer = (char *)arguments[path_arguments_first(number) + 1];
    size_t room = (UInt)arguments[path_arguments_first(number) + 2];
    size_t written = sr_isError(result) ? 0 : sr_Res(result);
    char target[VKI_PATH_MAX];
    char fixed[VKI_PATH_MAX];
    if (written > 0)
        read_string((Addr)buffer, target, MIN(written + 1, sizeof target));
    else if (sr_Err(result) == VKI_EINVAL && is_link_to_tree(number, arguments) &&
             VG_(am_is_valid_for_client)((Addr)buffer, room, VKI_PROT_WRITE))
        VG_(strcpy)(target, tree);
    else
        return;
    if (written < room && fixed_paths_from_real(target, fixed))
        return_path(thread, buffer, written, fixed, MIN(VG_(strlen)(fixed), room));
}

static bool is_at_top_of_real_tree(UInt number, const UWord *arguments)
{
    char path[VKI_PATH_MAX];
    read_string(arguments[path_arguments_first(number)], path, sizeof path);
    const char *rest = skip_prefix(path, tree);
    return rest && *rest == '/' && !VG_(strchr)(rest + 1, '/');
}

static void change_status(UInt number, const UWord *arguments)
{
    enum { LINK_MODE = VKI_S_IFLNK | 0777, LINK_SIZE = sizeof ENGINE_TREE_PATH - 1 };
    if (number == __NR_statx) {
        struct vki_statx *status = (struct vki_statx *)arguments[4];
        status->stx_mode = LINK_MODE;
        status->stx_size = LINK_SIZE;
    } else {
        struct vki_stat *status = (struct vki_stat *)arguments[path_arguments_first(number) + 1];
        status->st_mode = LINK_MODE;
        status->st_size = LINK_SIZE;
    }
}

void fixed_paths_after_system_call(ThreadId thread, UInt number, const UWord *arguments,
                                   SysRes result)
{
    /* glibc resolves a path with readlink alone, and PHP with an lstat of each name, from the last.
     */
    static bool php_has_reached_top;
    if (!tree)
        return;
    bool is_lstat_of_php = path_arguments_is_lstat(number, arguments) && hooks_php_code() != 0;
    if (number == __NR_readlink || number == __NR_readlinkat)
        change_link(thread, number, arguments, result);
    else if (number == __NR_getcwd && !sr_isError(result))
        change_working_folder(thread, (char *)arguments[0], arguments[1], sr_Res(result));
    else if (is_lstat_of_php && php_has_reached_top && !sr_isError(result) &&
             is_link_to_tree(number, arguments))
        change_status(number, arguments);
    php_has_reached_top = is_lstat_of_php && is_at_top_of_real_tree(number, arguments);
}
