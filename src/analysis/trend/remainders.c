#include "analysis/trend/remainders.h"

#include "base/number.h"

typedef struct {
    size_t index;
    int64_t left;
} Rise;

static void apply(Remainder *changes, size_t index, FunctionChange part, GHashTable *open)
{
    GArray *rises = g_hash_table_lookup(open, part.function);
    if (!rises)
        g_hash_table_insert(open, part.function, rises = g_array_new(FALSE, FALSE, sizeof(Rise)));
    if (part.change > 0) {
        g_array_append_vals(rises, &(Rise){index, part.change}, 1);
        changes[index].left = number_add_saturating(changes[index].left, part.change);
    }
    for (int64_t fall = -part.change; fall > 0 && rises->len > 0;) {
        Rise *rise = &g_array_index(rises, Rise, rises->len - 1);
        int64_t undone = MIN(fall, rise->left);
        Remainder *earlier = &changes[rise->index];
        fall -= undone;
        /* A function's cost always moves a little. */
        earlier->last_undoing = undone >= earlier->left / 4 ? index : earlier->last_undoing;
        earlier->left -= undone;
        if ((rise->left -= undone) == 0)
            g_array_set_size(rises, rises->len - 1);
    }
}

bool remainders_find(Remainder *changes, size_t count)
{
    bool has_functions = true;
    for (size_t i = 0; i < count; i++)
        has_functions &= changes[i].functions != NULL;
    g_autoptr(GHashTable) open =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    static char whole[] = "";
    for (size_t i = 0; i < count; i++) {
        changes[i].left = 0;
        changes[i].last_undoing = 0;
        if (!has_functions)
            apply(changes, i, (FunctionChange){whole, changes[i].change}, open);
        for (size_t part = 0; has_functions && part < changes[i].functions->len; part++)
            apply(changes, i, g_array_index(changes[i].functions, FunctionChange, part), open);
    }
    return has_functions;
}
