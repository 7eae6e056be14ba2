#include "analysis/results/verdict_table.h"

#include "base/text.h"
#include "model/table/verdicts.h"

#include <math.h>

/* Of what is known about one benchmark, the last in this order stands for it. */
typedef enum { RANK_PASSED, RANK_SKIPPED, RANK_ERROR, RANK_REGRESSION } Rank;

static const char *const results[] = {RESULT_PASSED, RESULT_SKIPPED, RESULT_ERROR,
                                      RESULT_REGRESSION};

typedef struct {
    Rank rank;
    char *message;
    const Cause *cause; /* NULL unless it has a line */
} Entry;

static void entry_free(void *entry)
{
    g_free(((Entry *)entry)->message);
    g_free(entry);
}

/* Takes over the message. */
static void offer(GHashTable *entries, const char *benchmark, Entry entry)
{
    const Entry *known = g_hash_table_lookup(entries, benchmark);
    if (known && known->rank > entry.rank)
        g_free(entry.message);
    else
        g_hash_table_insert(entries, (void *)benchmark, g_memdup2(&entry, sizeof entry));
}

static Entry describe_outcome(const Outcome *outcome)
{
    const Change *change = outcome_main_change(outcome);
    const Cause *cause =
        change->causes && change->causes->len > 0 ? &g_array_index(change->causes, Cause, 0) : NULL;
    g_autofree char *subject = result_title(change->metric, outcome->after->phase);
    GString *message = g_string_new(verdict_names[change->verdict]);
    g_string_append_printf(message, ": %s %s -> %s", subject, number_grouped(change->before).text,
                           number_grouped(change->after).text);
    double percent = number_percent_change(change->before, change->after);
    if (!isnan(percent))
        g_string_append_printf(message, " (%+.2f%%)", percent);
    g_autofree char *title = cause ? cause_title(cause) : NULL;
    if (title)
        g_string_append_printf(message, "; %s", title);
    if (*outcome->notes)
        g_string_append_printf(message, "; %s", outcome->notes);
    Rank rank = change->verdict == VERDICT_REGRESSION ? RANK_REGRESSION : RANK_PASSED;
    return (Entry){rank, g_string_free(message, FALSE), cause && cause->line != 0 ? cause : NULL};
}

static void offer_changes(GHashTable *entries, const Comparison *comparison)
{
    g_autoptr(GList) unchanged = g_hash_table_get_keys(comparison->unchanged);
    for (const GList *name = unchanged; name; name = name->next)
        offer(entries, name->data, (Entry){RANK_PASSED, g_strdup("no count changed"), NULL});
    for (size_t i = 0; i < comparison->outcomes->len; i++)
        offer(entries, g_array_index(comparison->outcomes, Outcome, i).after->benchmark,
              (Entry){RANK_PASSED, g_strdup("within its limits"), NULL});
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    for (size_t i = 0; i < outcomes->len; i++) {
        const Outcome *outcome = outcomes->pdata[i];
        offer(entries, outcome->after->benchmark, describe_outcome(outcome));
    }
    for (size_t i = 0; i < comparison->outcomes->len; i++) {
        const Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        if (outcome_has_rise(outcome, VERDICT_SETUP))
            offer(entries, outcome->after->benchmark,
                  (Entry){RANK_ERROR, g_strdup("it rose, but the setup differs too"), NULL});
    }
}

static void offer_missing(GHashTable *entries, const Missing *missing)
{
    bool is_harmless = missing->side == SIDE_BEFORE ||
                       g_strv_contains(NAMES(REASON_NOT_RUN, REASON_REMOVED), missing->reason);
    bool is_status = status_find(missing->reason) != STATUS_COUNT;
    char *message = g_strconcat("not compared: ", missing->reason,
                                is_status && missing->side == SIDE_BEFORE ? " before" : "", NULL);
    offer(entries, missing->row->benchmark,
          (Entry){is_harmless ? RANK_SKIPPED : RANK_ERROR, message, NULL});
}

void verdict_table_add(const Comparison *comparison, Report *report)
{
    g_autoptr(GHashTable) entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    offer_changes(entries, comparison);
    for (size_t i = 0; i < comparison->missing->len; i++)
        if (!*g_array_index(comparison->missing, Missing, i).row->phase)
            offer_missing(entries, &g_array_index(comparison->missing, Missing, i));

    Table *table = verdicts_add(report);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(entries), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const Entry *entry = g_hash_table_lookup(entries, name->data);
        table_add_text(table, name->data);
        table_add_text(table, results[entry->rank]);
        table_add_text(table, entry->message);
        table_add_text(table, entry->cause ? entry->cause->file : NULL);
        table_add_number(table, entry->cause ? entry->cause->line : NO_NUMBER);
    }
}
