#include "analysis/results/taking_turns.h"

#include <math.h>

/* Counts that differ by less are one series, even where names take turns. */
#define LEAST_GAP 0.001

/* How much nearer a batch must be to its own name's last one than to the batch before it. */
enum { NEARER = 3 };

typedef const char *NameOf(const Turn *turn);

static const char *host_of(const Turn *turn)
{
    return turn->host;
}

static const char *label_of(const Turn *turn)
{
    return turn->label;
}

static double gap(const Turn *first, const Turn *second)
{
    return fabs((double)first->value - (double)second->value);
}

/* True if this batch goes back to a name, and with it to that name's earlier count. */
static bool returns_to_own_level(const Turn *turns, size_t index, NameOf *name_of)
{
    const Turn *turn = &turns[index];
    double jump = gap(turn, turn - 1);
    for (size_t back = 2; back <= MIN(index, LONGEST_ABSENCE + 1); back++)
        if (strcmp(name_of(turn - back), name_of(turn)) == 0)
            return jump > NEARER * gap(turn, turn - back) &&
                   jump > LEAST_GAP * fabs((double)turn->value);
    return false;
}

/* The set of names that are series of their own. */
static GHashTable *find_separate(const Turn *turns, size_t count, NameOf *name_of)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) returning = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) returns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (name_of(&turns[i - 1]) == name_of(&turns[i]) ||
                      strcmp(name_of(&turns[i - 1]), name_of(&turns[i])) == 0))
            continue;
        if (g_hash_table_add(seen, (void *)name_of(&turns[i])))
            continue;
        g_hash_table_add(returning, (void *)name_of(&turns[i]));
        if (returns_to_own_level(turns, i, name_of))
            g_array_append_val(returns, i);
    }
    GHashTable *separate = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < returns->len; i++) {
        size_t index = g_array_index(returns, size_t, i);
        const char *other = name_of(&turns[index - 1]);
        /* At the end of the history, the other name has had no chance to come back. */
        if (g_hash_table_contains(returning, other) || index + 1 == count) {
            g_hash_table_add(separate, (void *)other);
            g_hash_table_add(separate, (void *)name_of(&turns[index]));
        }
    }
    return separate;
}

size_t turns_assign_series(Turn *turns, size_t count)
{
    g_autoptr(GHashTable) hosts = find_separate(turns, count, host_of);
    g_autoptr(GHashTable) labels = find_separate(turns, count, label_of);
    bool is_one_series = g_hash_table_size(hosts) + g_hash_table_size(labels) == 0;
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Turn *turn = turns; turn < turns + count; turn++) {
        turn->series = 0;
        if (is_one_series)
            continue;
        g_autofree char *key =
            g_strjoin("\n", g_hash_table_contains(hosts, turn->host) ? turn->host : "",
                      g_hash_table_contains(labels, turn->label) ? turn->label : "", NULL);
        if (!g_hash_table_contains(numbers, key))
            g_hash_table_insert(numbers, g_strdup(key),
                                GUINT_TO_POINTER(g_hash_table_size(numbers)));
        turn->series = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    }
    return MAX(g_hash_table_size(numbers), 1);
}
