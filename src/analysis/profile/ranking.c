#include "analysis/profile/ranking.h"

static int compare_ranked(const void *left, const void *right)
{
    const Ranked *a = left;
    const Ranked *b = right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* Moves the most expensive to the front by insertion, which beats sorting all for a short list. */
static void select_costliest(Ranked *items, size_t count, size_t limit)
{
    for (size_t i = 1; i < count; i++) {
        Ranked item = items[i];
        size_t place = MIN(i, limit);
        for (; place > 0 && compare_ranked(&item, &items[place - 1]) < 0; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

void ranking_cut(GArray *ranking, size_t limit)
{
    enum { SHORT_LIST = 100 };
    if (limit <= SHORT_LIST && ranking->len > 0)
        select_costliest(&g_array_index(ranking, Ranked, 0), ranking->len, limit);
    else
        g_array_sort(ranking, compare_ranked);
    g_array_set_size(ranking, (guint)MIN(ranking->len, limit));
}
