#include "parse/log.h"

#include "base/secrets.h"
#include "base/text.h"
#include "model/profile/events.h"
#include "parse/summary.h"

/* One process, from its banner or its first row to the end of its summary. */
typedef struct {
    char *tool;
    char *version;
    char *command;
    int64_t signal;
    bool lost_its_profile;
    bool is_forked;
    Summary summary;
} Entry;

typedef struct {
    GPtrArray *entries;    /* owns them */
    GPtrArray *summarised; /* those that have a row */
    GHashTable *by_pid;
    const Entry *last_with_banner;
    size_t running; /* processes with a banner and no summary yet */
} Log;

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->tool);
    g_free(entry->version);
    g_free(entry->command);
    g_free(entry);
}

static Entry *start_entry(Log *log, int64_t pid)
{
    Entry *entry = g_new0(Entry, 1);
    entry->summary = summary_empty();
    /* A forked child has no banner, and runs under the same valgrind as its parent. */
    if (log->last_with_banner && pid != 0) {
        entry->is_forked = true;
        entry->tool = g_strdup(log->last_with_banner->tool);
        entry->version = g_strdup(log->last_with_banner->version);
    }
    /* A later summary of a process that has had one is a new run, pasted without its banner. */
    entry->is_forked &= !g_hash_table_contains(log->by_pid, GINT_TO_POINTER(pid));
    g_ptr_array_add(log->entries, entry);
    g_hash_table_insert(log->by_pid, GINT_TO_POINTER(pid), entry);
    return entry;
}

static Entry *entry_before_summary(Log *log, int64_t pid)
{
    Entry *entry = g_hash_table_lookup(log->by_pid, GINT_TO_POINTER(pid));
    return entry && entry->summary.rows_passed == 0 ? entry : start_entry(log, pid);
}

static void read_notice(Log *log, int64_t pid, Notice notice, Slice detail)
{
    Entry *entry = entry_before_summary(log, pid);
    if (notice == NOTICE_BANNER) {
        text_replace(&entry->tool, g_ascii_strdown(detail.start, (gssize)detail.length));
        g_clear_pointer(&entry->version, g_free);
        log->last_with_banner = entry;
        entry->is_forked = false;
    } else if (notice == NOTICE_VERSION) {
        text_replace(&entry->version, slice_copy(detail));
    } else if (notice == NOTICE_COMMAND) {
        log->running += !entry->command;
        g_autofree char *command = text_printable(slice_trim(detail));
        text_replace(&entry->command, secrets_mask(command));
    } else if (notice == NOTICE_SIGNAL) {
        number_parse((Slice){detail.start, MIN(detail.length, 3)}, &entry->signal);
    } else if (notice == NOTICE_NO_PROFILE) {
        entry->lost_its_profile = true;
    }
}

static bool read_row(Log *log, LogLine line, GError **error)
{
    /* While valgrind is running, a row with no mark is something that the program printed. */
    if (line.source == LOG_UNMARKED && log->running > 0)
        return true;
    Entry *entry = g_hash_table_lookup(log->by_pid, GINT_TO_POINTER(line.pid));
    Summary summary = entry ? entry->summary : summary_empty();
    SummaryStep step = summary_add(&summary, line, error);
    if (step == SUMMARY_IS_OVER) {
        entry = NULL;
        summary = summary_empty();
        step = summary_add(&summary, line, error);
    }
    if (step != SUMMARY_ROW_ADDED)
        return step == SUMMARY_NO_ROW;
    if (!entry)
        entry = start_entry(log, line.pid);
    if (entry->summary.rows_passed == 0) {
        log->running -= entry->command != NULL;
        g_ptr_array_add(log->summarised, entry);
    }
    entry->summary = summary;
    return true;
}

static bool read_lines(Log *log, Input *input, GError **error)
{
    for (Slice text; input_next_line(input, &text);) {
        LogLine line = log_line_split(text);
        Slice detail;
        Notice notice = log_line_notice(line, &detail);
        if (notice != NOTICE_NONE) {
            read_notice(log, line.pid, notice, detail);
        } else if (!read_row(log, line, error)) {
            return input_blame_line(input, error);
        }
    }
    return input_check(input, input_line_number(input), error);
}

static Result to_result(const Entry *entry)
{
    Result result = result_blank();
    if (entry->signal != 0) {
        result.status = STATUS_SIGNAL;
        result.exit_code = 128 + entry->signal;
    } else if (entry->lost_its_profile) {
        result.status = STATUS_INCOMPLETE;
    } else {
        result.counts = entry->summary.counts;
        counts_derive(&result.counts);
    }
    return result;
}

static bool give_rows(const Log *log, const char *path, ResultSink *sink, void *context,
                      GError **error)
{
    g_autofree char *file = g_path_get_basename(path);
    size_t nameless = 0;
    for (size_t i = 0; i < log->summarised->len; i++) {
        const Entry *entry = log->summarised->pdata[i];
        nameless += text_is_empty(entry->command);
        g_autofree char *name = !text_is_empty(entry->command) ? g_strdup(entry->command)
                                : nameless == 1                ? g_strdup(file)
                                                : g_strdup_printf("%s #%zu", file, nameless);
        g_autofree char *tool =
            entry->tool ? g_strjoin("-", entry->tool, entry->version, NULL) : NULL;
        Result result = to_result(entry);
        result.benchmark = name;
        result.repeats_parent = entry->is_forked;
        result.tool = tool ? tool : "";
        result.command = entry->command ? entry->command : "";
        if (!sink(&result, context, error))
            return false;
    }
    return true;
}

bool log_recognises(Slice start)
{
    return slice_contains(start, "== Cachegrind, ") || slice_contains(start, "== Callgrind, ");
}

bool log_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GPtrArray) summarised = g_ptr_array_new();
    g_autoptr(GHashTable) by_pid = g_hash_table_new(NULL, NULL);
    Log log = {.entries = entries, .summarised = summarised, .by_pid = by_pid};
    if (!read_lines(&log, input, error))
        return false;
    if (summarised->len == 0)
        return error_set(error,
                         "%s: no valgrind summary found; it needs UTF-8 lines such as \"I refs: "
                         "1,234\", which cachegrind and callgrind print at a program's end unless "
                         "given -q",
                         input_name(input));
    return give_rows(&log, input_name(input), sink, context, error);
}
