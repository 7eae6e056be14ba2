#include "analysis/results/batch_selector.h"
#include "analysis/trend/summary_builder.h"
#include "analysis/trend/trend_report.h"
#include "base/timestamp.h"
#include "cli/batch_names.h"
#include "cli/console.h"
#include "cli/load_timeline.h"

#include <unistd.h>

static const Option trend_options[] = {
    {KEY_since, 0, "WHEN",
     "only changes from a date such as 2026-12-05 on, or after a label, commit, branch or tag"},
    {KEY_new, 0, NULL,
     "only changes that the latest batch revealed; outside a terminal, print nothing if there are "
     "none"},
    {KEY_new_since, 0, "WHEN", "as --new, for all the batches after a time, label or revision"},
    {KEY_all, 0, NULL, "show every count of every step, not just a line for each of the latest 40"},
    {0},
};

/* A time as typed, or that of the latest batch with a label or revision. */
typedef struct {
    const Setting *setting; /* or NULL */
    bool is_typed;
    BatchOrder order;
} TimeBound;

enum { SINCE, NEW_SINCE, BOUND_COUNT };

static TimeBound read_bound(const Settings *settings, SettingKey key)
{
    static const char start_of_year[] = "0000-01-01 00:00:00";
    TimeBound bound = {settings_find(settings, key), false, NO_BATCH};
    size_t length = bound.setting ? strlen(bound.setting->value) : 0;
    if (length >= strlen("2026-12") && length <= strlen(start_of_year)) {
        g_autofree char *whole = g_strconcat(bound.setting->value, start_of_year + length, NULL);
        int64_t time = NO_NUMBER;
        bound.is_typed = timestamp_parse(slice_of(g_strdelimit(whole, "T", ' ')), &time);
        bound.order = bound.is_typed ? batch_order_at(time) : NO_BATCH;
    }
    return bound;
}

static bool find_bounds(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    for (TimeBound *bound = context; bound < (TimeBound *)context + BOUND_COUNT; bound++)
        if (bound->setting && !bound->is_typed && batch_is_selected(row, bound->setting->value) &&
            batch_order_compare(batch_order_of(row), bound->order) > 0)
            bound->order = batch_order_of(row);
    return true;
}

static bool make_window(const TimeBound *bounds, const Timeline *timeline, const Settings *settings,
                        TrendWindow *window, GError **error)
{
    for (const TimeBound *bound = bounds; bound < bounds + BOUND_COUNT; bound++)
        if (bound->setting && bound->order.time == NO_NUMBER)
            return setting_reject(
                bound->setting, error,
                "is not a date such as 2026-12-05, nor a batch's label or revision");
    *window = (TrendWindow){bounds[SINCE].order, bounds[NEW_SINCE].order};
    window->since.time -= bounds[SINCE].is_typed;
    if (settings_flag(settings, KEY_new)) {
        window->known_till = timeline_batch(timeline, timeline->batches->len - 1);
        window->known_till.time--;
    }
    return true;
}

/* That of the reports, if it has anything to add. */
static char *make_headline(const Timeline *timeline)
{
    g_autoptr(TrendSummary) summary = trend_summary_new(timeline, NULL, NULL, NULL);
    return g_strdup(summary->gaps->len + summary->unfixed->len + summary->fixed->len > 0
                        ? summary->headline
                        : "");
}

static ExitCode trend(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    const char *path = arguments->operands[0];
    Renderer *render = console_renderer(settings, render_text, error);
    g_autoptr(Gate) gate = render ? gate_new_with_suite(settings, path, error) : NULL;
    if (!gate || !batch_name_resolve(arguments->settings, KEY_since, path, error) ||
        !batch_name_resolve(arguments->settings, KEY_new_since, path, error))
        return EXIT_ERROR;
    TimeBound bounds[BOUND_COUNT] = {read_bound(settings, KEY_since),
                                     read_bound(settings, KEY_new_since)};
    TimelineRequest request = {path, NAMES(NULL), find_bounds, bounds};
    g_autoptr(Timeline) timeline = timeline_load(&request, gate, error);
    TrendWindow window = WHOLE_HISTORY;
    if (!timeline || !make_window(bounds, timeline, settings, &window, error))
        return EXIT_ERROR;

    bool wants_only_new = window.known_till.time != NO_NUMBER;
    TrendDetail detail = settings_flag(settings, KEY_all)                  ? TREND_EVERY_COUNT
                         : wants_only_new || !console_shows_view(settings) ? TREND_ALL_LINES
                                                                           : TREND_LATEST_LINES;
    timeline_analyse(timeline, gate, path, window,
                     detail == TREND_LATEST_LINES ? TREND_MOST_LINES : SIZE_MAX, (Bisected){0});
    g_autofree char *headline = make_headline(timeline);
    trend_keep_window(timeline);
    g_autoptr(Report) report = report_new();
    TrendCount count = trend_report(timeline, headline, detail, report);
    gate_name_suite(gate, report);
    /* Cron mails whatever is printed. */
    if (count.changes > 0 || !wants_only_new || isatty(STDOUT_FILENO) ||
        settings_find(settings, KEY_format))
        console_print(render, report);
    return count.standing > 0 ? EXIT_REGRESSION : EXIT_DONE;
}

const Command command_trend = {
    .name = "trend",
    .summary = "find the batch in which each count changed",
    .usage = "[OPTION]... HISTORY",
    .description =
        "Finds the steps and the slow drift that exceed a limit, in each benchmark, phase "
        "and count that has a limit, and allows for the noise in each. Exits 1 if it "
        "reports a regression that still stands.",
    .options = {trend_options, limit_options, suite_options, format_options},
    .least_operands = 1,
    .most_operands = 1,
    .run = trend,
};
