#include "analysis/trend/trend_report.h"

#include "analysis/profile/find_causes.h"
#include "base/timestamp.h"

/* The view has one table for the changes of a track between the same two batches. */
enum { MOST_VIEW_TABLES = 40 };

static void add_step(Table *steps, const Track *track, const TrendChange *change)
{
    const BatchPoint *before = track_point(track, change->start);
    const BatchPoint *after = track_point(track, change->end);
    g_autofree char *cause = trend_change_describe_cause(change);
    table_add_text(steps, track->benchmark);
    table_add_text(steps, track->phase);
    table_add_text(steps, change->series->metric);
    table_add_text(steps, trend_change_kind(change));
    table_add_number(steps, after->time);
    table_add_text(steps, before->revision);
    table_add_text(steps, after->revision);
    table_add_number(steps, change->before);
    table_add_number(steps, change->after);
    table_add_real(steps, number_percent_change(change->before, change->after));
    table_add_text(steps, trend_verdict_names[change->verdict]);
    table_add_text(steps, cause);
    table_add_number(steps, before->time);
    table_add_text(steps, change->note);
}

Table *trend_steps_table(const Timeline *timeline)
{
    static const Column columns[] = {
        {"benchmark", COLUMN_TEXT, false},       {"phase", COLUMN_TEXT, false},
        {"metric", COLUMN_TEXT, false},          {"kind", COLUMN_TEXT, false},
        {"time_utc", COLUMN_TIME, false},        {"revision_before", COLUMN_TEXT, false},
        {"revision", COLUMN_TEXT, false},        {"before", COLUMN_NUMBER, false},
        {"after", COLUMN_NUMBER, false},         {"percent", COLUMN_PERCENT, false},
        {"verdict", COLUMN_TEXT, false},         {"cause", COLUMN_TEXT, false},
        {"time_before_utc", COLUMN_TIME, false}, {"note", COLUMN_TEXT, false},
    };
    Table *steps = table_new("steps", columns, G_N_ELEMENTS(columns));
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    for (size_t i = 0; i < all->len; i++)
        add_step(steps, g_array_index(all, TrackChange, i).track,
                 g_array_index(all, TrackChange, i).change);
    return steps;
}

static Table *start_view(const Track *track, const TrendChange *change, Report *report)
{
    const BatchPoint *before = track_point(track, change->start);
    const BatchPoint *after = track_point(track, change->end);
    g_autofree char *title = result_title(track->benchmark, track->phase);
    g_autoptr(GString) heading = g_string_new(title);
    if (trend_change_is_drift(change))
        g_string_append_printf(heading, ": drift from %s to %s",
                               timestamp_format_day(before->time).text,
                               timestamp_format_day(after->time).text);
    else
        g_string_append_printf(heading, ": step on %s", timestamp_format(after->time).text);
    if (before->revision == after->revision && *after->revision)
        g_string_append_printf(heading, ", still at %s", after->revision);
    else if (*before->revision && *after->revision)
        g_string_append_printf(heading, ", %s -> %s", before->revision, after->revision);

    Table *table = report_add_view(report, heading->str, NULL, 0);
    table_add_text_columns(table, NAMES("metric"));
    table_add_change_columns(table);
    table_add_text_columns(table, NAMES("verdict"));
    if (*change->note)
        table_set_footnote(
            table,
            change->verdict == TREND_SETUP ? "The setup changed: " : "But note: ", change->note);
    return table;
}

static void add_to_view(Table *view, const TrendChange *change)
{
    static const Tone tones[TREND_VERDICT_COUNT] = {TONE_GOOD, TONE_PLAIN, TONE_BAD};
    table_add_text(view, change->series->metric);
    table_add_change(view, change->before, change->after);
    table_add_text(view, trend_verdict_names[change->verdict]);
    table_set_tone(view, tones[change->verdict]);
    causes_add_to_view(change->causes, view);
}

static void add_closing_note(const Timeline *timeline, TrendCount count, Report *report)
{
    size_t batches = timeline->times->len;
    g_autofree char *extent = g_strdup_printf(
        "The history has %s batch%s, the latest from %s.", number_grouped((int64_t)batches).text,
        batches == 1 ? "" : "es", timestamp_format(timeline_time(timeline, batches - 1)).text);
    if (count.regressions > 0)
        report_add_note(report, "%s regression%s. %s",
                        number_grouped((int64_t)count.regressions).text,
                        number_plural(count.regressions), extent);
    else
        report_add_note(report, "No %s. %s", count.changes > 0 ? "regression" : "step or drift",
                        extent);
}

static bool starts_table(const GArray *all, size_t index)
{
    const TrackChange *item = &g_array_index(all, TrackChange, index);
    return index == 0 || item->track != item[-1].track ||
           item->change->start != item[-1].change->start ||
           item->change->end != item[-1].change->end;
}

size_t trend_count_hidden_changes(const Timeline *timeline)
{
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    size_t first_shown = all->len;
    for (size_t tables = 0; first_shown > 0 && tables < MOST_VIEW_TABLES;)
        tables += starts_table(all, --first_shown);
    return first_shown;
}

TrendCount trend_report(const Timeline *timeline, bool shows_all, Report *report)
{
    g_ptr_array_add(report->data, trend_steps_table(timeline));
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    size_t first_shown = shows_all ? 0 : trend_count_hidden_changes(timeline);
    size_t hidden = 0;
    TrendCount count = {all->len, 0};
    Table *view = NULL;
    for (size_t i = 0; i < all->len; i++) {
        TrackChange item = g_array_index(all, TrackChange, i);
        if (i < first_shown)
            hidden += starts_table(all, i);
        else if (starts_table(all, i))
            view = start_view(item.track, item.change, report);
        if (view)
            add_to_view(view, item.change);
        count.regressions += item.change->verdict == TREND_REGRESSION;
    }
    if (hidden > 0)
        report_add_note(report, "%s earlier ones are left out; --all shows them.",
                        number_grouped((int64_t)hidden).text);
    add_closing_note(timeline, count, report);
    return count;
}
