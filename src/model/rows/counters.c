#include "model/rows/counters.h"

#include "base/text.h"
#include "model/metric.h"

#include <inttypes.h>

Counters *counters_new(void)
{
    return name_tree_new();
}

bool counters_add(Counters *counters, const char *name, int64_t amount)
{
    int64_t *value = g_tree_lookup(counters, name);
    if (!value) {
        value = g_new0(int64_t, 1);
        g_tree_insert(counters, g_strdup(name), value);
    }
    return !__builtin_add_overflow(*value, amount, value) && *value != NO_NUMBER;
}

char *counters_pack(Counters *counters)
{
    GString *packed = g_string_new("");
    for (GTreeNode *node = g_tree_node_first(counters); node; node = g_tree_node_next(node)) {
        if (packed->len > 0)
            g_string_append_c(packed, ' ');
        g_string_append_uri_escaped(packed, g_tree_node_key(node), "/:()[]<>+#*'", TRUE);
        g_string_append_printf(packed, "=%" PRId64, *(const int64_t *)g_tree_node_value(node));
    }
    return g_string_free(packed, FALSE);
}

static bool take_pair(Slice *packed, Slice *name, int64_t *value)
{
    *packed = slice_trim(*packed);
    Slice pair = slice_take_until(packed, ' ');
    *name = slice_take_until(&pair, '=');
    return name->length > 0 && number_parse(pair, value);
}

bool counters_take(Slice *packed, char **name, int64_t *value)
{
    Slice escaped;
    if (!take_pair(packed, &escaped, value))
        return false;
    *name = g_uri_unescape_segment(escaped.start, escaped.start + escaped.length, NULL);
    if (!*name)
        *name = slice_copy(escaped);
    return true;
}

bool counters_take_as_metric(Slice *packed, char **name, int64_t *value)
{
    if (!counters_take(packed, name, value))
        return false;
    if (metric_find(*name) < METRIC_COUNT)
        text_replace(name, g_strconcat(COUNTER_PREFIX, *name, NULL));
    return true;
}

bool counters_unpack(const char *packed, Counters *counters)
{
    for (Slice rest = slice_trim(slice_of(packed)); rest.length > 0;) {
        g_autofree char *name = NULL;
        Slice unused;
        int64_t value = 0;
        if (counters ? !counters_take(&rest, &name, &value) || !counters_add(counters, name, value)
                     : !take_pair(&rest, &unused, &value))
            return false;
    }
    return true;
}
