#include "run/process/work_tree.h"

#include "engine/protocol.h"

#include <glib.h>

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && (path[length] == '/' || path[length] == '\0');
}

char *work_tree_fix_paths(const char *tree, const char *text)
{
    GString *fixed = g_string_new("");
    for (const char *next = text; *next;) {
        if (tree && (next == text || strchr("=:,", next[-1])) && g_str_has_prefix(next, tree) &&
            strchr("/:,\n", next[strlen(tree)])) {
            g_string_append(fixed, ENGINE_TREE_PATH);
            next += strlen(tree);
        } else {
            g_string_append_c(fixed, *next++);
        }
    }
    return g_string_free(fixed, FALSE);
}

char *work_tree_restore_paths(const char *tree, const char *text)
{
    GString *restored = g_string_new(text);
    if (tree) {
        g_string_replace(restored, ENGINE_TREE_PATH, tree, 0);
        g_string_replace(restored, ENGINE_HOME_PATH, g_get_home_dir(), 0);
    }
    return g_string_free(restored, FALSE);
}
