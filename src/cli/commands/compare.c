#include "analysis/results/compare_report.h"
#include "analysis/results/loose_rows.h"
#include "analysis/results/sample.h"
#include "cli/batch_names.h"
#include "cli/console.h"
#include "cli/gate.h"
#include "store/row_formats.h"

static const Option compare_options[] = {
    {KEY_before, 0, "BATCH",
     "the earlier batch: a label, a commit, branch or tag, or a date such as 2026-12-05"},
    {KEY_after, 0, "BATCH", "the later batch"},
    {0},
};

typedef struct {
    const char *path;
    const char *selector;
    BatchPicker *picker;
    bool has_batches;
} Source;

static void source_clear(Source *source)
{
    batch_picker_free(source->picker);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static bool check_found(const Source *source, const Results *rows, const Gate *gate, GError **error)
{
    if (rows->len > 0)
        return true;
    if (source->selector)
        return error_set(error, "%s has no batch with the label, revision or date \"%s\"",
                         source->path, source->selector);
    return error_set(error, "%s has no rows%s", source->path,
                     gate->filter ? " that match --filter" : "");
}

static bool add_loose_row(const Result *row, void *context, GError **error)
{
    const Source *source = context;
    return loose_row_add(source->picker, row, source->path, error);
}

static Results *read_latest(Source *source, const Gate *gate, GError **error)
{
    g_autoptr(Input) input = input_open(source->path, error);
    if (!input)
        return NULL;
    const RowFormat *format = row_format_find(input);
    source->has_batches = format->origin == ROWS_OF_BENCHCLI;
    RenamingSink renaming = {gate->former_names, batch_picker_add, source->picker};
    if (format->origin == ROWS_OF_BENCHCLI
            ? !format->read(input, former_names_pass_on, &renaming, error)
            : !format->read(input, add_loose_row, source, error))
        return NULL;
    g_autoptr(Results) rows = batch_picker_latest(source->picker);
    return check_found(source, rows, gate, error) ? g_steal_pointer(&rows) : NULL;
}

static ExitCode compare_files(Source *before, Source *after, const Gate *gate, Report *report,
                              GError **error)
{
    g_autoptr(Results) old = read_latest(before, gate, error);
    g_autoptr(Results) new = old ? read_latest(after, gate, error) : NULL;
    if (!new)
        return EXIT_ERROR;
    if (!before->has_batches || !after->has_batches)
        loose_rows_pair(old, new, after->path);
    return gate_compare(gate, (GateSide){old, before->path, NULL},
                        (GateSide){new, after->path, NULL}, report, error);
}

static bool add_to_both(const Result *row, void *context, GError **error)
{
    Source *const *sources = context;
    return batch_picker_add(row, sources[0]->picker, error) &&
           batch_picker_add(row, sources[1]->picker, error);
}

static Results *pick_before(const Source *before, const Source *after, const Results *later,
                            const Gate *gate, GError **error)
{
    if (before->selector) {
        g_autoptr(Results) rows = batch_picker_latest(before->picker);
        return check_found(before, rows, gate, error) ? g_steal_pointer(&rows) : NULL;
    }
    if (!after->selector)
        return batch_picker_earlier(after->picker, later, true);
    if (!g_file_test(before->path, G_FILE_TEST_IS_REGULAR)) {
        error_set(error, "a history from a pipe needs --before as well as --after");
        return NULL;
    }
    batch_picker_stop_at(before->picker, after->picker);
    return gate_read_history(gate, before->path, batch_picker_add, before->picker, error)
               ? batch_picker_earlier(before->picker, later, false)
               : NULL;
}

/* A series that passes must not hide one that ran just before it. The first that fails is shown. */
static ExitCode compare_other_series(const Source *history, const Gate *gate, Report *report,
                                     GError **error)
{
    while (batch_picker_next_series(history->picker)) {
        g_autoptr(Results) new = batch_picker_latest(history->picker);
        g_autoptr(Results) old = batch_picker_earlier(history->picker, new, true);
        GateSide before = {old, history->path, NULL};
        GateSide after = {new, history->path, NULL};
        g_autoptr(Comparison) comparison =
            old->len > 0 ? gate_judge_rows(gate, old, new, NULL, NULL, NULL) : NULL;
        if (!comparison || (comparison->regressed == 0 && !comparison->has_failure))
            continue;
        const Result *row = comparison->regressed > 0
                                ? g_array_index(comparison->outcomes, Outcome, 0).after
                                : new->pdata[0];
        g_ptr_array_set_size(report->data, 0);
        g_ptr_array_set_size(report->view, 0);
        ExitCode code = gate_compare(gate, before, after, report, error);
        g_autofree char *note = g_strdup_printf(
            "This is the series of the host \"%s\" and the label \"%s\".", row->host, row->label);
        console_note(gate->settings, report, note);
        return code;
    }
    return EXIT_DONE;
}

static ExitCode compare_history(Source *before, Source *after, const Gate *gate, Report *report,
                                GError **error)
{
    Source *both[] = {before, after};
    if (before->selector
            ? !gate_read_history(gate, after->path, add_to_both, both, error)
            : !gate_read_history(gate, after->path, batch_picker_add, after->picker, error))
        return EXIT_ERROR;
    g_autoptr(Results) not_run = before->selector || after->selector
                                     ? g_ptr_array_new()
                                     : batch_picker_drop_retired(after->picker);
    g_autoptr(Results) new = batch_picker_latest(after->picker);
    g_autoptr(Results) old =
        check_found(after, new, gate, error) ? pick_before(before, after, new, gate, error) : NULL;
    if (!old)
        return EXIT_ERROR;
    if (!after->selector)
        batches_drop_shared(new, old);
    if (old->len > 0 && new->len > 0) {
        ExitCode code = gate_compare(gate, (GateSide){old, before->path, NULL},
                                     (GateSide){new, after->path, not_run}, report, error);
        comparison_note_older_rows(new, report);
        return code != EXIT_DONE || before->selector || after->selector
                   ? code
                   : compare_other_series(after, gate, report, error);
    }
    g_autoptr(GPtrArray) samples = samples_group(new);
    for (size_t i = 0; i < samples->len; i++)
        if (!sample_check_seconds(samples->pdata[i], error))
            return EXIT_ERROR;
    if (before->selector) {
        error_set(error,
                  "%s has no batch after the last that --before %s picks; give an earlier time, or "
                  "add --after",
                  after->path, before->selector);
        return EXIT_ERROR;
    }
    error_set(error,
              "no benchmark in %s has two batches to compare; run it again, or name a second file",
              after->path);
    return EXIT_ERROR;
}

static ExitCode compare(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    char **paths = arguments->operands;
    Renderer *render = console_verdict_renderer(settings, error);
    g_autoptr(Gate) gate =
        render ? gate_new_with_suite(settings, paths[paths[1] ? 1 : 0], error) : NULL;
    if (!gate || !batch_name_resolve(arguments->settings, KEY_before, paths[0], error) ||
        !batch_name_resolve(arguments->settings, KEY_after, paths[paths[1] ? 1 : 0], error))
        return EXIT_ERROR;
    g_auto(Source) before = {.path = paths[0],
                             .selector = settings_text(settings, KEY_before, NULL)};
    g_auto(Source) after = {.path = paths[paths[1] ? 1 : 0],
                            .selector = settings_text(settings, KEY_after, NULL)};
    before.picker = batch_picker_new(before.selector, gate->filter);
    after.picker = batch_picker_new(after.selector, gate->filter);
    g_autoptr(Report) report = report_new();
    ExitCode code =
        (paths[1] ? compare_files : compare_history)(&before, &after, gate, report, error);
    if (!*error)
        console_print(render, report);
    return code;
}

const Command command_compare = {
    .name = "compare",
    .summary = "show which counts rose and fell, and exit 1 on a regression",
    .usage = "[OPTION]... BEFORE AFTER\n[OPTION]... HISTORY",
    .description =
        "Compares two result files (CSV or JSON), valgrind logs, profiles, shader-db or "
        "LLVM statistics. With one history, it compares each benchmark's latest batch "
        "with the batch before it. By default a regression is a rise of over 2% in "
        "predicted cycles or 1% in instructions, one more query or sync, or a clear rise in "
        "misses, system calls, allocations or memory. A rise passes if another layout of the code "
        "or data could explain it, or if the benchmark got cheaper overall.",
    .options = {compare_options, limit_options, suite_options, gate_options,
                verdict_format_options},
    .least_operands = 1,
    .most_operands = 2,
    .run = compare,
};
