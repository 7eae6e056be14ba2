#include "analysis/results/timing_report.h"

#include <math.h>

enum { MOST_LINES = 20 };

static void add_row(Table *table, const Timing *timing, const char *metric, Interval change)
{
    table_add_text(table, timing->benchmark);
    table_add_text(table, timing->phase);
    table_add_text(table, metric);
    table_add_real(table, change.middle);
    table_add_real(table, change.low);
    table_add_real(table, change.high);
    table_add_number(table, (int64_t)timing->count);
}

void timings_add_data(const Timings *timings, Report *report)
{
    static const Column columns[] = {
        {"benchmark", COLUMN_TEXT, false}, {"phase", COLUMN_TEXT, false},
        {"metric", COLUMN_TEXT, false},    {"percent", COLUMN_PERCENT, false},
        {"low", COLUMN_PERCENT, false},    {"high", COLUMN_PERCENT, false},
        {"pairs", COLUMN_NUMBER, false}};
    Table *table = report_add_data(report, "times", columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; timings && i < timings->parts->len; i++) {
        const Timing *timing = timings->parts->pdata[i];
        add_row(table, timing, "cpu", timing->cpu);
        add_row(table, timing, "waiting", timing->waiting);
    }
}

/* The count that speaks for the outcome, or NULL if none has changed much. */
static const Change *find_main_count(const Outcome *outcome)
{
    const Change *best = NULL;
    for (size_t i = 0; i < outcome->changes->len; i++) {
        const Change *change = &g_array_index(outcome->changes, Change, i);
        if (change->is_significant && metric_find(change->metric) != METRIC_time_us &&
            (!best || change_tells_more(change, best)))
            best = change;
    }
    return best;
}

static void append_count(GString *line, const Change *count)
{
    double percent = number_percent_change(count->before, count->after);
    g_string_append(line, metric_title(count->metric));
    if (isnan(percent))
        g_string_append_printf(line, " 0 -> %s", number_grouped(count->after).text);
    else
        g_string_append_printf(line, " %+.*f%%", fabs(percent) < 10, percent);
}

/* 1 for slower, -1 for faster, and 0 if its interval does not say. */
static int find_direction(const Timing *timing)
{
    return (timing->time.low >= 1) - (timing->time.high <= -1);
}

static void append_time(GString *line, const Timing *timing)
{
    Interval time = timing->time;
    if (find_direction(timing) > 0)
        g_string_append_printf(line, "%.0f%% slower (%.0f to %.0f%%)%s", time.middle, time.low,
                               time.high, timing_is_of_waiting(timing) ? ", by waiting" : "");
    else if (find_direction(timing) < 0)
        g_string_append_printf(line, "%.0f%% faster (%.0f to %.0f%%)", -time.middle, -time.high,
                               -time.low);
    else
        g_string_append_printf(line, "no change that the clock can tell (%+.0f to %+.0f%%)",
                               time.low, time.high);
}

void comparison_add_witness_notes(const Comparison *comparison, Report *report)
{
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    for (size_t i = 0; i < MIN(outcomes->len, MOST_LINES); i++) {
        const Outcome *outcome = outcomes->pdata[i];
        if (!outcome->timing)
            continue;
        g_autofree char *title = result_title(outcome->after->benchmark, outcome->after->phase);
        g_autoptr(GString) line = g_string_append(g_string_new(title), ": ");
        const Change *count = find_main_count(outcome);
        if (count)
            append_count(line, count);
        else if (outcome->after->counts.instruction != NO_NUMBER)
            g_string_append(line, "counts within their limits");
        int direction = !count ? 0 : count->after > count->before ? 1 : -1;
        if (count || outcome->after->counts.instruction != NO_NUMBER)
            g_string_append(line,
                            direction == find_direction(outcome->timing) ? ", and " : ", but ");
        if (strcmp(outcome->timing->phase, outcome->after->phase) != 0)
            g_string_append_printf(line, "for %s ",
                                   *outcome->timing->phase ? outcome->timing->phase
                                                           : "the whole run");
        append_time(line, outcome->timing);
        report_add_note(report, "%s", line->str);
    }
}
