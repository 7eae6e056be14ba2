#include "run/git/checkout.h"

#include "base/timestamp.h"
#include "run/git/built_files.h"
#include "run/git/export.h"
#include "run/git/folder_tree.h"
#include "run/process/private_folder.h"
#include "run/process/work_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { UNUSED_DAYS = 14, HASH_DIGITS = 12 };

/* The files of a home. */
#define LOCK "lock"     /* its time is that of the last use */
#define ORIGIN "origin" /* the user's tree */
#define RECIPE "recipe"

/* Each checkout is in a folder of such a name, and has two files that start so. */
static const char *const letters[CHECKOUT_COUNT] = {"a", "b"};
#define BUILT ".built"   /* see built_files.h */
#define COPIES ".copies" /* see overlay.h */

/* Within the work tree, a checkout would find that tree's files in the folders above it. */
static char *resolve_outside(const char *tree, char *folder)
{
    g_autofree char *taken = folder;
    g_autofree char *real = taken ? realpath(taken, NULL) : NULL;
    return real && !path_is_within(real, tree) ? g_steal_pointer(&real) : NULL;
}

static char *find_parent(const char *tree, GError **error)
{
    char *parent =
        resolve_outside(tree, private_folder_prepare(g_get_user_cache_dir(), "checkouts"));
    if (!parent && !(parent = resolve_outside(tree, private_folder_prepare_temporary("checkouts"))))
        error_set(error,
                  "cannot make a folder for checkouts outside the work tree, in %s or %s; set "
                  "XDG_CACHE_HOME",
                  g_get_user_cache_dir(), g_get_tmp_dir());
    return parent;
}

/* -1 with EWOULDBLOCK if it is in use, or was removed meanwhile. */
static Descriptor take_lock(const char *home)
{
    g_autofree char *path = g_build_filename(home, LOCK, NULL);
    Descriptor lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct stat status;
    if (lock < 0 ||
        (flock(lock, LOCK_EX | LOCK_NB) == 0 && fstat(lock, &status) == 0 && status.st_nlink > 0))
        return lock;
    close(lock);
    errno = EWOULDBLOCK;
    return -1;
}

static char *read_note(const char *home, const char *name)
{
    g_autofree char *path = g_build_filename(home, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static bool write_note(const char *home, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(home, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* The lock goes last, so that nobody takes a folder that is half removed. */
static void clear_home(const char *home)
{
    g_autoptr(GDir) entries = g_dir_open(home, 0, NULL);
    folder_remove_within(home, RECIPE);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (strcmp(name, LOCK) != 0)
            folder_remove_within(home, name);
}

static void remove_unused(const char *parent)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *home = g_build_filename(parent, name, NULL);
        g_autofree char *path = g_build_filename(home, LOCK, NULL);
        g_autofree char *origin = read_note(home, ORIGIN);
        struct stat status;
        bool is_old = stat(path, &status) == 0 &&
                      status.st_mtime < timestamp_now() - UNUSED_DAYS * SECONDS_PER_DAY;
        bool is_orphan = origin && *origin && !g_file_test(origin, G_FILE_TEST_EXISTS);
        g_auto(Descriptor) lock = is_old || is_orphan ? take_lock(home) : -1;
        if (lock < 0)
            continue;
        clear_home(home);
        unlink(path);
        rmdir(home);
    }
}

static bool take_free_home(Checkouts *checkouts, const char *parent, GError **error)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, checkouts->tree, -1);
    for (unsigned number = 0; checkouts->lock < 0; number++) {
        g_free(checkouts->home);
        checkouts->home = g_strdup_printf("%s/%.*s-%02u", parent, HASH_DIGITS, hash, number);
        if (mkdir(checkouts->home, 0700) != 0 && errno != EEXIST)
            return error_set_errno(error, "cannot make %s", checkouts->home);
        if ((checkouts->lock = take_lock(checkouts->home)) < 0 && errno != EWOULDBLOCK &&
            errno != ENOENT)
            return error_set_errno(error, "cannot lock %s", checkouts->home);
    }
    futimens(checkouts->lock, NULL);
    return true;
}

Checkouts *checkouts_open(const char *tree, const char *recipe, bool is_fresh, GError **error)
{
    g_autoptr(Checkouts) checkouts = g_new(Checkouts, 1);
    *checkouts = (Checkouts){.tree = tree, .lock = -1};
    g_autofree char *parent = find_parent(tree, error);
    if (!parent || !take_free_home(checkouts, parent, error))
        return NULL;
    remove_unused(parent);
    g_autofree char *name = g_path_get_basename(tree);
    for (CheckoutId id = 0; id < CHECKOUT_COUNT; id++)
        checkouts->folders[id] = g_build_filename(checkouts->home, letters[id], name, NULL);
    g_autofree char *last_recipe = read_note(checkouts->home, RECIPE);
    if (!is_fresh && g_strcmp0(recipe, last_recipe) == 0)
        return g_steal_pointer(&checkouts);
    clear_home(checkouts->home);
    return write_note(checkouts->home, ORIGIN, tree, error) &&
                   write_note(checkouts->home, RECIPE, recipe, error)
               ? g_steal_pointer(&checkouts)
               : NULL;
}

void checkouts_free(Checkouts *checkouts)
{
    if (!checkouts)
        return;
    descriptor_close(&checkouts->lock);
    g_free(checkouts->home);
    for (CheckoutId id = 0; id < CHECKOUT_COUNT; id++)
        g_free(checkouts->folders[id]);
    g_free(checkouts);
}

/* Git checks out a link as it is, also one that would lead a build into the work tree. */
static bool move_link(const char *path, EntryKind kind, void *context)
{
    const CheckoutPaths *checkout = context;
    g_autofree char *link =
        kind == ENTRY_LINK ? g_build_filename(checkout->folder, path, NULL) : NULL;
    g_autofree char *target = link ? g_file_read_link(link, NULL) : NULL;
    if (!target || !path_is_within(target, checkout->work_tree))
        return true;
    g_autofree char *moved =
        g_strconcat(checkout->folder, target + strlen(checkout->work_tree), NULL);
    return unlink(link) == 0 && symlink(moved, link) == 0;
}

static char *path_of_list(const Checkouts *checkouts, CheckoutId id, const char *suffix)
{
    return g_strconcat(checkouts->home, "/", letters[id], suffix, NULL);
}

void checkout_forget(const Checkouts *checkouts, CheckoutId id)
{
    g_autofree char *path = path_of_list(checkouts, id, BUILT);
    unlink(path);
}

bool checkout_switch(const Checkouts *checkouts, CheckoutId id, const char *commit,
                     Overlay *overlay, bool *has_older_files, GError **error)
{
    const char *folder = checkouts->folders[id];
    g_autofree char *built_path = path_of_list(checkouts, id, BUILT);
    g_autofree char *copies_path = path_of_list(checkouts, id, COPIES);
    g_autoptr(GHashTable) built = name_file_read(built_path, true);
    g_autoptr(GHashTable) copies = built ? name_file_read(copies_path, true) : NULL;
    unlink(built_path);
    unlink(copies_path);
    *has_older_files = copies && built_files_restore(built, folder);
    if (!*has_older_files) {
        folder_remove_within(checkouts->home, letters[id]);
        g_clear_pointer(&copies, g_hash_table_unref);
        copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    }
    overlay_remove_unwanted(overlay, folder, copies);
    if (!folder_make_within(checkouts->home, folder + strlen(checkouts->home) + 1, error) ||
        !git_export(checkouts->tree, commit, folder, error) ||
        !overlay_apply(overlay, checkouts->tree, folder, copies, error))
        return false;
    folder_walk(folder, "", move_link, &(CheckoutPaths){checkouts->tree, folder});
    return name_file_write(copies_path, copies, true, error);
}

bool checkout_keep(const Checkouts *checkouts, CheckoutId id, bool has_build, GError **error)
{
    g_autoptr(GHashTable) built = built_files_list(checkouts->folders[id], has_build);
    g_autofree char *path = path_of_list(checkouts, id, BUILT);
    return name_file_write(path, built, true, error);
}
