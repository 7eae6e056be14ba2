#include "run/process/work_tree.h"

#include <glib.h>
#include <string.h>

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && (path[length] == '/' || path[length] == '\0');
}

static char *replace_folder(const char *from, const char *to, const char *text, const char *leads,
                            const char *ends)
{
    GString *moved = g_string_new("");
    for (const char *next = text; *next;) {
        if ((next == text || strchr(leads, next[-1])) && g_str_has_prefix(next, from) &&
            strchr(ends, next[strlen(from)])) {
            g_string_append(moved, to);
            next += strlen(from);
        } else {
            g_string_append_c(moved, *next++);
        }
    }
    return g_string_free(moved, FALSE);
}

char *checkout_paths_move(CheckoutPaths checkout, const char *text)
{
    const char *from = checkout.work_tree;
    const char *to = checkout.folder;
    g_autofree char *moved = replace_folder(from, to, text, "=:, '\"(IL!\n", "/:,\n '\";)");
    /* What is beside the first folder is not beside the second. */
    g_autofree char *left = g_strconcat(to, "/..", NULL);
    g_autofree char *original = g_strconcat(from, "/..", NULL);
    return replace_folder(left, original, moved, "=:, '\"(IL", "/");
}

char *checkout_paths_restore(CheckoutPaths checkout, const char *text)
{
    GString *restored = g_string_new(text);
    if (checkout.folder)
        g_string_replace(restored, checkout.folder, checkout.work_tree, 0);
    return g_string_free(restored, FALSE);
}
