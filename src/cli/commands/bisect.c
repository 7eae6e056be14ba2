#include "analysis/trend/bisect.h"
#include "analysis/results/compare_report.h"
#include "analysis/results/sample.h"
#include "analysis/trend/culprits.h"
#include "cli/change_flames.h"
#include "cli/commit_history.h"
#include "cli/console.h"
#include "cli/profile_loader.h"
#include "cli/revision_pair.h"
#include "cli/revision_runner.h"
#include "model/rows/revision.h"

static const Option bisect_options[] = {
    {KEY_output, 'o', "FILE",
     "append the rows of each guilty commit and the one before it to this history, for report "
     "--bisected"},
    {KEY_ignore_setup, 0, NULL, "judge the counts even where a commit changes their setup"},
    {0},
};

/* The search for one benchmark. Its arrays have a place for each commit. */
typedef struct {
    char *name;
    size_t count;
    Finding *findings;
    Results **rows; /* NULL until it has counts there */
    Comparison *culprit;
} Search;

typedef struct {
    RevisionRunner *runner;
    GPtrArray *commits; /* from GOOD to BAD */
    GPtrArray *searches;
    GHashTable *by_name;
    size_t current; /* the commit that is being measured */
    size_t tried_count;
    bool has_failure; /* at BAD */
    bool has_gap;     /* some benchmark that is not new could not be judged */
} Bisection;

static void search_free(void *data)
{
    Search *search = data;
    comparison_free(search->culprit);
    for (size_t i = 0; i < search->count; i++)
        g_clear_pointer(&search->rows[i], g_ptr_array_unref);
    g_free(search->rows);
    g_free(search->findings);
    g_free(search->name);
    g_free(search);
}

static const Commit *commit_at(const Bisection *bisection, size_t index)
{
    return bisection->commits->pdata[index];
}

static const char *name_at(const Bisection *bisection, size_t index)
{
    return revision_for_people(commit_at(bisection, index)->revision);
}

static bool needs_current(const Search *search, size_t current)
{
    BisectRange range = bisect_range(search->findings, search->count);
    return search->findings[search->count - 1] == FINDING_BAD && range.good < current &&
           current < range.bad && search->findings[current] == FINDING_NONE;
}

static bool wants(const char *benchmark, void *context)
{
    const Bisection *bisection = context;
    const Search *search = g_hash_table_lookup(bisection->by_name, benchmark);
    return bisection->tried_count < SIDE_COUNT ||
           (search && needs_current(search, bisection->current));
}

static void add_search(Bisection *bisection, const char *name)
{
    size_t count = bisection->commits->len;
    Search *search = g_new(Search, 1);
    *search =
        (Search){g_strdup(name), count, g_new0(Finding, count), g_new0(Results *, count), NULL};
    g_ptr_array_add(bisection->searches, search);
    g_hash_table_insert(bisection->by_name, search->name, search);
}

/* BAD has a checkout of its own, so that both ends can run in turn. */
static RevisionRun *measure_commit(Bisection *bisection, size_t index, GError **error)
{
    bisection->current = index;
    Revision revision = {commit_at(bisection, index), NULL,
                         index + 1 == bisection->commits->len ? CHECKOUT_B : CHECKOUT_A};
    RevisionRun *run = revision_run(
        bisection->runner,
        &(RevisionRequest){revision, bisection->runner->scratch, wants, bisection}, error);
    bisection->tried_count++;
    return run;
}

/* Keeps the rows of the benchmarks whose runs were all ok. */
static void keep_rows(Bisection *bisection, size_t index, const RevisionRun *run)
{
    for (size_t i = 0; i < run->rows->len; i++) {
        const Result *row = run->rows->pdata[i];
        Search *search = g_hash_table_lookup(bisection->by_name, row->benchmark);
        if (!search->rows[index])
            search->rows[index] = results_new();
        g_ptr_array_add(search->rows[index], result_copy(row));
    }
    for (size_t i = 0; i < bisection->searches->len; i++) {
        Results **rows = &((Search *)bisection->searches->pdata[i])->rows[index];
        if (*rows && sample_status(*rows) != STATUS_OK)
            g_clear_pointer(rows, g_ptr_array_unref);
    }
}

/* `profiles` may be NULL. */
static Comparison *compare_at(const Bisection *bisection, const Search *search, BisectRange pair,
                              const ProfileSource *profiles, GError **error)
{
    return gate_judge_sides(bisection->runner->gate,
                            (GateSide){search->rows[pair.good], NULL, NULL},
                            (GateSide){search->rows[pair.bad], NULL, NULL}, profiles, error);
}

static bool judge(const Bisection *bisection, Search *search, size_t index, GError **error)
{
    search->findings[index] = FINDING_UNUSABLE;
    if (!search->rows[0] || !search->rows[index])
        return true;
    g_autoptr(Comparison) comparison =
        compare_at(bisection, search, (BisectRange){0, index}, NULL, error);
    if (comparison && !comparison->has_failure &&
        (comparison->regressed > 0 || comparison->risen_with_setup == 0))
        search->findings[index] = comparison->regressed > 0 ? FINDING_BAD : FINDING_GOOD;
    return comparison != NULL;
}

static RevisionRun *measure_end(Bisection *bisection, size_t index, GError **error)
{
    console_set_stage(index > 0 ? "the bad commit: " : "the good commit: ");
    g_autoptr(RevisionRun) run = measure_commit(bisection, index, error);
    if (!run)
        return NULL;
    revision_run_explain(bisection->runner, run, name_at(bisection, index));
    if (run->prepared.failures->len > 0)
        error_set(error, "%s does not build; both ends of the range must",
                  name_at(bisection, index));
    else if (index > 0 && !run->has_match)
        error_set(error, NO_NAME_MATCHES);
    return *error ? NULL : g_steal_pointer(&run);
}

/* Says what keeps a benchmark that ran at both ends from being judged. */
static bool explain_ends(Bisection *bisection, const RevisionPair *ends, GError **error)
{
    g_autoptr(Comparison) comparison = revision_pair_compare(ends, NULL, error);
    if (!comparison)
        return false;
    for (size_t i = 0; i < comparison->missing->len; i++) {
        const Missing *entry = &g_array_index(comparison->missing, Missing, i);
        g_autofree char *message =
            g_strdup_printf("%s: failed: %s", entry->row->benchmark, entry->reason);
        if (g_str_has_prefix(entry->reason, "HTTP"))
            console_message(message);
    }
    g_autofree char *setups = comparison_describe_setups(comparison);
    if (comparison->risen_with_setup > 0)
        console_message(setups);
    bisection->has_failure = comparison->has_failure;
    bisection->has_gap =
        comparison->risen_with_setup > 0 || ends->older_has_failed || ends->has_unsettled_server;
    return comparison->compared > 0 || comparison->has_failure ||
           error_set(error,
                     "%s can run none of the benchmarks; name a later commit, or give it their "
                     "files with --copy",
                     name_at(bisection, 0));
}

/* BAD comes first, as it has the benchmarks that are asked about. */
static bool measure_ends(Bisection *bisection, GError **error)
{
    size_t last = bisection->commits->len - 1;
    g_auto(RevisionPair) ends = {.runner = bisection->runner};
    const RevisionRun *bad = ends.sides[SIDE_AFTER] = measure_end(bisection, last, error);
    const RevisionRun *good = ends.sides[SIDE_BEFORE] =
        bad ? measure_end(bisection, 0, error) : NULL;
    if (!good || !revision_pair_confirm(&ends, error) || !explain_ends(bisection, &ends, error))
        return false;
    for (size_t i = 0; i < bad->plan->benchmarks->len; i++)
        add_search(bisection,
                   ((const Benchmark *)bad->plan->benchmarks->pdata[i])->blank_row->benchmark);
    keep_rows(bisection, last, bad);
    keep_rows(bisection, 0, good);
    for (size_t i = 0; i < bisection->searches->len; i++)
        if (!judge(bisection, bisection->searches->pdata[i], last, error))
            return false;
    return true;
}

/* 0 if every search has ended. */
static size_t pick_next(const Bisection *bisection, size_t *steps_left)
{
    size_t next = 0;
    g_autoptr(GHashTable) ranges = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < bisection->searches->len; i++) {
        const Search *search = bisection->searches->pdata[i];
        size_t own = search->findings[search->count - 1] == FINDING_BAD
                         ? bisect_next(search->findings, search->count)
                         : 0;
        BisectRange range = bisect_range(search->findings, search->count);
        if (own != 0 && g_hash_table_add(ranges, GSIZE_TO_POINTER(own)))
            *steps_left += g_bit_storage(range.bad - range.good - 1);
        next = next != 0 ? next : own;
    }
    return next;
}

static bool narrow(Bisection *bisection, int64_t started_us, GError **error)
{
    for (size_t steps_left = 0, index; (index = pick_next(bisection, &steps_left)) != 0;
         steps_left = 0) {
        size_t done = bisection->tried_count;
        g_autofree char *left =
            console_time_left(g_get_monotonic_time() - started_us, done, done + steps_left);
        g_autofree char *stage =
            g_strdup_printf("step %zu of about %zu%s: ", done + 1, done + steps_left, left);
        console_set_stage(stage);
        g_autoptr(RevisionRun) run = measure_commit(bisection, index, error);
        if (!run)
            return false;
        keep_rows(bisection, index, run);
        for (size_t i = 0; i < bisection->searches->len; i++)
            if (needs_current(bisection->searches->pdata[i], index) &&
                !judge(bisection, bisection->searches->pdata[i], index, error))
                return false;
    }
    return true;
}

static const Outcome *find_regression(const Comparison *comparison)
{
    g_autoptr(GPtrArray) outcomes = comparison_main_outcomes(comparison);
    return comparison->regressed > 0 ? outcomes->pdata[0] : NULL;
}

static bool note_later_rise(const Bisection *bisection, const Search *search, size_t culprit,
                            GString *note, GError **error)
{
    size_t last = search->count - 1;
    g_autoptr(Comparison) rest =
        compare_at(bisection, search, (BisectRange){culprit, last}, NULL, error);
    if (rest && rest->regressed > 0)
        g_string_append_printf(note,
                               "The rise is spread over several commits: it goes on after this "
                               "one, and benchcli bisect %s %s finds where. ",
                               name_at(bisection, culprit), name_at(bisection, last));
    return rest != NULL;
}

static bool describe_culprit(const Bisection *bisection, Search *search, GStringChunk *notes,
                             Culprit *culprit, GError **error)
{
    BisectRange range = bisect_range(search->findings, search->count);
    const Commit *commit = commit_at(bisection, range.bad);
    g_autoptr(ProfileLoader) profiles = profile_loader_new(".", ".");
    g_autoptr(GString) note = g_string_new("");
    size_t skipped = range.bad - range.good - 1;
    if (skipped > 0)
        g_string_append_printf(
            note,
            "It may also be %s%zu commit%s before it, from %s on, which did not build or run. ",
            skipped > 1 ? "one of the " : "the ", skipped, number_plural(skipped),
            name_at(bisection, range.good + 1));
    if (!(search->culprit = compare_at(bisection, search, range, &profiles->source, error)))
        return false;
    if (search->culprit->regressed == 0) {
        range.good = 0;
        g_string_append_printf(note,
                               "The rise is spread over several commits: this one only takes it "
                               "past the limit, and the counts are those since %s. ",
                               name_at(bisection, 0));
        comparison_free(search->culprit);
        search->culprit = compare_at(bisection, search, range, &profiles->source, error);
    }
    if (!search->culprit || !note_later_rise(bisection, search, range.bad, note, error))
        return false;
    if (commit->merged)
        g_string_append_printf(
            note, "It is a merge; to search its branch, bisect from the merge base to %.*s.",
            REVISION_DIGITS, commit->merged);
    console_messages(profiles->problems);
    *culprit = (Culprit){commit->revision,
                         commit->subject,
                         commit->author,
                         commit_at(bisection, range.good)->revision,
                         find_regression(search->culprit),
                         g_string_chunk_insert(notes, g_strchomp(note->str))};
    return change_flames_write(bisection->runner->gate->settings, search->culprit,
                               search->rows[range.good], search->rows[range.bad], error);
}

static int compare_by_culprit(const void *left, const void *right)
{
    const Search *a = *(const Search *const *)left;
    const Search *b = *(const Search *const *)right;
    size_t first = bisect_range(a->findings, a->count).bad;
    size_t second = bisect_range(b->findings, b->count).bad;
    return (first > second) - (first < second);
}

static ExitCode report_culprits(const Bisection *bisection, Report *report, GError **error)
{
    g_autoptr(GArray) culprits = g_array_new(FALSE, FALSE, sizeof(Culprit));
    g_autoptr(GStringChunk) notes = g_string_chunk_new(1024);
    size_t last = bisection->commits->len - 1;
    size_t compared = 0;
    g_ptr_array_sort(bisection->searches, compare_by_culprit);
    for (size_t i = 0; i < bisection->searches->len; i++) {
        Search *search = bisection->searches->pdata[i];
        Culprit culprit;
        compared += search->findings[last] != FINDING_UNUSABLE;
        if (search->findings[last] != FINDING_BAD)
            continue;
        if (!describe_culprit(bisection, search, notes, &culprit, error))
            return EXIT_ERROR;
        g_array_append_val(culprits, culprit);
    }
    if (culprits->len > 0)
        report_add_note(
            report,
            "Regression in %u of %zu benchmark%s, %s -> %s. Measured %zu of the %zu commits.",
            culprits->len, compared, number_plural(compared), name_at(bisection, 0),
            name_at(bisection, last), bisection->tried_count, last + 1);
    else if (compared == 0)
        report_add_note(report, "Nothing was compared, since no benchmark ran alike at both ends.");
    else
        report_add_note(report, "No regression in %zu benchmark%s, %s -> %s.", compared,
                        number_plural(compared), name_at(bisection, 0), name_at(bisection, last));
    culprits_report(culprits, report);
    return bisection->has_failure ? EXIT_BENCHMARK_FAILED
           : culprits->len > 0    ? EXIT_REGRESSION
           : bisection->has_gap   ? EXIT_ERROR
                                  : EXIT_DONE;
}

/* A run that only confirmed an end needs no row. */
static gboolean is_same_run(const void *left, const void *right)
{
    const Result *a = left;
    const Result *b = right;
    return strcmp(a->benchmark, b->benchmark) == 0 && strcmp(a->phase, b->phase) == 0 &&
           memcmp(&a->counts, &b->counts, sizeof a->counts) == 0;
}

/* For each benchmark whose culprit is this commit or the next. Its profiles will not be kept. */
static Results *list_rows_to_save(const Bisection *bisection, size_t index)
{
    Results *rows = results_new();
    for (size_t i = 0; i < bisection->searches->len; i++) {
        const Search *search = bisection->searches->pdata[i];
        BisectRange range = bisect_range(search->findings, search->count);
        if (!search->culprit || (index != range.good && index != range.bad))
            continue;
        for (size_t j = 0; j < search->rows[index]->len; j++) {
            Result row = *(const Result *)search->rows[index]->pdata[j];
            row.profile = "";
            if (!g_ptr_array_find_with_equal_func(rows, &row, is_same_run, NULL))
                g_ptr_array_add(rows, result_copy(&row));
        }
    }
    return rows;
}

static bool save_culprits(const Bisection *bisection, MeasuredCommits *measured, GError **error)
{
    const RevisionRunner *runner = bisection->runner;
    for (size_t index = 0; index < bisection->commits->len; index++) {
        g_autoptr(Results) rows = list_rows_to_save(bisection, index);
        if (rows->len > 0 &&
            !commit_history_append(runner->arguments->settings, measured, runner->project->tree,
                                   commit_at(bisection, index), rows, NULL, error))
            return false;
    }
    return true;
}

static GPtrArray *list_range(const char *tree, char *const *names, GError **error)
{
    if (!names[1] || strstr(names[0], "..")) {
        error_set(error, "give two commits, as in: benchcli bisect v1.0 main");
        return NULL;
    }
    g_autoptr(Commit) good = commit_find(tree, names[0], error);
    g_autoptr(Commit) bad = good ? commit_find(tree, names[1], error) : NULL;
    if (!bad || !commits_check_order(tree, good, bad, error))
        return NULL;
    g_autofree char *range = g_strconcat(good->id, "..", bad->id, NULL);
    GPtrArray *commits = commits_list(tree, range, error);
    if (commits)
        g_ptr_array_insert(commits, 0, g_steal_pointer(&good));
    return commits;
}

static ExitCode bisect(const Arguments *arguments, GError **error)
{
    Renderer *render = console_renderer(arguments->settings, render_text, error);
    g_autofree char *tree = render ? project_find_tree(error) : NULL;
    g_autoptr(GPtrArray) commits = tree ? list_range(tree, arguments->operands, error) : NULL;
    g_autoptr(RevisionRunner) runner =
        commits ? revision_runner_new(arguments, tree, arguments->operands + 2, true, error) : NULL;
    g_autoptr(GPtrArray) searches = g_ptr_array_new_with_free_func(search_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Bisection bisection = {runner, commits, searches, .by_name = by_name};
    int64_t started_us = g_get_monotonic_time();
    bool saves = settings_find(arguments->settings, KEY_output) != NULL;
    g_autoptr(MeasuredCommits) measured =
        runner && saves ? commit_history_read(runner->gate, error) : NULL;
    if (!runner || (saves && !measured) || !measure_ends(&bisection, error) ||
        !narrow(&bisection, started_us, error))
        return EXIT_ERROR;
    g_autoptr(Report) report = report_new();
    ExitCode code = report_culprits(&bisection, report, error);
    if (*error)
        return EXIT_ERROR;
    console_print(render == render_markdown ? render_comment : render, report);
    return !saves || save_culprits(&bisection, measured, error) ? code : EXIT_ERROR;
}

const Command command_bisect = {
    .name = "bisect",
    .summary = "find the commit, function and line behind each regression in a range",
    .usage =
        "[OPTION]... GOOD BAD [TARGET]... [-- ARG...]\n[OPTION]... GOOD BAD -- COMMAND [ARG]...",
    .description = "For each benchmark that regressed from GOOD to BAD, finds the first commit "
                   "along the first parent that passes a limit. "
                   "It steps around commits that do not build, and leaves the work tree as it is. "
                   "The targets are those of run. Exits 1 if it finds one.",
    .options = {bisect_options, revision_options, flames_options, limit_options, format_options,
                measuring_options, benchmark_options},
    .least_operands = 1,
    .takes_trailing = true,
    .run = bisect,
};
