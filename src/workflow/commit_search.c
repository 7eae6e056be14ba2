#include "workflow/commit_search.h"

#include "workflow/commit_rises.h"

CommitSearch *commit_search_new(const char *name, size_t count)
{
    CommitSearch *search = g_new(CommitSearch, 1);
    *search = (CommitSearch){g_strdup(name),
                             count,
                             g_new0(Finding, count),
                             g_new0(Results *, count),
                             g_new0(const Timings *, count),
                             NULL,
                             g_ptr_array_new_with_free_func(rise_free),
                             g_array_new(FALSE, FALSE, sizeof(BisectRange)),
                             g_array_new(FALSE, FALSE, sizeof(Suspect)),
                             NULL};
    return search;
}

void commit_search_free(void *data)
{
    CommitSearch *search = data;
    for (size_t i = 0; i < search->count; i++)
        g_clear_pointer(&search->rows[i], g_ptr_array_unref);
    g_ptr_array_unref(search->rises);
    g_array_unref(search->open);
    g_array_unref(search->suspects);
    g_free(search->rows);
    g_free(search->timings);
    g_free(search->findings);
    g_free(search->name);
    g_free(search);
}

bool commit_search_needs(const CommitSearch *search, size_t index)
{
    for (size_t i = 0; search->findings[index] == FINDING_NONE && i < search->open->len; i++) {
        BisectRange range = g_array_index(search->open, BisectRange, i);
        if (range.good < index && index < range.bad)
            return true;
    }
    return false;
}

const Timings *commit_search_timings(const CommitSearch *search, BisectRange pair)
{
    BisectRange found = commit_search_range(search);
    if (search->culprit_timings && pair.good == found.good && pair.bad == found.bad)
        return search->culprit_timings;
    return pair.good == 0 ? search->timings[pair.bad] : NULL;
}

Comparison *commit_search_compare(const CommitSearch *search, const Gate *gate, BisectRange pair,
                                  const ProfileSource *profiles, GError **error)
{
    return gate_judge_rows(gate, search->rows[pair.good], search->rows[pair.bad], profiles,
                           commit_search_timings(search, pair), error);
}

static void follow(CommitSearch *search, Suspect suspect)
{
    if (bisect_next(search->findings, suspect.range) != 0) {
        g_array_append_val(search->open, suspect.range);
        return;
    }
    for (size_t i = 0; i < search->suspects->len; i++) {
        Suspect known = g_array_index(search->suspects, Suspect, i);
        if (known.range.bad == suspect.range.bad &&
            (suspect.left == NO_NUMBER || rise_is_like(known.rise, suspect.rise->metric)))
            return;
    }
    g_array_append_val(search->suspects, suspect);
}

/* A time is known only beside that of the first commit, so it has no stretches. */
static void list_suspects(CommitSearch *search)
{
    g_array_set_size(search->open, 0);
    g_array_set_size(search->suspects, 0);
    const Rise *of_clock = NULL;
    for (size_t i = 0; i < search->rises->len; i++) {
        const Rise *rise = search->rises->pdata[i];
        of_clock = !of_clock && metric_find(rise->metric) == METRIC_time_us ? rise : of_clock;
        for (size_t j = 0; j < rise->stretches->len; j++) {
            const Stretch *stretch = &g_array_index(rise->stretches, Stretch, j);
            if (stretch->matters)
                follow(search, (Suspect){stretch->range, rise, stretch->left});
        }
    }
    if (of_clock || (search->rises->len > 0 && search->open->len + search->suspects->len == 0))
        follow(search, (Suspect){commit_search_range(search),
                                 of_clock ? of_clock : search->rises->pdata[0], NO_NUMBER});
}

bool commit_search_judge(CommitSearch *search, const SearchRules *rules, size_t index,
                         GError **error)
{
    bool can_compare = search->rows[0] && search->rows[index];
    g_autoptr(Comparison) comparison =
        can_compare
            ? commit_search_compare(search, rules->gate, (BisectRange){0, index}, NULL, error)
            : NULL;
    if (can_compare && !comparison)
        return false;
    search->findings[index] = FINDING_UNUSABLE;
    if (comparison && !comparison->has_failure &&
        (comparison->regressed > 0 || comparison->risen_with_setup == 0))
        search->findings[index] = comparison->regressed > 0 ? FINDING_BAD : FINDING_GOOD;
    if (!commit_search_has_regression(search))
        return true;
    if (comparison && index == search->count - 1)
        rises_list(search, comparison);
    if (!rises_divide(search, rules, error))
        return false;
    list_suspects(search);
    return true;
}
