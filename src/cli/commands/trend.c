#include "analysis/results/batch_picker.h"
#include "base/timestamp.h"
#include "cli/console.h"
#include "cli/load_timeline.h"
#include "cli/profile_loader.h"

#include <unistd.h>

static const Option trend_options[] = {
    {"since", 0, "WHEN",
     "only what moved from a date such as 2026-12-05 on, or after a label or revision"},
    {"new", 0, NULL,
     "only what the latest batch revealed; with no terminal, print nothing if there is none"},
    {"new-since", 0, "WHEN", "as --new, for all the batches after a time, label or revision"},
    {"all", 0, NULL, "show every step, not just the latest 40"},
    {0},
};

/* A time as typed, or that of the latest batch with a label or revision. */
typedef struct {
    const Setting *setting; /* or NULL */
    bool is_typed;
    int64_t time;
} Moment;

enum { SINCE, NEW_SINCE, MOMENT_COUNT };

static Moment read_moment(const Settings *settings, const char *key)
{
    static const char start_of_year[] = "0000-01-01 00:00:00";
    Moment moment = {settings_find(settings, key), false, NO_NUMBER};
    size_t length = moment.setting ? strlen(moment.setting->value) : 0;
    if (length >= strlen("2026-12") && length <= strlen(start_of_year)) {
        g_autofree char *whole = g_strconcat(moment.setting->value, start_of_year + length, NULL);
        moment.is_typed = timestamp_parse(slice_of(g_strdelimit(whole, "T", ' ')), &moment.time);
    }
    return moment;
}

static bool look_for_moments(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    for (Moment *moment = context; moment < (Moment *)context + MOMENT_COUNT; moment++)
        if (moment->setting && !moment->is_typed && batch_is_selected(row, moment->setting->value))
            moment->time = MAX(moment->time, row->time_utc);
    return true;
}

static bool make_window(const Moment *moments, const Timeline *timeline, const Settings *settings,
                        TrendWindow *window, GError **error)
{
    for (const Moment *moment = moments; moment < moments + MOMENT_COUNT; moment++)
        if (moment->setting && moment->time == NO_NUMBER)
            return setting_reject(
                moment->setting, error,
                "is not a date such as 2026-12-05, nor a batch's label or revision");
    bool names_batch = moments[SINCE].setting && !moments[SINCE].is_typed;
    *window = (TrendWindow){moments[SINCE].time + names_batch, moments[NEW_SINCE].time};
    if (settings_flag(settings, "new"))
        window->known_till = timeline_time(timeline, timeline->times->len - 1) - 1;
    return true;
}

static ExitCode trend(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    const char *path = arguments->operands[0];
    Renderer *render = console_renderer(settings, render_text, error);
    g_autoptr(Gate) gate = render ? gate_new_with_suite(settings, path, error) : NULL;
    Moment moments[MOMENT_COUNT] = {read_moment(settings, "since"),
                                    read_moment(settings, "new-since")};
    HistoryRequest request = {path, NAMES(NULL), look_for_moments, moments};
    g_autoptr(Timeline) timeline = gate ? history_load(&request, gate, error) : NULL;
    TrendWindow window = WHOLE_HISTORY;
    if (!timeline || !make_window(moments, timeline, settings, &window, error))
        return EXIT_TROUBLE;

    trend_find_shifts(timeline, window);
    bool wants_news = window.known_till != NO_NUMBER;
    g_autoptr(KeptProfiles) profiles = kept_profiles_new(path, path);
    g_autoptr(Report) report = report_new();
    TrendCount count = trend_report(timeline, &profiles->source,
                                    wants_news || settings_flag(settings, "all"), report);
    console_messages(profiles->problems);
    gate_warn_of_idle_limit(gate);
    /* Cron mails whatever is printed. */
    if (count.shifts > 0 || !wants_news || isatty(STDOUT_FILENO) ||
        settings_find(settings, "format"))
        console_print(render, report);
    return count.regressions > 0 ? EXIT_REGRESSION : EXIT_DONE;
}

const Command command_trend = {
    .name = "trend",
    .summary = "find the night on which each count moved",
    .usage = "[OPTION]... HISTORY",
    .description =
        "Finds the steps and the slow drift that pass a limit, in each benchmark, phase "
        "and gated count, after learning how noisy each is. Exits 1 if it reports a regression.",
    .options = {trend_options, limit_options, suite_options, format_options},
    .least_operands = 1,
    .most_operands = 1,
    .run = trend,
};
