#include "analysis/trend/trend_report.h"

#include "analysis/profile/find_causes.h"
#include "analysis/results/change.h"
#include "base/timestamp.h"
#include "model/rows/revision.h"

#include <math.h>

static void add_step(Table *steps, const Track *track, const TrendChange *change)
{
    const BatchPoint *before = track_point(track, change->start);
    const BatchPoint *after = track_point(track, change->end);
    g_autofree char *cause = trend_change_describe_cause(change);
    table_add_text(steps, track->benchmark);
    table_add_text(steps, track->phase);
    table_add_text(steps, change->series->metric);
    table_add_text(steps, trend_change_kind(change));
    table_add_number(steps, after->order.time);
    table_add_text(steps, before->revision);
    table_add_text(steps, after->revision);
    table_add_number(steps, change->before);
    table_add_number(steps, change->after);
    table_add_real(steps, number_percent_change(change->before, change->after));
    table_add_text(steps, verdict_names[change->verdict]);
    table_add_text(steps, cause);
    table_add_number(steps, before->order.time);
    table_add_text(steps, change->note);
    table_add_text(steps, fate_names[change->fate]);
    bool stands = change->fate == FATE_STANDS;
    table_add_real(steps, stands ? number_share(change->left, change->best) : (double)NAN);
    table_add_real(steps, stands ? number_share(change->excess, change->best) : (double)NAN);
}

Table *trend_steps_table(const Timeline *timeline)
{
    static const Column columns[] = {
        {"benchmark", COLUMN_TEXT, false},
        {"phase", COLUMN_TEXT, false},
        {"metric", COLUMN_TEXT, false},
        {"kind", COLUMN_TEXT, false},
        {"time_utc", COLUMN_TIME, false},
        {"revision_before", COLUMN_TEXT, false},
        {"revision", COLUMN_TEXT, false},
        {"before", COLUMN_NUMBER, false},
        {"after", COLUMN_NUMBER, false},
        {"percent", COLUMN_PERCENT, false},
        {"verdict", COLUMN_TEXT, false},
        {"cause", COLUMN_TEXT, false},
        {"time_before_utc", COLUMN_TIME, false},
        {"note", COLUMN_TEXT, false},
        {"state", COLUMN_TEXT, false},
        {"left_percent", COLUMN_PERCENT, false},
        {"worse_percent", COLUMN_PERCENT, false},
    };
    Table *steps = table_new("steps", columns, G_N_ELEMENTS(columns));
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    for (size_t i = 0; i < all->len; i++)
        add_step(steps, g_array_index(all, TrackChange, i).track,
                 g_array_index(all, TrackChange, i).change);
    return steps;
}

static char *describe_revisions(const Timeline *timeline, const BatchPoint *before,
                                const BatchPoint *after)
{
    if (!*before->revision || !*after->revision)
        return g_strdup("");
    g_autofree char *later =
        revision_describe(after->revision, timeline_commit(timeline, after->revision).subject);
    return before->revision == after->revision
               ? g_strdup_printf("still at %s", revision_for_people(after->revision))
               : g_strdup_printf("%s -> %s", revision_for_people(before->revision), later);
}

static Table *start_view(const Timeline *timeline, const Track *track, const TrendChange *change,
                         Report *report)
{
    const BatchPoint *before = track_point(track, change->start);
    const BatchPoint *after = track_point(track, change->end);
    g_autofree char *title = result_title(track->benchmark, track->phase);
    g_autoptr(GString) heading = g_string_new(title);
    if (trend_change_is_drift(change))
        g_string_append_printf(heading, ": drift from %s to %s",
                               timestamp_format_day(point_date(before)).text,
                               timestamp_format_day(point_date(after)).text);
    else
        g_string_append_printf(heading, ": step on %s", timestamp_format(point_date(after)).text);
    g_autofree char *revisions = describe_revisions(timeline, before, after);
    if (*revisions)
        g_string_append_printf(heading, ", %s", revisions);
    Table *table = report_add_view(report, heading->str, NULL, 0);
    table_add_text_columns(table, NAMES("metric"));
    table_add_change_columns(table);
    table_add_text_columns(table, NAMES("verdict"));
    if (*change->note)
        table_set_footnote(
            table,
            change->verdict == VERDICT_SETUP ? "The setup changed: " : "But note: ", change->note);
    return table;
}

static void add_to_view(Table *view, const TrendChange *change)
{
    table_add_text(view, change->series->metric);
    table_add_change(view, change->before, change->after);
    table_add_text(view, verdict_names[change->verdict]);
    table_set_tone(view, verdict_tones[change->verdict]);
    if (change->causes)
        causes_add_to_view(change->causes, view);
}

static void add_verdict(const Timeline *timeline, TrendCount count, Report *report)
{
    size_t batches = timeline->batches->len;
    g_autofree char *extent = g_strdup_printf(
        "The history has %s batch%s, the latest from %s.", number_grouped((int64_t)batches).text,
        batches == 1 ? "" : "es",
        timestamp_format(batch_order_date(timeline_batch(timeline, batches - 1))).text);
    const char *setup = count.of_setup > 0 ? "The setup changed. " : "";
    if (count.regressions > 0)
        report_add_note(report, "%s%s regression%s. %s", setup,
                        number_grouped((int64_t)count.regressions).text,
                        number_plural(count.regressions), extent);
    else
        report_add_note(report, "%sNo %s. %s", setup,
                        count.changes > 0 ? "regression" : "step or drift", extent);
}

static bool starts_table(const GArray *all, size_t index)
{
    const TrackChange *item = &g_array_index(all, TrackChange, index);
    return index == 0 || item->track != item[-1].track ||
           item->change->start != item[-1].change->start ||
           item->change->end != item[-1].change->end;
}

static BatchOrder end_of(TrackChange item)
{
    return change_end(item.track, item.change)->order;
}

/* One line stands for all of a benchmark's changes that end in one batch. */
static bool starts_line(const GArray *all, size_t index)
{
    const TrackChange *item = &g_array_index(all, TrackChange, index);
    return index == 0 || item->track->benchmark != item[-1].track->benchmark ||
           batch_order_compare(end_of(*item), end_of(item[-1])) != 0;
}

/* For each line, the change that tells most. */
static GArray *pick_lines(const GArray *all)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(TrackChange));
    for (size_t i = 0; i < all->len; i++) {
        TrackChange item = g_array_index(all, TrackChange, i);
        if (starts_line(all, i))
            g_array_append_val(lines, item);
        TrackChange *line = &g_array_index(lines, TrackChange, lines->len - 1);
        Change change = change_of_trend(item.change);
        Change shown = change_of_trend(line->change);
        bool stands = item.change->fate == FATE_STANDS;
        if (stands != (line->change->fate == FATE_STANDS) ? stands
                                                          : change_tells_more(&change, &shown))
            *line = item;
    }
    return lines;
}

static void add_line(const Timeline *timeline, Table *table, TrackChange item)
{
    const BatchPoint *before = track_point(item.track, item.change->start);
    const BatchPoint *after = track_point(item.track, item.change->end);
    g_autofree char *title = result_title(item.track->benchmark, item.track->phase);
    g_autofree char *when =
        trend_change_is_drift(item.change)
            ? g_strdup_printf("drift from %s to %s", timestamp_format_day(point_date(before)).text,
                              timestamp_format_day(point_date(after)).text)
            : g_strconcat("step on ", timestamp_format(point_date(after)).text, NULL);
    g_autofree char *revisions = describe_revisions(timeline, before, after);
    Change change = change_of_trend(item.change);
    table_add_text(table, title);
    table_add_text(table, when);
    table_add_text(table, revisions);
    const char *note = *item.change->note ? item.change->note : item.change->setup_changes;
    bool has_ended = item.change->fate == FATE_FIXED || item.change->fate == FATE_OFFSET;
    g_autofree char *ended =
        has_ended
            ? g_strdup_printf(
                  "%s%s%s on %s", note, *note ? "; " : "", fate_names[item.change->fate],
                  timestamp_format_day(point_date(track_point(item.track, item.change->ended_at)))
                      .text)
        : item.change->fate == FATE_UNKNOWN
            ? g_strconcat(note, *note ? "; " : "", "no longer measured in that setup", NULL)
            : NULL;
    change_add_brief_cells(table, &change, ended ? ended : note);
}

static void add_brief_view(const Timeline *timeline, const GArray *lines, size_t most,
                           Report *report)
{
    size_t hidden = lines->len - MIN(lines->len, most);
    if (lines->len == 0)
        return;
    Table *table = report_add_view(report, "", NULL, 0);
    table_add_text_columns(table, NAMES("benchmark", "when", "revision"));
    change_add_brief_columns(table);
    for (size_t i = hidden; i < lines->len; i++)
        add_line(timeline, table, g_array_index(lines, TrackChange, i));
    if (hidden > 0)
        report_add_note(report, "%s earlier ones are left out; --all shows them.",
                        number_grouped((int64_t)hidden).text);
}

TrendCount trend_report(const Timeline *timeline, const char *headline, TrendDetail detail,
                        Report *report)
{
    g_ptr_array_add(report->data, trend_steps_table(timeline));
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    g_autoptr(GArray) lines = pick_lines(all);
    TrendCount count = {lines->len, 0, 0, 0};
    for (size_t i = 0; i < lines->len; i++) {
        Verdict verdict = g_array_index(lines, TrackChange, i).change->verdict;
        count.regressions += verdict == VERDICT_REGRESSION;
        count.standing += g_array_index(lines, TrackChange, i).change->fate == FATE_STANDS;
        count.of_setup += verdict == VERDICT_SETUP;
    }
    add_verdict(timeline, count, report);
    if (*headline)
        report_add_note(report, "%s", headline);

    if (detail != TREND_EVERY_COUNT)
        add_brief_view(timeline, lines, detail == TREND_LATEST_LINES ? TREND_MOST_LINES : SIZE_MAX,
                       report);
    Table *view = NULL;
    for (size_t i = 0; detail == TREND_EVERY_COUNT && i < all->len; i++) {
        TrackChange item = g_array_index(all, TrackChange, i);
        if (starts_table(all, i))
            view = start_view(timeline, item.track, item.change, report);
        add_to_view(view, item.change);
    }
    return count;
}
