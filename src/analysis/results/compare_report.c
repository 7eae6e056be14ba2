#include "analysis/results/compare_report.h"

#include "analysis/results/growth.h"
#include "analysis/results/sample.h"
#include "analysis/results/setup_diff.h"
#include "analysis/results/timing_report.h"
#include "base/timestamp.h"
#include "model/rows/batch_order.h"
#include "model/rows/revision.h"

#include <math.h>

enum { MOST_LINES = 20, MOST_SETUPS = 3 };

static const char *const side_names[] = {"before", "after"};

static Table *start_data(Report *report, const char *name, const char *const *text_columns)
{
    Table *table = report_add_data(report, name, NULL, 0);
    table_add_text_columns(table, text_columns);
    return table;
}

static void add_subject(Table *table, const Outcome *outcome, const Change *change)
{
    table_add_text(table, outcome->after->benchmark);
    table_add_text(table, outcome->after->phase);
    table_add_text(table, change->metric);
}

static void add_change_data(const Outcome *outcome, const Change *change, Table *changes,
                            Table *causes)
{
    add_subject(changes, outcome, change);
    table_add_change(changes, change->before, change->after);
    table_add_text(changes, verdict_names[change->verdict]);
    table_add_text(changes, outcome->notes);
    for (size_t i = 0; change->causes && i < change->causes->len; i++) {
        const Cause *cause = &g_array_index(change->causes, Cause, i);
        add_subject(causes, outcome, change);
        table_add_text(causes, cause->function);
        table_add_text(causes, cause->file);
        table_add_text(causes, cause->object);
        table_add_change(causes, cause->before, cause->after);
        table_add_real(causes, cause->share);
        table_add_number(causes, cause->line != 0 ? cause->line : NO_NUMBER);
        table_add_text(causes, cause->callee);
    }
}

static void add_total_columns(Table *table, const char *mean_name)
{
    table_add_change_columns(table);
    table_add_column(table, (Column){"helped", COLUMN_NUMBER, false});
    table_add_column(table, (Column){"hurt", COLUMN_NUMBER, false});
    table_add_column(table, (Column){mean_name, COLUMN_PERCENT, false});
}

static void add_total(Table *table, const Total *total)
{
    table_add_text(table, total->metric);
    table_add_change(table, total->before, total->after);
    table_add_number(table, total->helped);
    table_add_number(table, total->hurt);
    table_add_real(table, total->ratio_count > 0
                              ? 100 * expm1(total->log_ratio_sum / (double)total->ratio_count)
                              : (double)NAN);
}

static void add_data(const Comparison *comparison, Report *report)
{
    Table *changes = start_data(report, "changes", NAMES("benchmark", "phase", "metric"));
    Table *totals = start_data(report, "totals", NAMES("metric"));
    Table *missing = start_data(report, "missing", NAMES("benchmark", "phase", "side", "reason"));
    Table *causes = start_data(report, "causes",
                               NAMES("benchmark", "phase", "metric", "function", "file", "object"));
    table_add_change_columns(changes);
    table_add_text_columns(changes, NAMES("verdict", "note"));
    add_total_columns(totals, "geomean_percent");
    table_add_change_columns(causes);
    table_add_column(causes, (Column){"share", COLUMN_SHARE, false});
    table_add_column(causes, (Column){"line", COLUMN_NUMBER, false});
    table_add_text_columns(causes, NAMES("callee"));

    for (size_t i = 0; i < comparison->outcomes->len; i++) {
        const Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        for (size_t j = 0; j < outcome->changes->len; j++)
            add_change_data(outcome, &g_array_index(outcome->changes, Change, j), changes, causes);
    }
    for (size_t i = 0; i < comparison->totals->len; i++)
        add_total(totals, comparison->totals->pdata[i]);
    for (size_t i = 0; i < comparison->missing->len; i++) {
        const Missing *entry = &g_array_index(comparison->missing, Missing, i);
        table_add_text(missing, entry->row->benchmark);
        table_add_text(missing, entry->row->phase);
        table_add_text(missing, side_names[entry->side]);
        table_add_text(missing, entry->reason);
    }
}

static char *describe_batches(const Result *before, const Result *after)
{
    if (*before->label && *after->label && strcmp(before->label, after->label) != 0)
        return g_strdup_printf(", %s -> %s", before->label, after->label);
    if (*before->revision && *after->revision && strcmp(before->revision, after->revision) != 0) {
        g_autofree char *later = revision_describe(after->revision, after->subject);
        return g_strdup_printf(", %s -> %s", revision_for_people(before->revision), later);
    }
    if (before->time_utc == NO_NUMBER || after->time_utc == NO_NUMBER ||
        before->time_utc == after->time_utc)
        return g_strdup("");
    return g_strdup_printf(", %s -> %s", timestamp_format(before->time_utc).text,
                           timestamp_format(after->time_utc).text);
}

static void add_change_view(const Change *change, Table *table)
{
    table_add_text(table, change->metric);
    table_add_change(table, change->before, change->after);
    table_add_text(table, verdict_names[change->verdict]);
    table_set_tone(table, verdict_tones[change->verdict]);
    if (change->causes)
        causes_add_to_view(change->causes, table);
}

static void add_outcome_view(const Outcome *outcome, Report *report)
{
    g_autofree char *title = result_title(outcome->after->benchmark, outcome->after->phase);
    g_autofree char *batches = describe_batches(outcome->before, outcome->after);
    g_autofree char *heading = g_strconcat(title, batches, NULL);
    Table *table = report_add_view(report, heading, NULL, 0);
    table_add_text_columns(table, NAMES("metric"));
    table_add_change_columns(table);
    table_add_text_columns(table, NAMES("verdict"));
    for (size_t i = 0; i < outcome->changes->len; i++)
        add_change_view(&g_array_index(outcome->changes, Change, i), table);
    if (*outcome->notes)
        table_set_footnote(table, "But note: ", outcome->notes);
}

static void add_brief_view(const Comparison *comparison, Report *report)
{
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    if (outcomes->len == 0)
        return;
    Table *table = report_add_view(report, "", NULL, 0);
    table_add_text_columns(table, NAMES("benchmark"));
    change_add_brief_columns(table);
    for (size_t i = 0; i < MIN(outcomes->len, MOST_LINES); i++) {
        const Outcome *outcome = outcomes->pdata[i];
        g_autofree char *title = result_title(outcome->after->benchmark, outcome->after->phase);
        g_autofree char *note = setup_remarks(outcome->before, outcome->after);
        table_add_text(table, title);
        change_add_brief_cells(table, outcome_main_change(outcome),
                               outcome->acceptance ? outcome->acceptance : note);
    }
    if (outcomes->len > MOST_LINES)
        report_add_note(report, "%s more; --all shows them.",
                        number_grouped(outcomes->len - MOST_LINES).text);
}

static void add_totals_view(const Comparison *comparison, bool shows_all, Report *report)
{
    if (comparison->compared < 2 || comparison->outcomes->len == 0)
        return;
    g_autofree char *heading = g_strdup_printf("Totals over %zu benchmarks", comparison->compared);
    Table *table = report_add_view(report, heading, NULL, 0);
    table_add_text_columns(table, NAMES("metric"));
    add_total_columns(table, "geomean");
    /* The change is the first to go where a terminal is narrow, as the others imply it. */
    g_array_index(table->columns, Column, 3).optional = true;
    for (size_t i = 0; i < comparison->totals->len; i++) {
        const Total *total = comparison->totals->pdata[i];
        if (shows_all || !total->is_minor)
            add_total(table, total);
    }
}

static void add_missing_view(const Comparison *comparison, bool shows_all, Report *report)
{
    if (comparison->missing->len == 0)
        return;
    Table *table = report_add_view(report, "Not compared", NULL, 0);
    table_add_text_columns(table, NAMES("benchmark", "why"));
    for (size_t i = 0; i < comparison->missing->len; i++) {
        const Missing *entry = &g_array_index(comparison->missing, Missing, i);
        if (i == MOST_LINES && !shows_all) {
            report_add_note(report, "%zu more; --all shows them.", comparison->missing->len - i);
            return;
        }
        bool is_absent = status_find(entry->reason) == STATUS_COUNT;
        g_autofree char *title = result_title(entry->row->benchmark, entry->row->phase);
        g_autofree char *why =
            g_strjoin(" ", entry->reason, is_absent ? NULL : side_names[entry->side], NULL);
        table_add_text(table, title);
        table_add_text(table, why);
        bool is_harmless = g_strv_contains(NAMES(REASON_NOT_RUN, REASON_REMOVED), entry->reason);
        table_set_tone(table, entry->side == SIDE_AFTER && !is_harmless ? TONE_BAD : TONE_PLAIN);
    }
}

static void add_one_sided_note(const Comparison *comparison, Report *report)
{
    enum { MOST_NAMED = 3 };
    int count = g_tree_nnodes(comparison->one_sided);
    g_autoptr(GString) names = g_string_new("");
    GTreeNode *node = g_tree_node_first(comparison->one_sided);
    for (int i = 0; i < MIN(count, MOST_NAMED); i++, node = g_tree_node_next(node))
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                               (const char *)g_tree_node_key(node));
    if (count > MOST_NAMED)
        g_string_append_printf(names, " and %d more", count - MOST_NAMED);
    if (count > 0)
        report_add_note(report, "Measured on one side only, and not compared: %s.", names->str);
}

char *comparison_describe_setups(const Comparison *comparison)
{
    GString *text = g_string_new("");
    GTreeNode *node = g_tree_node_first(comparison->setups);
    for (int i = 0; node && i < MOST_SETUPS; i++, node = g_tree_node_next(node))
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "The setup differs: ",
                               (const char *)g_tree_node_key(node));
    if (text->len > 0)
        g_string_append(text, node ? "; and more." : ".");
    size_t count = comparison->risen_with_setup;
    if (count > 0)
        g_string_append_printf(text,
                               "%sThat may be why %zu benchmark%s rose. Measure both sides "
                               "alike, or use --ignore-setup.",
                               text->len > 0 ? " " : "The setup differs. ", count,
                               number_plural(count));
    return g_string_free(text, FALSE);
}

/* For a regression in what a program asks for: "queries 33 -> 93, Shop::render, shop.php:41". */
static void add_worst_cause(const Comparison *comparison, Report *report)
{
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    const Change *change = outcomes->len > 0 ? outcome_main_change(outcomes->pdata[0]) : NULL;
    MetricId id = change ? metric_find(change->metric) : METRIC_COUNT;
    if (id == METRIC_COUNT || metrics[id].kind != METRIC_KIND_ENGINE ||
        id == METRIC_predicted_cycles || !change->causes || change->causes->len == 0)
        return;
    g_autofree char *cause = cause_title(&g_array_index(change->causes, Cause, 0));
    report_add_note(report, "%s %s -> %s, %s", change->metric, number_grouped(change->before).text,
                    number_grouped(change->after).text, cause);
}

static void add_verdict(const Comparison *comparison, Report *report)
{
    size_t compared = comparison->compared;
    const char *failure = comparison->has_failure ? "A benchmark failed or is lost. " : "";
    const Outcome *worst = (const Outcome *)comparison->outcomes->data;
    bool has_changes = comparison->outcomes->len > 0;
    g_autofree char *batches =
        has_changes ? describe_batches(worst->before, worst->after) : g_strdup("");
    g_autofree char *setups = comparison_describe_setups(comparison);
    if (*setups)
        report_add_note(report, "%s", setups);
    if (comparison->regressed > 0)
        report_add_note(report, "%sRegression in %zu of %zu benchmark%s%s.", failure,
                        comparison->regressed, MAX(compared, comparison->regressed),
                        number_plural(compared), batches);
    else if (compared == 0 && !has_changes)
        report_add_note(report, "%sNothing could be compared.", failure);
    else if (comparison->risen_with_setup == 0)
        report_add_note(report, "%sNo %s in %zu benchmark%s%s.", failure,
                        comparison->accepted > 0 ? "regression but what is accepted"
                        : has_changes            ? "regression"
                                                 : "count changed",
                        compared, number_plural(compared), batches);
    else if (*failure)
        report_add_note(report, "A benchmark failed or is lost.");
    add_worst_cause(comparison, report);
    comparison_add_witness_notes(comparison, report);
    if (comparison->has_unjudged_wait && comparison->regressed == 0)
        report_add_note(report, "A wall time rose, but these rows cannot tell waiting from a busy "
                                "machine; benchcli check can.");
    if (comparison->has_unclear_time && comparison->regressed == 0)
        report_add_note(
            report,
            "A time rose, but these runs cannot tell that from noise; make more with --runs 20.");
    if (comparison->risen_with_noise > 0)
        report_add_note(report,
                        "%zu rose by no more than random bytes or the timing of threads can "
                        "explain; --runs 5 measures that noise.",
                        comparison->risen_with_noise);
    if (comparison->may_be_of_random_bytes)
        report_add_note(report, "%s", RANDOM_BYTES_NOTE);
}

/* Statistics files have no limits, and are read by their totals. */
static bool has_metrics(const Comparison *comparison)
{
    for (size_t i = 0; i < comparison->totals->len; i++)
        if (metric_find(((const Total *)comparison->totals->pdata[i])->metric) < METRIC_COUNT)
            return true;
    return false;
}

void comparison_report(const Comparison *comparison, bool shows_all, Report *report)
{
    add_data(comparison, report);
    add_verdict(comparison, report);
    for (size_t i = 0; shows_all && i < comparison->outcomes->len; i++)
        add_outcome_view(&g_array_index(comparison->outcomes, Outcome, i), report);
    if (!shows_all)
        add_brief_view(comparison, report);
    growths_report_changes(comparison->growths[SIDE_BEFORE], comparison->growths[SIDE_AFTER],
                           report);
    if (shows_all || !has_metrics(comparison))
        add_totals_view(comparison, shows_all, report);
    add_missing_view(comparison, shows_all, report);
    add_one_sided_note(comparison, report);
}

void comparison_note_older_rows(const Results *rows, Report *report)
{
    int64_t latest = NO_NUMBER;
    for (size_t i = 0; i < rows->len; i++)
        latest = MAX(latest, batch_order_of(rows->pdata[i]).place);
    const Result *example = NULL;
    g_autoptr(GHashTable) older = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < rows->len; i++) {
        const Result *row = rows->pdata[i];
        if (batch_order_of(row).place < latest) {
            example = row;
            g_hash_table_add(older, (void *)row->benchmark);
        }
    }
    if (example)
        report_add_note(report, "The latest batch lacks %u of them, such as %s, last run on %s.",
                        g_hash_table_size(older), example->benchmark,
                        timestamp_format(example->time_utc).text);
}
