#include "analysis/trend/trend.h"

#include "analysis/trend/split_by_setup.h"
#include "base/timestamp.h"

enum { MOST_EVENTS = 40 };

/* The shifts of one track between the same two nights. */
typedef struct {
    Track *track;
    Shift *shifts;
    size_t count;
} Event;

static const Night *night_before(const Event *event)
{
    return track_night(event->track, event->shifts->night_before);
}

static const Night *night_after(const Event *event)
{
    return track_night(event->track, event->shifts->night);
}

static int compare_events(const void *left, const void *right)
{
    return number_compare(&night_after(left)->time, &night_after(right)->time);
}

static GArray *list_events(const Timeline *timeline)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(Event));
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        Track *track = timeline->tracks->pdata[i];
        for (size_t j = 0; j < track->shifts->len; j++) {
            Shift *shift = &g_array_index(track->shifts, Shift, j);
            if (j == 0 || shift->night != shift[-1].night ||
                shift->night_before != shift[-1].night_before)
                g_array_append_vals(events, &(Event){track, shift, 0}, 1);
            g_array_index(events, Event, events->len - 1).count++;
        }
    }
    g_array_sort(events, compare_events);
    return events;
}

/* Only the row of the whole run names a profile. */
static const char *profile_at(const Track *track, const Night *night)
{
    const Night *whole = track->whole ? track_find_night(track->whole, night->time) : NULL;
    return whole ? whole->profile : "";
}

/* The start of a drift may have been pruned. A later profile shows the same functions growing. */
static const char *first_profile(const ProfileSource *profiles, const Event *event)
{
    for (size_t night = event->shifts->night_before;; night++) {
        const char *profile = profile_at(event->track, track_night(event->track, night));
        if (!event->shifts->is_drift || night + 1 == event->shifts->night ||
            (*profile &&
             !night_has_new_setup(track_night(event->track, night), night_after(event)) &&
             profiles->has_before(profile, profiles->context)))
            return profile;
    }
}

static GArray *explain(Timeline *timeline, const ProfileSource *profiles, const Event *event,
                       Shift *shift)
{
    GArray *causes = causes_find(
        shift->verdict == SHIFT_SETUP ? NULL : profiles,
        (CauseQuery){{first_profile(profiles, event), profile_at(event->track, night_after(event))},
                     shift->series->metric,
                     number_difference(shift->before, shift->after),
                     *event->track->phase});
    g_autoptr(GString) titles = g_string_new(shift->cause);
    for (size_t i = 0; i < causes->len; i++) {
        g_autofree char *title = cause_title(&g_array_index(causes, Cause, i));
        g_string_append_printf(titles, "%s%s", i > 0 ? "; " : "", title);
    }
    shift->cause = g_string_chunk_insert_const(timeline->strings, titles->str);
    return causes;
}

static Table *start_steps(Report *report)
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
    return report_add_data(report, "steps", columns, G_N_ELEMENTS(columns));
}

static void add_step(Table *steps, const Event *event, const Shift *shift)
{
    table_add_text(steps, event->track->benchmark);
    table_add_text(steps, event->track->phase);
    table_add_text(steps, shift->series->metric);
    table_add_text(steps, shift_kind(shift));
    table_add_number(steps, night_after(event)->time);
    table_add_text(steps, night_before(event)->revision);
    table_add_text(steps, night_after(event)->revision);
    table_add_number(steps, shift->before);
    table_add_number(steps, shift->after);
    table_add_real(steps, number_percent_change(shift->before, shift->after));
    table_add_text(steps, shift_verdict_names[shift->verdict]);
    table_add_text(steps, shift->cause);
    table_add_number(steps, night_before(event)->time);
    table_add_text(steps, shift->note);
}

static Table *start_view(const Event *event, Report *report)
{
    const Night *before = night_before(event);
    const Night *after = night_after(event);
    g_autofree char *title = result_title(event->track->benchmark, event->track->phase);
    g_autoptr(GString) heading = g_string_new(title);
    if (event->shifts->is_drift)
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
    if (*event->shifts->note)
        table_set_footnote(
            table, event->shifts->verdict == SHIFT_SETUP ? "The setup changed: " : "But note: ",
            event->shifts->note);
    return table;
}

static void add_to_view(Table *view, const Shift *shift, const GArray *causes)
{
    static const Tone tones[SHIFT_VERDICT_COUNT] = {TONE_GOOD, TONE_PLAIN, TONE_BAD};
    table_add_text(view, shift->series->metric);
    table_add_change(view, shift->before, shift->after);
    table_add_text(view, shift_verdict_names[shift->verdict]);
    table_set_tone(view, tones[shift->verdict]);
    causes_add_to_view(causes, view);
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
        report_add_note(report, "No %s. %s", count.shifts > 0 ? "regression" : "step or drift",
                        extent);
}

TrendCount trend_report(Timeline *timeline, const ProfileSource *profiles, bool shows_all,
                        Report *report)
{
    g_autoptr(GArray) events = list_events(timeline);
    size_t hidden = shows_all ? 0 : events->len - MIN(events->len, MOST_EVENTS);
    Table *steps = start_steps(report);
    TrendCount count = {0, 0};
    for (size_t i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        Table *view = i >= hidden ? start_view(event, report) : NULL;
        for (Shift *shift = event->shifts; shift < event->shifts + event->count; shift++) {
            g_autoptr(GArray) causes = explain(timeline, profiles, event, shift);
            add_step(steps, event, shift);
            if (view)
                add_to_view(view, shift, causes);
            count.shifts++;
            count.regressions += shift->verdict == SHIFT_REGRESSION;
        }
    }
    if (hidden > 0)
        report_add_note(report, "%s earlier ones are left out; --all shows them.",
                        number_grouped((int64_t)hidden).text);
    add_closing_note(timeline, count, report);
    return count;
}
