#include "run/tool/cachegrind/cachegrind_log.h"

#include "base/line_buffer.h"
#include "base/regex.h"
#include "run/tool/cachegrind/cachegrind_process.h"
#include "run/tool/probe_message.h"
#include "run/tool/process_table.h"
#include "run/tool/valgrind_notice.h"

#include <inttypes.h>

#define UNSEEN_BY_PROBE                                                                            \
    "which a static binary or a raw system call hides from benchcli; link it dynamically, or "     \
    "measure its children one by one"

typedef struct {
    int64_t pid;
    bool is_member; /* known as part of the tree; otherwise it may yet prove to be a checkpoint */
    bool has_probe;
    Counts counted; /* valgrind's counts for it so far are already in the total up to here */
    ProcessCounts *ending;
    ProcessCounts *before_exec;
    PhaseStack *phases;
} Process;

typedef struct {
    char *folder;
    LineBuffer lines;
    ProcessTable *processes; /* of Process, until it has ended */
    RunData *data;
    PhaseTracker *tracker;
    Profile *profile;
    bool wants_phases;
} CachegrindLog;

static const Counts zero_counts;

static void process_free(void *data)
{
    Process *process = data;
    process_counts_free(process->ending);
    process_counts_free(process->before_exec);
    phase_stack_free(process->phases);
    g_free(process);
}

static Process *find_process(CachegrindLog *reader, int64_t pid)
{
    Process *process = process_table_find(reader->processes, pid);
    if (!process) {
        process = process_table_add(reader->processes, pid);
        process->phases = phase_stack_new(reader->tracker);
    }
    return process;
}

static void admit(CachegrindLog *reader, Process *process)
{
    process->is_member = true;
    reader->data->processes++;
}

/* Adds what the process did between its last snapshot and this one. */
static void advance(CachegrindLog *reader, Process *process, const ProcessCounts *snapshot)
{
    Counts work = snapshot->counts;
    counts_subtract(&work, &process->counted);
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (work.values[id] != NO_NUMBER && work.values[id] < 0)
            run_data_fail(reader->data,
                          "valgrind's count of %s went down while it ran; does the "
                          "benchmark reset it with a client request?",
                          metrics[id].name);
    counts_add(&reader->data->counts, &work);
    phase_stack_add(process->phases, &work);
    process->counted = snapshot->counts;
}

static void add_to_profile(CachegrindLog *reader, const ProcessCounts *snapshot, int64_t sign)
{
    if (reader->profile && !profile_add(reader->profile, snapshot->profile, sign))
        run_data_fail(reader->data, "the profiles of its processes do not add up");
}

/* Adds the last snapshot of a program, taken at its exit or its exec. */
static void end_program(CachegrindLog *reader, Process *process, const ProcessCounts *snapshot)
{
    advance(reader, process, snapshot);
    add_to_profile(reader, snapshot, 1);
    if (reader->wants_phases && !process->has_probe)
        run_data_warn(reader->data, "one of its programs is static, so any marks in it go unseen");
}

/* Takes the checkpoint whose id is the next word, or returns NULL. */
static ProcessCounts *claim_checkpoint(CachegrindLog *reader, const Process *process, Slice *words)
{
    int64_t pid = number_take_word(words);
    Process *copy = process_table_find(reader->processes, pid);
    if (!copy || copy == process || copy->is_member || !copy->ending || !copy->ending->is_whole) {
        run_data_fail(reader->data,
                      "a checkpoint of its counts failed; is the machine out of memory or "
                      "processes?");
        return NULL;
    }
    ProcessCounts *snapshot = g_steal_pointer(&copy->ending);
    process_table_remove(reader->processes, pid);
    return snapshot;
}

static void start_child(CachegrindLog *reader, Process *process, Slice *words)
{
    g_autoptr(ProcessCounts) inherited = claim_checkpoint(reader, process, words);
    if (process->is_member)
        run_data_fail(reader->data, "one of its processes was killed, and left no counts");
    admit(reader, process);
    process->has_probe = true;
    if (!inherited)
        return;
    process->counted = inherited->counts;
    add_to_profile(reader, inherited, -1);
}

static void read_probe_message(CachegrindLog *reader, ProbeMessage message)
{
    Process *process = find_process(reader, message.pid);
    if (message.verb == VERB_LOADED) {
        process->has_probe = reader->data->sees_marks = true;
    } else if (message.verb == VERB_FORKED) {
        start_child(reader, process, &message.words);
    } else if (message.verb == VERB_EXEC) {
        process_counts_free(process->before_exec);
        process->before_exec = claim_checkpoint(reader, process, &message.words);
    } else if (message.verb == VERB_EXEC_FAILED) {
        g_clear_pointer(&process->before_exec, process_counts_free);
    } else if (message.verb == VERB_STAGE || message.verb == VERB_MARK) {
        g_autoptr(ProcessCounts) snapshot = claim_checkpoint(reader, process, &message.words);
        if (!snapshot)
            return;
        advance(reader, process, snapshot);
    }
    probe_message_apply(message, reader->tracker, &process->phases);
}

static void read_client_line(CachegrindLog *reader, LogLine line)
{
    ProbeMessage message;
    if (probe_message_decode(line, &message))
        read_probe_message(reader, message);
}

/* Valgrind prints its banner for the first program, and again after each exec. */
static void start_program(CachegrindLog *reader, Process *process)
{
    g_autoptr(ProcessCounts) dropped = g_steal_pointer(&process->before_exec);
    if (!reader->data->has_started)
        admit(reader, process);
    else if (dropped && process->is_member)
        end_program(reader, process, dropped);
    else
        run_data_fail(reader->data, "it starts another program in a way " UNSEEN_BY_PROBE);
    reader->data->has_started = true;
    process->counted = zero_counts;
    process->has_probe = false;
}

static Process *start_summary(CachegrindLog *reader, LogLine line)
{
    static FixedRegex first_row = {.pattern = "^I +refs: "};
    if (!regex_matches(&first_row, line.text, NULL))
        return process_table_find(reader->processes, line.pid);
    g_autofree char *path = g_strdup_printf("%s/%" PRId64, reader->folder, line.pid);
    /* The words of a command, which valgrind echoes, can look like a summary. */
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    Process *process = find_process(reader, line.pid);
    if (process->ending)
        run_data_fail(reader->data, "it forks in a way " UNSEEN_BY_PROBE);
    process_counts_free(process->ending);
    process->ending = process_counts_new(path, reader->profile ? PROFILE_LINES : PROFILE_FUNCTIONS);
    return process;
}

static void read_summary_line(CachegrindLog *reader, LogLine line)
{
    Process *process = start_summary(reader, line);
    if (!process || !process->ending)
        return;
    process_counts_read(process->ending, line);
    if (process->ending->error)
        run_data_fail(reader->data, "%s", process->ending->error);
    if (process->ending->is_whole && process->is_member) {
        end_program(reader, process, process->ending);
        phase_stack_close(process->phases, "its process");
        process_table_remove(reader->processes, line.pid);
    }
}

static void read_line(Slice text, void *context)
{
    CachegrindLog *reader = context;
    LogLine line = log_line_split(text);
    if (line.source == LOG_CLIENT) {
        read_client_line(reader, line);
        return;
    }
    Notice notice = valgrind_notice_read(line, reader->data);
    if (notice == NOTICE_BANNER)
        start_program(reader, find_process(reader, line.pid));
    else if (notice == NOTICE_NO_PROFILE)
        run_data_fail(reader->data,
                      "valgrind could not write to %s; does the benchmark remove that "
                      "folder, or change its user?",
                      reader->folder);
    else if (notice == NOTICE_NONE && line.source == LOG_MESSAGE)
        read_summary_line(reader, line);
}

void *cachegrind_log_new(const ToolRun *run)
{
    CachegrindLog *reader = g_new0(CachegrindLog, 1);
    reader->folder = g_strdup(run->scratch);
    reader->data = run->data;
    reader->tracker = run->tracker;
    reader->profile = run->tool->wants_profile ? profile_new(PROFILE_LINES) : NULL;
    reader->wants_phases = run->tool->wants_phases;
    reader->lines = line_buffer_make(read_line, reader);
    reader->processes = process_table_new(sizeof(Process), process_free);
    return reader;
}

void cachegrind_log_free(void *context)
{
    CachegrindLog *reader = context;
    line_buffer_clear(&reader->lines);
    process_table_free(reader->processes);
    profile_free(reader->profile);
    g_free(reader->folder);
    g_free(reader);
}

void cachegrind_log_feed(void *context, Slice log)
{
    CachegrindLog *reader = context;
    line_buffer_feed(&reader->lines, log);
}

void cachegrind_log_finish(void *context, const ProcessEnd *end)
{
    CachegrindLog *reader = context;
    if (!reader->data->has_started)
        run_data_fail(reader->data, "valgrind did not start it");
    g_autoptr(GPtrArray) unended = process_table_list(reader->processes);
    for (size_t i = 0; i < unended->len; i++)
        if (((const Process *)unended->pdata[i])->is_member)
            run_data_fail(reader->data, KILLED_PROCESS_ERROR);
    if (unended->len > 0 || (end->had_children && !reader->data->sees_marks))
        run_data_fail(reader->data, "it forks in a way " UNSEEN_BY_PROBE);
    reader->data->profile = g_steal_pointer(&reader->profile);
}
