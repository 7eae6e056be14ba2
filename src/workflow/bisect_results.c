#include "workflow/bisect_results.h"

#include "model/rows/revision.h"

static const Outcome *find_regression(const Comparison *comparison)
{
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    return comparison->regressed > 0 ? outcomes->pdata[0] : NULL;
}

static bool note_later_rise(const Bisection *bisection, const CommitSearch *search, size_t culprit,
                            GString *note, GError **error)
{
    size_t last = search->count - 1;
    g_autoptr(Comparison) rest = commit_search_compare(search, bisection->runner->gate,
                                                       (BisectRange){culprit, last}, NULL, error);
    if (rest && rest->regressed > 0)
        g_string_append_printf(note,
                               "The rise is spread over several commits: it goes on after this "
                               "one, and benchcli bisect %s %s finds where. ",
                               bisection_name(bisection, culprit), bisection_name(bisection, last));
    return rest != NULL;
}

BisectResult *bisect_result_new(const Bisection *bisection, const CommitSearch *search,
                                const ProfileSource *profiles, GError **error)
{
    const Gate *gate = bisection->runner->gate;
    BisectRange range = commit_search_range(search);
    const Commit *commit = bisection_commit(bisection, range.bad);
    g_autoptr(BisectResult) result = g_new0(BisectResult, 1);
    GString *note = result->note = g_string_new("");
    size_t skipped = range.bad - range.good - 1;
    if (skipped > 0)
        g_string_append_printf(
            note,
            "It may also be %s%zu commit%s before it, from %s on, which did not build or run. ",
            skipped > 1 ? "one of the " : "the ", skipped, number_plural(skipped),
            bisection_name(bisection, range.good + 1));
    if (!(result->comparison = commit_search_compare(search, gate, range, profiles, error)))
        return NULL;
    if (result->comparison->regressed == 0) {
        range.good = 0;
        g_string_append_printf(note,
                               "The rise is spread over several commits: this one only takes it "
                               "past the limit, and the counts are those since %s. ",
                               bisection_name(bisection, 0));
        comparison_free(result->comparison);
        result->comparison = commit_search_compare(search, gate, range, profiles, error);
    }
    if (!result->comparison || !note_later_rise(bisection, search, range.bad, note, error))
        return NULL;
    if (commit->merged)
        g_string_append_printf(
            note, "It is a merge; to search its branch, bisect from the merge base to %.*s.",
            REVISION_DIGITS, commit->merged);
    result->before = search->rows[range.good];
    result->after = search->rows[range.bad];
    result->culprit = (Culprit){commit->revision,
                                commit->subject,
                                commit->author,
                                bisection_commit(bisection, range.good)->revision,
                                find_regression(result->comparison),
                                g_strchomp(note->str)};
    return g_steal_pointer(&result);
}

void bisect_result_free(void *data)
{
    BisectResult *result = data;
    comparison_free(result->comparison);
    g_string_free(result->note, TRUE);
    g_free(result);
}

/* A run that only confirmed an end needs no row. */
static gboolean is_same_run(const void *left, const void *right)
{
    const Result *a = left;
    const Result *b = right;
    return strcmp(a->benchmark, b->benchmark) == 0 && strcmp(a->phase, b->phase) == 0 &&
           memcmp(&a->counts, &b->counts, sizeof a->counts) == 0;
}

Results *bisect_rows_to_save(const Bisection *bisection, size_t index)
{
    Results *rows = results_new();
    for (size_t i = 0; i < bisection->searches->len; i++) {
        const CommitSearch *search = bisection->searches->pdata[i];
        BisectRange range = commit_search_range(search);
        if (!commit_search_has_regression(search) || (index != range.good && index != range.bad))
            continue;
        for (size_t j = 0; j < search->rows[index]->len; j++) {
            Result row = *(const Result *)search->rows[index]->pdata[j];
            row.profile = "";
            if (!g_ptr_array_find_with_equal_func(rows, &row, is_same_run, NULL))
                g_ptr_array_add(rows, result_copy(&row));
        }
    }
    return rows;
}
