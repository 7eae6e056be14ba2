#include "analysis/results/change.h"

#include "analysis/results/gate_rules.h"
#include "model/metric.h"
#include "model/rows/cause.h"

#include <math.h>

/*
 * A query explains its round trips, and a wait is not in the cycles. The predicted cycles come
 * next, as they follow time. More instructions explain the other counts, and misses the estimated
 * cycles.
 */
static int rank_of_metric(const char *name)
{
    static const int8_t above_usual[METRIC_COUNT] = {
        [METRIC_queries] = 5,     [METRIC_round_trips] = 4,      [METRIC_syncs] = 4,
        [METRIC_sleep_us] = 4,    [METRIC_peak_memory] = 3,      [METRIC_predicted_cycles] = 2,
        [METRIC_instruction] = 1, [METRIC_estimated_cycles] = -1};
    MetricId id = metric_find(name);
    return id < METRIC_COUNT ? 2 + above_usual[id] : 0;
}

static double size_of(const Change *change)
{
    double percent = number_percent_change(change->before, change->after);
    return isnan(percent) ? HUGE_VAL : fabs(percent);
}

/* A count with no limit that rose says less than one with a limit that fell. */
static int rank_of_verdict(Verdict verdict)
{
    return verdict == VERDICT_HURT ? -1 : (int)verdict;
}

static bool has_cause(const Change *change)
{
    return change->causes && change->causes->len > 0;
}

/* A count that starts near 0 can grow a hundredfold, and still be a small part of the change. */
static bool is_small_part_of(const Change *part, const Change *whole)
{
    MetricId id = metric_find(part->metric);
    MetricId whole_id = metric_find(whole->metric);
    return (whole_id == METRIC_predicted_cycles || whole_id == METRIC_instruction) &&
           id < METRIC_COUNT && metrics[id].kind != METRIC_KIND_OBSERVED &&
           !gate_is_beyond_cycles(id) &&
           2 * fabs(gate_cost_of(id, (double)part->after - (double)part->before)) <
               fabs((double)whole->after - (double)whole->before);
}

bool change_tells_more(const Change *change, const Change *other)
{
    if (change->verdict != other->verdict)
        return rank_of_verdict(change->verdict) > rank_of_verdict(other->verdict);
    /* A phase does not always have a cause where its whole run has. */
    if (has_cause(change) != has_cause(other))
        return has_cause(change);
    /* Unless its count has doubled, the rank gives way to a change that is many times as large. */
    enum { MANY = 10, DOUBLED = 100 };
    int order = rank_of_metric(change->metric) - rank_of_metric(other->metric);
    const Change *higher = order > 0 ? change : other;
    const Change *lower = order > 0 ? other : change;
    if (order == 0 || (size_of(higher) < DOUBLED && size_of(lower) > MANY * size_of(higher) &&
                       !is_small_part_of(lower, higher)))
        return size_of(change) > size_of(other);
    return order > 0;
}

void change_add_brief_columns(Table *table)
{
    table_add_text_columns(table, NAMES("metric"));
    table_add_column(table, (Column){"before", COLUMN_NUMBER, true});
    table_add_column(table, (Column){"after", COLUMN_NUMBER, true});
    table_add_column(table, (Column){"percent", COLUMN_PERCENT, false});
    table_add_text_columns(table, NAMES("verdict", "cause"));
}

void change_add_brief_cells(Table *table, const Change *change, const char *note)
{
    g_autofree char *cause =
        has_cause(change) ? cause_title(&g_array_index(change->causes, Cause, 0)) : NULL;
    g_autofree char *both = cause && *note ? g_strjoin("; ", cause, note, NULL) : NULL;
    table_add_text(table, change->metric);
    table_add_number(table, change->before);
    table_add_number(table, change->after);
    table_add_real(table, number_percent_change(change->before, change->after));
    table_add_text(table, verdict_names[change->verdict]);
    table_add_text(table, both ? both : cause ? cause : note);
    table_set_tone(table, verdict_tones[change->verdict]);
}

Change change_of_trend(const TrendChange *change)
{
    return (Change){change->series->metric, change->before, change->after, change->verdict,
                    .causes = change->causes};
}

static double severity(const Change *change)
{
    double percent = number_percent_change(change->before, change->after);
    return isnan(percent) ? copysign(HUGE_VAL, (double)change->after) : percent;
}

int change_compare_worst_first(const void *left, const void *right)
{
    const Change *a = left;
    const Change *b = right;
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict ? -1 : 1;
    return (severity(a) < severity(b)) - (severity(a) > severity(b));
}
