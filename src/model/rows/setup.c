#include "model/rows/setup.h"

#include "base/text.h"

Setup *setup_unpack(const char *packed)
{
    Setup *setup = name_tree_new();
    for (Slice rest = slice_of(packed); (rest = slice_trim(rest)).length > 0;) {
        Slice escaped = slice_take_until(&rest, ' ');
        Slice name = slice_take_until(&escaped, '=');
        char *value = g_uri_unescape_segment(escaped.start, escaped.start + escaped.length, NULL);
        g_tree_insert(setup, slice_copy(name), value ? value : slice_copy(escaped));
    }
    return setup;
}

char *setup_pack(Setup *setup)
{
    GString *packed = g_string_new("");
    for (GTreeNode *node = g_tree_node_first(setup); node; node = g_tree_node_next(node)) {
        g_string_append_printf(packed, "%s%s=", packed->len > 0 ? " " : "",
                               (const char *)g_tree_node_key(node));
        g_string_append_uri_escaped(packed, g_tree_node_value(node), "/:,=+*", TRUE);
    }
    return g_string_free(packed, FALSE);
}

void setup_set(Setup *setup, const char *name, const char *value)
{
    g_tree_insert(setup, g_strdup(name), g_strdup(value));
}

void setup_set_hash(Setup *setup, const char *name, Slice bytes)
{
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes.start, bytes.length);
    g_tree_insert(setup, g_strdup(name), g_strdup_printf("h%.8s", hash));
}

const char *setup_get(Setup *setup, const char *name)
{
    const char *value = g_tree_lookup(setup, name);
    return value ? value : "";
}

bool setup_has(const char *packed, const char *name)
{
    for (const char *found = packed; (found = strstr(found, name)); found++)
        if ((found == packed || found[-1] == ' ') && found[strlen(name)] == '=')
            return true;
    return false;
}
