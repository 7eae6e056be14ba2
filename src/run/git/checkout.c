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

/* The files beside the folder. */
#define LOCK "lock"     /* its time is that of the last use */
#define ORIGIN "origin" /* the user's tree */
#define RECIPE "recipe"
#define BUILT "built"   /* see built_files.h */
#define COPIES "copies" /* see overlay.h */

static char *find_parent(GError **error)
{
    g_autofree char *parent = private_folder_prepare_anywhere(g_get_user_cache_dir(), "checkouts");
    if (!parent)
        error_set(error, "cannot make a folder for checkouts in %s or %s; set XDG_CACHE_HOME",
                  g_get_user_cache_dir(), g_get_tmp_dir());
    return parent ? realpath(parent, NULL) : NULL;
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
    folder_remove_within(home, BUILT);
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

static bool take_free_home(Checkout *checkout, const char *parent, GError **error)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, checkout->tree, -1);
    for (unsigned number = 0; checkout->lock < 0; number++) {
        g_free(checkout->home);
        checkout->home = g_strdup_printf("%s/%.*s-%02u", parent, HASH_DIGITS, hash, number);
        if (mkdir(checkout->home, 0700) != 0 && errno != EEXIST)
            return error_set_errno(error, "cannot make %s", checkout->home);
        if ((checkout->lock = take_lock(checkout->home)) < 0 && errno != EWOULDBLOCK &&
            errno != ENOENT)
            return error_set_errno(error, "cannot lock %s", checkout->home);
    }
    futimens(checkout->lock, NULL);
    return true;
}

Checkout *checkout_open(const char *tree, const char *recipe, bool is_fresh, GError **error)
{
    g_autoptr(Checkout) checkout = g_new(Checkout, 1);
    *checkout = (Checkout){.tree = tree, .lock = -1, .has_build = *recipe != '\0'};
    g_autofree char *parent = find_parent(error);
    if (!parent || !take_free_home(checkout, parent, error))
        return NULL;
    remove_unused(parent);
    /* Some builds take a name from their folder. */
    g_autofree char *name = g_path_get_basename(tree);
    checkout->folder = g_build_filename(checkout->home, "tree", name, NULL);
    g_autofree char *last_recipe = read_note(checkout->home, RECIPE);
    if (!is_fresh && g_strcmp0(recipe, last_recipe) == 0)
        return g_steal_pointer(&checkout);
    clear_home(checkout->home);
    return write_note(checkout->home, ORIGIN, tree, error) &&
                   write_note(checkout->home, RECIPE, recipe, error)
               ? g_steal_pointer(&checkout)
               : NULL;
}

void checkout_free(Checkout *checkout)
{
    if (!checkout)
        return;
    descriptor_close(&checkout->lock);
    g_free(checkout->home);
    g_free(checkout->folder);
    g_free(checkout);
}

/* Git checks out a link as it is, also one that leads into the work tree. */
static bool move_link(const char *path, EntryKind kind, void *context)
{
    const Checkout *checkout = context;
    g_autofree char *link =
        kind == ENTRY_LINK ? g_build_filename(checkout->folder, path, NULL) : NULL;
    g_autofree char *target = link ? g_file_read_link(link, NULL) : NULL;
    if (!target || !path_is_within(target, checkout->tree) ||
        path_is_within(target, checkout->folder))
        return true;
    g_autofree char *moved = g_strconcat(checkout->folder, target + strlen(checkout->tree), NULL);
    return unlink(link) == 0 && symlink(moved, link) == 0;
}

static bool write_files(Checkout *checkout, const CheckoutContents *contents, GHashTable *copies,
                        GError **error)
{
    overlay_remove_unwanted(contents->overlay, checkout->folder, copies);
    if (!folder_make_within(checkout->home, checkout->folder + strlen(checkout->home) + 1, error) ||
        !git_export(checkout->tree, contents->commit, checkout->folder, checkout->has_build,
                    error) ||
        !overlay_apply(contents->overlay, checkout->tree, checkout->folder, copies, error))
        return false;
    folder_walk(checkout->folder, "", move_link, checkout);
    return true;
}

bool checkout_switch(Checkout *checkout, const CheckoutContents *contents, GError **error)
{
    g_autofree char *built_path = g_build_filename(checkout->home, BUILT, NULL);
    g_autofree char *copies_path = g_build_filename(checkout->home, COPIES, NULL);
    g_autoptr(GHashTable) built = name_file_read(built_path, true);
    g_autoptr(GHashTable) copies = built ? name_file_read(copies_path, true) : NULL;
    unlink(built_path);
    unlink(copies_path);
    checkout->has_older_files = copies && built_files_restore(built, checkout->folder);
    if (checkout->has_older_files) {
        for (size_t i = 0; i < contents->outdated->len; i++) {
            folder_remove_within(checkout->folder, contents->outdated->pdata[i]);
            g_hash_table_remove(built, contents->outdated->pdata[i]);
        }
        if (!write_files(checkout, contents, copies, error))
            return false;
        checkout->has_older_files = built_files_allow_update(built, checkout->folder,
                                                             contents->is_built_by_package_manager);
    }
    if (!checkout->has_older_files) {
        folder_remove_within(checkout->home, "tree");
        g_clear_pointer(&copies, g_hash_table_unref);
        copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        if (!write_files(checkout, contents, copies, error))
            return false;
    }
    return name_file_write(copies_path, copies, true, error);
}

bool checkout_note_built(Checkout *checkout, GError **error)
{
    g_autoptr(GHashTable) built = built_files_list(checkout->folder, checkout->has_build);
    g_autofree char *path = g_build_filename(checkout->home, BUILT, NULL);
    return name_file_write(path, built, true, error);
}
