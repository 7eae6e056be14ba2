#include "run/git/tree_watch.h"

#include "base/file.h"
#include "base/text.h"
#include "model/table/table.h"
#include "run/git/git.h"

#include <sys/inotify.h>
#include <unistd.h>

struct TreeWatch {
    Descriptor events;
    GHashTable *paths; /* by the number of their watch */
};

bool tree_file_differs(CheckoutPaths checkout, const char *path)
{
    g_autofree char *own_path = g_build_filename(checkout.work_tree, path, NULL);
    g_autofree char *other_path = g_build_filename(checkout.folder, path, NULL);
    g_autoptr(GMappedFile) own = g_mapped_file_new(own_path, FALSE, NULL);
    g_autoptr(GMappedFile) other = g_mapped_file_new(other_path, FALSE, NULL);
    if (!own || !other)
        return other || (own && !git_ignores(checkout.work_tree, path));
    g_autoptr(GBytes) own_bytes = g_mapped_file_get_bytes(own);
    g_autoptr(GBytes) other_bytes = g_mapped_file_get_bytes(other);
    return !g_bytes_equal(own_bytes, other_bytes);
}

static char **list_differing(CheckoutPaths checkout, const char *commit)
{
    g_auto(GStrv) changed =
        commit ? git_ask_list(checkout.work_tree,
                              NAMES("diff-index", "--name-only", "-z", commit, "--"), NULL)
               : NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (char **path = changed; changed && *path; path++) {
        g_autofree char *whole = g_build_filename(checkout.work_tree, *path, NULL);
        if (g_file_test(whole, G_FILE_TEST_IS_REGULAR) && tree_file_differs(checkout, *path))
            g_strv_builder_add(paths, *path);
    }
    return g_strv_builder_end(paths);
}

/* Comparing the files opens them, which another job's watch would see. So jobs share one list. */
static char **find_differing(CheckoutPaths checkout)
{
    static GMutex mutex;
    static char *known_checkout, **known_paths;
    g_autofree char *commit = git_ask(checkout.folder, NAMES("rev-parse", "HEAD"), NULL);
    g_autofree char *name = g_strconcat(checkout.folder, "\n", commit, NULL);
    g_mutex_lock(&mutex);
    if (g_strcmp0(name, known_checkout) != 0) {
        text_replace(&known_checkout, g_steal_pointer(&name));
        g_strfreev(known_paths);
        known_paths = list_differing(checkout, commit);
    }
    char **paths = g_strdupv(known_paths);
    g_mutex_unlock(&mutex);
    return paths;
}

TreeWatch *tree_watch_start(CheckoutPaths checkout)
{
    g_auto(GStrv) paths = find_differing(checkout);
    TreeWatch *watch = g_new(TreeWatch, 1);
    *watch = (TreeWatch){inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                         g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (char **path = paths; *path; path++) {
        g_autofree char *whole = g_build_filename(checkout.work_tree, *path, NULL);
        g_hash_table_insert(
            watch->paths,
            GINT_TO_POINTER(inotify_add_watch(watch->events, whole, IN_OPEN | IN_DONT_FOLLOW)),
            g_strdup(*path));
    }
    return watch;
}

GHashTable *tree_watch_finish(TreeWatch *watch)
{
    GHashTable *opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (struct inotify_event event; read(watch->events, &event, sizeof event) == sizeof event;)
        if (event.mask & IN_OPEN)
            g_hash_table_add(
                opened, g_strdup(g_hash_table_lookup(watch->paths, GINT_TO_POINTER(event.wd))));
    descriptor_close(&watch->events);
    g_hash_table_unref(watch->paths);
    g_free(watch);
    return opened;
}

static gboolean is_among(void *path, void *value G_GNUC_UNUSED, void *paths)
{
    return g_hash_table_contains(paths, path);
}

char *tree_watch_find_fault(const char *step, GHashTable *first, GHashTable *second)
{
    const char *path = first && second ? g_hash_table_find(second, is_among, first) : NULL;
    return path ? g_strdup_printf(
                      "its %s reads %s of the work tree, and not its own; give the %s "
                      "relative paths, or close any other program that keeps opening that file",
                      step, path, step)
                : NULL;
}
