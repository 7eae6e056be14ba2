#include "workflow/check.h"
#include "base/output.h"
#include "cli/change_flames.h"
#include "cli/console.h"
#include "cli/gate.h"
#include "cli/profile_loader.h"
#include "cli/runner.h"
#include "model/rows/revision.h"
#include "model/table/verdicts.h"

/* Profiles are named by absolute paths, so the rows need no file to start from. */
#define NO_FILE "."

static const Option check_options[] = {
    {KEY_reports, 0, "DIR",
     "also write the verdict to this folder, as benchcli.md, benchcli.json and benchcli.xml "
     "(JUnit)"},
    {0},
};

static ExitCode confirm_remembered(const Check *check, Report *report, GError **error)
{
    return gate_compare(check->runner->gate, (GateSide){check->remembered, NO_FILE, NULL},
                        (GateSide){check->pair.sides[SIDE_AFTER]->rows, NO_FILE, NULL}, report,
                        error);
}

/* Returns true if something that the base has could not be compared. */
static bool explain_gaps(const RevisionPair *pair, const Comparison *comparison, Report *report)
{
    bool has_only_new = comparison->compared == 0 && !comparison->has_failure;
    const char *gap =
        pair->older_has_failed
            ? "The base has a benchmark that it cannot build or run, so this check cannot pass."
        : pair->has_unsettled_server
            ? "A benchmark's server did not settle, so this check cannot pass."
        : has_only_new && pair->removed->len > 0
            ? "If a benchmark was renamed, give its earlier name with the suite key was."
            : NULL;
    if (gap || has_only_new)
        report_add_note(report, "%s",
                        gap ? gap : "To run a new script at the base too, name it with --copy.");
    if (gap)
        verdicts_add_error(report, "(the check)", gap);
    return gap != NULL;
}

/* The pattern is a command's argument, so anything but a plain character becomes a dot. */
static void explain_acceptance(const Comparison *comparison, Report *report)
{
    enum { MOST_NAMES = 3 };
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    g_autoptr(GString) pattern = g_string_new("");
    for (size_t i = 0; i < outcomes->len && comparison->regressed <= MOST_NAMES; i++) {
        const Outcome *outcome = outcomes->pdata[i];
        if (outcome_main_change(outcome)->verdict != VERDICT_REGRESSION)
            continue;
        g_string_append(pattern, pattern->len > 0 ? "|^" : "^");
        for (const char *next = outcome->after->benchmark; *next; next++)
            g_string_append_c(pattern,
                              g_ascii_isalnum(*next) || strchr("_-/:=, ", *next) ? *next : '.');
        g_string_append_c(pattern, '$');
    }
    report_add_note(report,
                    "If it is intended, add this line to the message of the commit that makes "
                    "it: " ACCEPT_TRAILER ": %s",
                    pattern->len > 0 ? pattern->str : "REGEX");
}

static ExitCode judge(const RevisionPair *pair, Report *report, GError **error)
{
    g_autoptr(ProfileLoader) profiles = profile_loader_new(NO_FILE, NO_FILE);
    g_autoptr(Comparison) comparison = revision_pair_compare(pair, &profiles->source, error);
    const Gate *gate = pair->runner->gate;
    if (!comparison ||
        !change_flames_write(gate->settings, comparison, pair->sides[SIDE_BEFORE]->rows,
                             pair->sides[SIDE_AFTER]->rows, error))
        return EXIT_ERROR;
    console_messages(profiles->problems);
    for (size_t i = 0; i < pair->removed->len; i++)
        comparison_add_removed(comparison, pair->removed->pdata[i]);
    ExitCode code = gate_report(gate, comparison, report);
    if (comparison->regressed > 0)
        explain_acceptance(comparison, report);
    return explain_gaps(pair, comparison, report) && code == EXIT_DONE ? EXIT_ERROR : code;
}

#define MARKDOWN_MARK "<!-- benchcli -->\n"

static void render_marked_comment(FILE *stream, const Report *report, RenderStyle style)
{
    fputs(MARKDOWN_MARK, stream);
    render_comment(stream, report, style);
}

static bool is_own_report(Slice start)
{
    return slice_starts_with(start, MARKDOWN_MARK) ||
           slice_starts_with(start, "{\n  \"changes\": [") ||
           slice_contains(start, "<testsuite name=\"benchcli\"");
}

static bool write_reports(const char *folder, const Report *report, GError **error)
{
    static const struct {
        const char *name;
        Renderer *render;
    } files[] = {{"benchcli.json", render_json},
                 {"benchcli.xml", render_junit},
                 {"benchcli.md", render_marked_comment}};
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set_errno(error, "cannot make %s", folder);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i].name, NULL);
        g_autoptr(Output) output =
            output_may_replace(path, is_own_report, "a report of benchcli's", error)
                ? output_open(path, error)
                : NULL;
        if (!output)
            return false;
        files[i].render(output_stream(output), report, (RenderStyle){0});
        if (!output_commit(output, error))
            return false;
    }
    return true;
}

static ExitCode check(const Arguments *arguments, GError **error)
{
    Renderer *render = console_verdict_renderer(arguments->settings, error);
    g_auto(Check) state = {0};
    TargetWords words = {arguments->operands, arguments->trailing, arguments->settings};
    if (!render || !check_measure(&state, runner_on_console(arguments), words, error))
        return EXIT_ERROR;
    g_autoptr(Report) report = report_new();
    ExitCode code = state.remembered ? confirm_remembered(&state, report, error)
                                     : judge(&state.pair, report, error);
    if (*error || arguments->interrupt->is_requested)
        return EXIT_ERROR;
    gate_report_timings(state.runner->gate, state.pair.timings, report);
    g_autofree char *base = revision_describe(state.base->revision, state.base->subject);
    bool is_named = strcmp(state.branch, state.base->id) == 0;
    report_add_note(report, "The base is %s%s%s%s.", base, is_named ? "" : ", the merge base with ",
                    is_named ? "" : state.branch,
                    state.remembered ? "; its counts are from an earlier check" : "");
    console_print(render == render_markdown ? render_comment : render, report);
    const char *reports = settings_text(arguments->settings, KEY_reports, NULL);
    return !reports || write_reports(reports, report, error) ? code : EXIT_ERROR;
}

const Command command_check = {
    .name = "check",
    .summary = "compare the work tree with its git base, and exit 1 on a regression",
    .usage = "[OPTION]... [BASE] [TARGET]... [-- ARG...]\n[OPTION]... [BASE] -- COMMAND [ARG]...",
    .description =
        "Builds and measures the work tree, with its uncommitted changes, and its merge base with "
        "BASE, which is by default "
        "the default branch. Both sides are counted, and timed natively in pairs. It prints the "
        "verdict and the causes as compare does. The targets are "
        "those of run. "
        "Each side is built from nothing, and runs in a checkout of benchcli's own.",
    .options = {revision_options, timing_options, flames_options, limit_options, gate_options,
                verdict_format_options, check_options, measuring_options, benchmark_options},
    .takes_trailing = true,
    .run = check,
};
