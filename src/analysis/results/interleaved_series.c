#include "analysis/results/interleaved_series.h"

#include <math.h>

/* Counts that differ by less are one series, even where names alternate. */
#define LEAST_GAP 0.001

/* How much nearer a batch must be to its own name's last one than to the batch before it. */
enum { NEARER = 3 };

typedef const char *NameOf(const SeriesMember *member);

static const char *host_of(const SeriesMember *member)
{
    return member->host;
}

static const char *label_of(const SeriesMember *member)
{
    return member->label;
}

static double gap(const SeriesMember *first, const SeriesMember *second)
{
    return fabs((double)first->value - (double)second->value);
}

/* True if this batch goes back to a name, and with it to that name's earlier count. */
static bool returns_to_own_level(const SeriesMember *members, size_t index, NameOf *name_of)
{
    const SeriesMember *member = &members[index];
    double jump = gap(member, member - 1);
    for (size_t back = 2; back <= MIN(index, LONGEST_ABSENCE + 1); back++)
        if (strcmp(name_of(member - back), name_of(member)) == 0)
            return jump > NEARER * gap(member, member - back) &&
                   jump > LEAST_GAP * fabs((double)member->value);
    return false;
}

/* The set of names that are series of their own. */
static GHashTable *find_separate(const SeriesMember *members, size_t count, NameOf *name_of)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) returning = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) returns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (name_of(&members[i - 1]) == name_of(&members[i]) ||
                      strcmp(name_of(&members[i - 1]), name_of(&members[i])) == 0))
            continue;
        if (g_hash_table_add(seen, (void *)name_of(&members[i])))
            continue;
        g_hash_table_add(returning, (void *)name_of(&members[i]));
        if (returns_to_own_level(members, i, name_of))
            g_array_append_val(returns, i);
    }
    GHashTable *separate = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < returns->len; i++) {
        size_t index = g_array_index(returns, size_t, i);
        const char *other = name_of(&members[index - 1]);
        /* At the end of the history, the other name has had no chance to come back. */
        if (g_hash_table_contains(returning, other) || index + 1 == count) {
            g_hash_table_add(separate, (void *)other);
            g_hash_table_add(separate, (void *)name_of(&members[index]));
        }
    }
    return separate;
}

size_t series_assign(SeriesMember *members, size_t count)
{
    g_autoptr(GHashTable) hosts = find_separate(members, count, host_of);
    g_autoptr(GHashTable) labels = find_separate(members, count, label_of);
    bool is_one_series = g_hash_table_size(hosts) + g_hash_table_size(labels) == 0;
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (SeriesMember *member = members; member < members + count; member++) {
        member->series = 0;
        if (is_one_series)
            continue;
        g_autofree char *key =
            g_strjoin("\n", g_hash_table_contains(hosts, member->host) ? member->host : "",
                      g_hash_table_contains(labels, member->label) ? member->label : "", NULL);
        if (!g_hash_table_contains(numbers, key))
            g_hash_table_insert(numbers, g_strdup(key),
                                GUINT_TO_POINTER(g_hash_table_size(numbers)));
        member->series = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    }
    return MAX(g_hash_table_size(numbers), 1);
}
