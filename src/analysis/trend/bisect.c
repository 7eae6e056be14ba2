#include "analysis/trend/bisect.h"

#include "analysis/trend/remainders.h"

enum { LEAST_SHARE = 20, HIDDEN_SHARE = 4 };

BisectRange bisect_range(const Finding *findings, size_t count)
{
    BisectRange range = {0, count - 1};
    for (size_t i = count - 1; i > 0 && range.good == 0; i--) {
        range.good = findings[i] == FINDING_GOOD ? i : 0;
        range.bad = findings[i] == FINDING_BAD ? i : range.bad;
    }
    return range;
}

/* Commits that do not build come in stretches, so the middle of the longest untried one is farthest
 * from them. */
size_t bisect_next(const Finding *findings, BisectRange range)
{
    size_t next = 0;
    size_t longest = 0;
    for (size_t i = range.good + 1, length = 0; i < range.bad; i++) {
        length = findings[i] == FINDING_NONE ? length + 1 : 0;
        if (length > longest) {
            longest = length;
            next = i - length / 2;
        }
    }
    return next;
}

/* A commit that only moves cost from one function to another neither adds nor undoes any. */
static void find_what_is_left(Stretch *stretches, size_t count)
{
    g_autoptr(GArray) none = function_changes_new();
    g_autofree Remainder *remainders = g_new(Remainder, count + 1);
    for (size_t i = 0; i < count; i++)
        remainders[i] =
            (Remainder){stretches[i].change,
                        .functions = stretches[i].is_narrowed && !stretches[i].is_significant
                                         ? none
                                         : stretches[i].functions};
    remainders_find(remainders, count);
    for (size_t i = 0; i < count; i++)
        stretches[i].left = remainders[i].left;
}

void stretches_weigh(Stretch *stretches, size_t count, int64_t rise)
{
    find_what_is_left(stretches, count);
    int64_t unaccepted = rise;
    for (size_t i = 0; i < count; i++)
        if (stretches[i].is_accepted && stretches[i].is_narrowed && stretches[i].is_regression)
            unaccepted -= MIN(stretches[i].left, stretches[i].change);
    int64_t unexplained = rise;
    for (Stretch *own = stretches; own < stretches + count; own++) {
        int64_t left = MIN(own->left, own->change);
        own->matters = own->is_regression && left > 0 && left >= unaccepted / LEAST_SHARE;
        unexplained -= own->matters ? left : 0;
    }
    /* A rise may hide beside a fall in the same stretch. */
    for (Stretch *own = stretches; own < stretches + count; own++) {
        own->matters |= !own->is_narrowed && MIN(own->left, unexplained) > rise / HIDDEN_SHARE;
        own->left = MAX(0, MIN(own->left, own->change));
    }
}
