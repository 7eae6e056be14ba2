#include "run/git/overlay.h"

#include "base/file.h"
#include "base/regex.h"
#include "base/text.h"
#include "model/table/table.h"
#include "run/git/folder_tree.h"
#include "run/git/git.h"
#include "run/process/work_tree.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

Overlay *overlay_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool is_repository(const char *tree, const char *path)
{
    g_autofree char *marker = g_build_filename(tree, path, ".git", NULL);
    g_autofree char *whole = g_build_filename(tree, path, NULL);
    return g_file_test(marker, G_FILE_TEST_EXISTS) && !g_file_test(whole, G_FILE_TEST_IS_SYMLINK);
}

static size_t add_listed(Overlay *overlay, const char *tree, const char *repository,
                         const char *pattern);

/* A repository within the tree is replaced whole, as it may be at another commit. */
static void add_entry(Overlay *overlay, const char *tree, const char *repository, const char *entry)
{
    g_autofree char *name =
        g_strndup(entry, strlen(entry) - (g_str_has_suffix(entry, "/") ? 1 : 0));
    char *path = g_build_filename(repository, name, NULL);
    if (is_repository(tree, path))
        add_listed(overlay, tree, path, ".");
    g_hash_table_add(overlay, path);
}

static size_t add_listed(Overlay *overlay, const char *tree, const char *repository,
                         const char *pattern)
{
    g_autofree char *folder = g_build_filename(tree, repository, NULL);
    g_auto(GStrv) entries = git_ask_list(
        folder,
        NAMES("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", pattern), NULL);
    for (char **entry = entries; entries && *entry; entry++)
        add_entry(overlay, tree, repository, *entry);
    return entries ? g_strv_length(entries) : 0;
}

bool overlay_add_changes(Overlay *overlay, const char *tree, GError **error)
{
    g_auto(GStrv) changes =
        git_ask_list(tree,
                     NAMES("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames",
                           "--ignore-submodules=none"),
                     error);
    g_auto(GStrv) tracked =
        changes ? git_ask_list(tree, NAMES("ls-files", "-z", "-v"), error) : NULL;
    if (!tracked)
        return false;
    for (char **change = changes; *change; change++)
        add_entry(overlay, tree, "", *change + strlen("XY "));
    /* Git does not look at a file that is marked as assume-unchanged or skip-worktree. */
    for (char **entry = tracked; *entry; entry++)
        if (g_ascii_islower(**entry) || **entry == 'S')
            add_entry(overlay, tree, "", *entry + strlen("S "));
    return true;
}

static bool add_found(const char *path, EntryKind kind, void *overlay)
{
    if (kind != ENTRY_FOLDER)
        g_hash_table_add(overlay, g_strdup(path));
    return true;
}

void overlay_add_path(Overlay *overlay, const char *tree, const char *path)
{
    g_autofree char *whole = g_build_filename(tree, path, NULL);
    if (!g_file_test(whole, G_FILE_TEST_IS_DIR))
        g_hash_table_add(overlay, g_strdup(path));
    else if (g_file_test(whole, G_FILE_TEST_IS_SYMLINK) || add_listed(overlay, tree, "", path) == 0)
        folder_walk(tree, path, add_found, overlay);
}

char *file_fingerprint(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return g_strdup("");
    return g_strdup_printf("%jx.%jx.%jx.%lx", (uintmax_t)status.st_ino, (uintmax_t)status.st_size,
                           (uintmax_t)status.st_ctim.tv_sec, (unsigned long)status.st_ctim.tv_nsec);
}

void overlay_remove_unwanted(Overlay *overlay, const char *checkout, GHashTable *copies)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, copies);
    for (void *path; g_hash_table_iter_next(&iterator, &path, NULL);) {
        if (g_hash_table_contains(overlay, path))
            continue;
        folder_remove_within(checkout, path);
        /* A folder that only the work tree has would show in a listing. */
        g_autofree char *folder = g_build_filename(checkout, path, NULL);
        do
            *strrchr(folder, '/') = '\0';
        while (strlen(folder) > strlen(checkout) && rmdir(folder) == 0);
        g_hash_table_iter_remove(&iterator);
    }
}

static bool copy_link(const char *tree, const char *checkout, const char *from, const char *to,
                      GError **error)
{
    g_autofree char *text = g_file_read_link(from, error);
    if (!text)
        return false;
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *target = g_canonicalize_filename(text, folder);
    if (!path_is_within(target, tree))
        text_replace(&text, g_strdup(target));
    else if (g_path_is_absolute(text))
        text_replace(&text, g_strconcat(checkout, target + strlen(tree), NULL));
    return symlink(text, to) == 0 || error_set_errno(error, "cannot make %s", to);
}

/* The copy has the time of now, so that a build takes it for changed. */
static bool copy_file(const char *from, const char *to, mode_t mode, GError **error)
{
    g_auto(Descriptor) source = open(from, O_RDONLY | O_CLOEXEC);
    g_auto(Descriptor) copy =
        source >= 0 ? open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (mode & 0777) | S_IWUSR)
                    : -1;
    ssize_t sent = copy >= 0 ? 1 : -1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, 1 << 30);
    return sent == 0 || error_set_errno(error, "cannot copy %s to %s", from, to);
}

/* A virtualenv has the work tree's path in these, and would import its code at every revision. */
static bool move_python_paths(const char *tree, const char *checkout, const char *copy,
                              GError **error)
{
    static FixedRegex names = {
        .pattern = "\\.(?:pth|egg-link)\\z|/__editable__[^/]*\\.py\\z|/bin/[^/]+\\z"};
    enum { MOST_BYTES = 1 << 16 };
    g_auto(Descriptor) file =
        regex_matches(&names, slice_of(copy), NULL) ? open(copy, O_RDWR | O_CLOEXEC) : -1;
    g_autoptr(GString) text = file >= 0 ? descriptor_read_at(file, 0, MOST_BYTES) : NULL;
    if (!text || text->len == MOST_BYTES || strlen(text->str) != text->len ||
        !strstr(text->str, tree))
        return true;
    g_autofree char *moved = checkout_paths_move((CheckoutPaths){tree, checkout}, text->str);
    return (ftruncate(file, 0) == 0 && descriptor_write_all(file, slice_of(moved))) ||
           error_set_errno(error, "cannot write %s", copy);
}

static char *describe_pair(const char *from, const char *to)
{
    g_autofree char *source = file_fingerprint(from);
    g_autofree char *copy = file_fingerprint(to);
    return g_strjoin(" ", source, copy, NULL);
}

static bool apply_one(const char *path, const char *tree, const char *checkout, GHashTable *copies,
                      GError **error)
{
    g_autofree char *from = g_build_filename(tree, path, NULL);
    g_autofree char *to = g_build_filename(checkout, path, NULL);
    g_autofree char *state = describe_pair(from, to);
    if (g_strcmp0(state, g_hash_table_lookup(copies, path)) == 0)
        return true;
    struct stat status;
    bool is_copied =
        lstat(from, &status) == 0 && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode));
    g_autofree char *folder = g_path_get_dirname(path);
    if (is_copied && !folder_make_within(checkout, folder, error))
        return false;
    folder_remove_within(checkout, path);
    if (!is_copied)
        return true;
    if (S_ISLNK(status.st_mode) ? !copy_link(tree, checkout, from, to, error)
                                : !copy_file(from, to, status.st_mode, error))
        return false;
    if (S_ISREG(status.st_mode) && !move_python_paths(tree, checkout, to, error))
        return false;
    g_hash_table_insert(copies, g_strdup(path), describe_pair(from, to));
    return true;
}

bool overlay_apply(Overlay *overlay, const char *tree, const char *checkout, GHashTable *copies,
                   GError **error)
{
    /* In this order, a folder is cleared before its files are copied. */
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(overlay), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next)
        if (!apply_one(path->data, tree, checkout, copies, error))
            return false;
    return true;
}
