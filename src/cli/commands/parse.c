#include "cli/console.h"
#include "cli/row_output.h"
#include "parse/callgrind.h"
#include "store/row_formats.h"

typedef struct {
    const Settings *settings;
    Results *rows;
    const char *path;
    GHashTable *path_by_name;
} Collector;

/* Valgrind puts each process's id in the name of its profile, and with %p in that of its log. */
static bool differ_only_in_id(const char *first, const char *second)
{
    while (*first || *second) {
        bool is_number = g_ascii_isdigit(*first) && g_ascii_isdigit(*second);
        if (!is_number && *first != *second)
            return false;
        first += is_number ? strspn(first, G_CSET_DIGITS) : 1;
        second += is_number ? strspn(second, G_CSET_DIGITS) : 1;
    }
    return true;
}

static bool collect(const Result *found, void *context, GError **error)
{
    Collector *collector = context;
    Result row = *found;
    /* Rows of one name count as repeated runs, which those of two files need not be. */
    const char *first_path = g_hash_table_lookup(collector->path_by_name, row.benchmark);
    g_autofree char *distinct = g_strdup_printf("%s (%s)", row.benchmark, collector->path);
    if (!first_path)
        g_hash_table_insert(collector->path_by_name, g_strdup(row.benchmark),
                            (void *)collector->path);
    else if (first_path != collector->path)
        row.benchmark = distinct;
    bool may_be_fork = first_path && first_path != collector->path && *row.command &&
                       differ_only_in_id(first_path, collector->path);
    row.benchmark = settings_text(collector->settings, KEY_name, row.benchmark);
    row.label = settings_text(collector->settings, KEY_label, row.label);
    row.revision = settings_text(collector->settings, KEY_revision, row.revision);
    if (row.status != STATUS_OK) {
        g_autofree char *message = g_strdup_printf(
            "%s: %s %s, so its summary is not used", collector->path, row.benchmark,
            row.status == STATUS_SIGNAL ? "was killed by a signal" : "could not write its profile");
        console_message(message);
    }
    row.repeats_parent |= may_be_fork;
    if (row.status == STATUS_OK && row.repeats_parent) {
        g_autofree char *message = g_strdup_printf(
            "%s: %s %s a forked process, which repeats its parent's counts up to the fork, so no "
            "total is given; benchcli run counts each once",
            collector->path, row.benchmark, found->repeats_parent ? "is" : "may be");
        console_message(message);
    }
    return results_collect(&row, collector->rows, error);
}

static bool read_file(Collector *collector, GError **error)
{
    g_autoptr(Input) input = input_open(collector->path, error);
    if (!input)
        return false;
    const RowFormat *format = row_format_find(input);
    if (format->origin == ROWS_OF_BENCHCLI)
        return error_set(error, "%s holds results already; compare, trend and merge read it",
                         input_name(input));
    return format->read(input, collect, collector, error);
}

static ExitCode parse(const Arguments *arguments, GError **error)
{
    g_autoptr(Results) rows = results_new();
    g_autoptr(GHashTable) path_by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) paths = callgrind_drop_thread_bases(arguments->operands);
    for (char **path = paths; *path; path++) {
        Collector collector = {arguments->settings, rows, *path, path_by_name};
        if (!read_file(&collector, error))
            return EXIT_ERROR;
    }
    g_autoptr(RowOutput) output = row_output_open(arguments->settings, error);
    if (!output)
        return EXIT_ERROR;
    bool is_saved = row_output_add(output, rows, error);
    return row_output_finish(output, NULL, is_saved ? EXIT_DONE : EXIT_ERROR);
}

const Command command_parse = {
    .name = "parse",
    .summary = "turn saved valgrind logs and profiles into rows",
    .usage = "[OPTION]... FILE...",
    .description = "Gives a row for each summary in a saved or pasted valgrind log, and one for "
                   "each cachegrind or callgrind profile. - is standard input.",
    .options = {row_output_options, format_options},
    .least_operands = 1,
    .run = parse,
};
