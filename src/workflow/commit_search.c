#include "workflow/commit_search.h"

CommitSearch *commit_search_new(const char *name, size_t count)
{
    CommitSearch *search = g_new(CommitSearch, 1);
    *search = (CommitSearch){g_strdup(name),
                             count,
                             g_new0(Finding, count),
                             g_new0(Results *, count),
                             g_new0(const Timings *, count),
                             NULL};
    return search;
}

void commit_search_free(void *data)
{
    CommitSearch *search = data;
    for (size_t i = 0; i < search->count; i++)
        g_clear_pointer(&search->rows[i], g_ptr_array_unref);
    g_free(search->rows);
    g_free(search->timings);
    g_free(search->findings);
    g_free(search->name);
    g_free(search);
}

bool commit_search_needs(const CommitSearch *search, size_t index)
{
    BisectRange range = commit_search_range(search);
    return commit_search_has_regression(search) && range.good < index && index < range.bad &&
           search->findings[index] == FINDING_NONE;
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

bool commit_search_judge(CommitSearch *search, const Gate *gate, size_t index, GError **error)
{
    search->findings[index] = FINDING_UNUSABLE;
    if (!search->rows[0] || !search->rows[index])
        return true;
    g_autoptr(Comparison) comparison =
        commit_search_compare(search, gate, (BisectRange){0, index}, NULL, error);
    if (comparison && !comparison->has_failure &&
        (comparison->regressed > 0 || comparison->risen_with_setup == 0))
        search->findings[index] = comparison->regressed > 0 ? FINDING_BAD : FINDING_GOOD;
    return comparison != NULL;
}
