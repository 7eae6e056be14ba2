#include "run/process/work_tree.h"

#include "base/text.h"
#include "engine/protocol.h"

#include <glib.h>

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
        if (from && (next == text || strchr(leads, next[-1])) && g_str_has_prefix(next, from) &&
            strchr(ends, next[strlen(from)])) {
            g_string_append(moved, to);
            next += strlen(from);
        } else {
            g_string_append_c(moved, *next++);
        }
    }
    return g_string_free(moved, FALSE);
}

char *work_tree_fix_paths(const char *tree, const char *text)
{
    return replace_folder(tree, ENGINE_TREE_PATH, text, "=:,", "/:,\n");
}

char *work_tree_move_paths(const char *from, const char *to, const char *text)
{
    g_autofree char *moved = replace_folder(from, to, text, "=:, '\"(IL!\n", "/:,\n '\";)");
    /* What is beside the first folder is not beside the second. */
    g_autofree char *left = g_strconcat(to, "/..", NULL);
    g_autofree char *original = g_strconcat(from, "/..", NULL);
    return replace_folder(left, original, moved, "=:, '\"(IL", "/");
}

/* Also with slashes as PHP's JSON has them. */
static void replace_path(GString *text, const char *fixed, const char *real)
{
    g_string_replace(text, fixed, real, 0);
    g_autoptr(GString) escaped_fixed = g_string_new(fixed);
    g_autoptr(GString) escaped_real = g_string_new(real);
    g_string_replace(escaped_fixed, "/", "\\/", 0);
    g_string_replace(escaped_real, "/", "\\/", 0);
    g_string_replace(text, escaped_fixed->str, escaped_real->str, 0);
}

char *work_tree_restore_paths(const char *tree, const char *text)
{
    GString *restored = g_string_new(text);
    char fixed[] = ENGINE_TREE_PATH;
    g_autofree char *real = g_strdup(tree);
    while (tree && strlen(fixed) > strlen(ENGINE_PATH_START)) {
        replace_path(restored, fixed, real);
        *strrchr(fixed, '/') = '\0';
        text_replace(&real, g_path_get_dirname(real));
    }
    if (tree)
        replace_path(restored, ENGINE_HOME_PATH, g_get_home_dir());
    return g_string_free(restored, FALSE);
}
