#include "run/git/tree_watch.h"

#include "base/file.h"
#include "model/table.h"
#include "run/git/git.h"

#include <sys/inotify.h>
#include <unistd.h>

struct TreeWatch {
    Descriptor events;
    GHashTable *paths; /* by the number of their watch */
};

TreeWatch *tree_watch_start(const char *tree, const char *commit, Overlay *overlay)
{
    g_auto(GStrv) changed =
        git_ask_list(tree, NAMES("diff-index", "--name-only", "-z", commit, "--"), NULL);
    TreeWatch *watch = g_new(TreeWatch, 1);
    *watch = (TreeWatch){inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                         g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (char **path = changed; changed && *path; path++) {
        g_autofree char *whole = g_build_filename(tree, *path, NULL);
        if (!g_hash_table_contains(overlay, *path) && g_file_test(whole, G_FILE_TEST_IS_REGULAR))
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
