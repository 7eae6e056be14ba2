#include "run/ledger.h"

#include "base/line_buffer.h"
#include "base/regex.h"
#include "base/text.h"
#include "php/protocol.h"
#include "probe/protocol.h"
#include "run/php_calls.h"
#include "run/snapshot.h"

#include <inttypes.h>
#include <signal.h>

enum { REMARK_LIMIT = 8 };

#define UNSEEN_BY_PROBE                                                                            \
    "which a static binary or a raw system call hides from benchcli; link it dynamically, or "     \
    "measure its children one by one"

typedef struct {
    int64_t pid;
    bool is_member; /* known as part of the tree; otherwise it may yet prove to be a checkpoint */
    bool has_probe;
    Counts counted; /* valgrind's counts for it so far are already in the total up to here */
    Snapshot *ending;
    Snapshot *before_exec;
    PhaseStack *phases;
} Process;

struct Ledger {
    char *folder;
    LineBuffer lines;
    GHashTable *processes; /* from pid to Process, until it has ended */
    Findings *findings;
    PhaseTracker *tracker;
    Profile *profile;
    bool wants_phases;
    PhpCalls *php_calls; /* or NULL */
    int64_t first_pid;
    int64_t first_totals[EVENT_LIMIT]; /* of the program that was started */
};

static const Counts zero_counts;

static void process_free(void *data)
{
    Process *process = data;
    snapshot_free(process->ending);
    snapshot_free(process->before_exec);
    phase_stack_free(process->phases);
    g_free(process);
}

static Process *find_process(Ledger *ledger, int64_t pid)
{
    Process *process = g_hash_table_lookup(ledger->processes, &pid);
    if (!process) {
        process = g_new0(Process, 1);
        process->pid = pid;
        process->phases = phase_stack_new(ledger->tracker);
        g_hash_table_insert(ledger->processes, &process->pid, process);
    }
    return process;
}

static void admit(Ledger *ledger, Process *process)
{
    process->is_member = true;
    if (ledger->findings->processes++ == 0)
        ledger->first_pid = process->pid;
}

/* Books what the process did between its last snapshot and this one. */
static void advance(Ledger *ledger, Process *process, const Snapshot *snapshot)
{
    Counts work = snapshot->counts;
    counts_subtract(&work, &process->counted);
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (work.values[id] != NO_NUMBER && work.values[id] < 0)
            findings_trouble(ledger->findings,
                             "valgrind's count of %s went down while it ran; does the "
                             "benchmark reset it with a client request?",
                             metrics[id].name);
    counts_add(&ledger->findings->counts, &work);
    phase_stack_book(process->phases, &work);
    process->counted = snapshot->counts;
}

static void add_to_profile(Ledger *ledger, const Snapshot *snapshot, int64_t sign)
{
    if (ledger->profile && !profile_add(ledger->profile, snapshot->profile, sign))
        findings_trouble(ledger->findings, "the profiles of its processes do not add up");
}

/* Books the last snapshot of a program, taken at its exit or its exec. */
static void end_program(Ledger *ledger, Process *process, const Snapshot *snapshot)
{
    advance(ledger, process, snapshot);
    add_to_profile(ledger, snapshot, 1);
    if (process->pid == ledger->first_pid)
        memcpy(ledger->first_totals, snapshot->profile->totals, sizeof ledger->first_totals);
    if (ledger->wants_phases && !process->has_probe)
        findings_warn(ledger->findings,
                      "one of its programs is static, so any marks in it go unseen");
}

/* Takes the checkpoint whose id is the next word, or returns NULL. */
static Snapshot *claim_checkpoint(Ledger *ledger, Slice *words)
{
    int64_t pid = number_take_word(words);
    Process *copy = g_hash_table_lookup(ledger->processes, &pid);
    if (!copy || copy->is_member || !copy->ending || !copy->ending->is_whole) {
        findings_trouble(ledger->findings,
                         "a checkpoint of its counts failed; is the machine out of memory or "
                         "processes?");
        return NULL;
    }
    Snapshot *snapshot = g_steal_pointer(&copy->ending);
    g_hash_table_remove(ledger->processes, &pid);
    return snapshot;
}

static void read_loaded(Ledger *ledger, Process *process, Slice words)
{
    process->has_probe = ledger->findings->has_probe = true;
    phase_stack_start_program(process->phases, words);
}

static void read_forking(Ledger *ledger G_GNUC_UNUSED, Process *process, Slice words)
{
    phase_stack_bequeath(process->phases, process->pid, number_take_word(&words));
}

static void read_forked(Ledger *ledger, Process *process, Slice words)
{
    g_autoptr(Snapshot) inherited = claim_checkpoint(ledger, &words);
    if (process->is_member)
        findings_trouble(ledger->findings, "one of its processes was killed, and left no counts");
    admit(ledger, process);
    process->has_probe = true;
    int64_t parent = number_take_word(&words);
    phase_stack_free(process->phases);
    process->phases = phase_stack_inherit(ledger->tracker, parent, number_take_word(&words));
    if (!inherited)
        return;
    process->counted = inherited->counts;
    add_to_profile(ledger, inherited, -1);
}

static void read_exec(Ledger *ledger, Process *process, Slice words)
{
    snapshot_free(process->before_exec);
    process->before_exec = claim_checkpoint(ledger, &words);
}

static void read_exec_failed(Ledger *ledger G_GNUC_UNUSED, Process *process,
                             Slice words G_GNUC_UNUSED)
{
    g_clear_pointer(&process->before_exec, snapshot_free);
}

static void read_stage(Ledger *ledger, Process *process, Slice words)
{
    g_autoptr(Snapshot) snapshot = claim_checkpoint(ledger, &words);
    if (snapshot)
        advance(ledger, process, snapshot);
    phase_stack_next_stage(process->phases, words);
}

static void read_mark(Ledger *ledger, Process *process, Slice words)
{
    g_autoptr(Snapshot) snapshot = claim_checkpoint(ledger, &words);
    if (!phase_stack_admit_thread(process->phases, number_take_word(&words)) || !snapshot)
        return;
    advance(ledger, process, snapshot);
    phase_stack_mark(process->phases, words);
}

static void read_note(Ledger *ledger G_GNUC_UNUSED, Process *process, Slice words)
{
    phase_stack_mark(process->phases, words);
}

static void read_probe_message(Ledger *ledger, LogLine line)
{
    static const struct {
        const char *verb;
        void (*read)(Ledger *ledger, Process *process, Slice words);
    } messages[] = {
        {PROBE_LOADED, read_loaded},
        {PROBE_FORKING, read_forking},
        {PROBE_FORKED, read_forked},
        {PROBE_EXEC, read_exec},
        {PROBE_EXEC_FAILED, read_exec_failed},
        {PROBE_STAGE, read_stage},
        {PROBE_MARK, read_mark},
        {PROBE_NOTE, read_note},
    };
    if (ledger->php_calls && line.pid == ledger->first_pid &&
        slice_take_prefix(&line.text, EXTENSION_PREFIX))
        php_calls_read(ledger->php_calls, line.text);
    if (!slice_take_prefix(&line.text, PROBE_PREFIX))
        return;
    Slice verb = slice_take_until(&line.text, ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++)
        if (slice_equals(verb, messages[i].verb))
            messages[i].read(ledger, find_process(ledger, line.pid), line.text);
}

/* Valgrind prints its banner for the first program, and again after each exec. */
static void start_program(Ledger *ledger, Process *process)
{
    g_autoptr(Snapshot) dropped = g_steal_pointer(&process->before_exec);
    if (!ledger->findings->has_started)
        admit(ledger, process);
    else if (dropped && process->is_member)
        end_program(ledger, process, dropped);
    else
        findings_trouble(ledger->findings, "it starts another program in a way " UNSEEN_BY_PROBE);
    ledger->findings->has_started = true;
    process->counted = zero_counts;
    process->has_probe = false;
}

static bool is_crash(int64_t number)
{
    return number == SIGSEGV || number == SIGABRT || number == SIGILL || number == SIGBUS ||
           number == SIGFPE || number == SIGTRAP || number == SIGSYS || number == SIGXCPU ||
           number == SIGXFSZ;
}

static void read_notice(Ledger *ledger, int64_t pid, Notice notice, Slice detail)
{
    int64_t number = 0;
    if (notice == NOTICE_BANNER)
        start_program(ledger, find_process(ledger, pid));
    else if (notice == NOTICE_SIGNAL && number_parse(detail, &number) && is_crash(number))
        ledger->findings->crash_signal = (int)number;
    else if (notice == NOTICE_NO_PROFILE)
        findings_trouble(ledger->findings,
                         "valgrind could not write to %s; does the benchmark remove that "
                         "folder, or change its user?",
                         ledger->folder);
    else if (notice == NOTICE_SETUID)
        findings_trouble(ledger->findings,
                         "valgrind refuses to run %.*s, as it is setuid or has capabilities; "
                         "measure a plain copy of it",
                         (int)detail.length, detail.start);
}

static void keep_remark(Ledger *ledger, Slice text)
{
    static FixedRegex routine = {
        .pattern = "^(?:\\s*$|Copyright|Parent PID|For interactive|warning: L3 cache|Events  |"
                   "Collected|.*(?:refs|misses| rate|Branches|Mispredicts): )"};
    if (ledger->findings->remarks->len < REMARK_LIMIT && !regex_matches(&routine, text, NULL))
        g_ptr_array_add(ledger->findings->remarks,
                        text_printable((Slice){text.start, MIN(text.length, 200)}));
}

static Process *start_summary(Ledger *ledger, LogLine line)
{
    static FixedRegex first_row = {.pattern = "^I +refs: "};
    if (!regex_matches(&first_row, line.text, NULL))
        return g_hash_table_lookup(ledger->processes, &line.pid);
    g_autofree char *path = g_strdup_printf("%s/%" PRId64, ledger->folder, line.pid);
    /* The words of a command, which valgrind echoes, can look like a summary. */
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    Process *process = find_process(ledger, line.pid);
    if (process->ending)
        findings_trouble(ledger->findings, "it forks in a way " UNSEEN_BY_PROBE);
    snapshot_free(process->ending);
    process->ending = snapshot_new(path, ledger->profile ? PROFILE_LINES : PROFILE_FUNCTIONS);
    return process;
}

static void read_summary_line(Ledger *ledger, LogLine line)
{
    Process *process = start_summary(ledger, line);
    if (!process || !process->ending)
        return;
    snapshot_read(process->ending, line);
    if (process->ending->trouble)
        findings_trouble(ledger->findings, "%s", process->ending->trouble);
    if (process->ending->is_whole && process->is_member) {
        end_program(ledger, process, process->ending);
        phase_stack_close(process->phases);
        g_hash_table_remove(ledger->processes, &line.pid);
    }
}

static void read_line(Slice text, void *context)
{
    Ledger *ledger = context;
    LogLine line = log_line_split(text);
    Slice detail;
    Notice notice = log_line_notice(line, &detail);
    if (line.source == LOG_CLIENT)
        read_probe_message(ledger, line);
    else if (notice != NOTICE_NONE)
        read_notice(ledger, line.pid, notice, detail);
    else
        keep_remark(ledger, line.text);
    if (line.source == LOG_MESSAGE && notice == NOTICE_NONE)
        read_summary_line(ledger, line);
}

Ledger *ledger_new(const char *folder, const Benchmark *benchmark, PhaseTracker *tracker,
                   Findings *findings)
{
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->folder = g_strdup(folder);
    ledger->findings = findings;
    ledger->tracker = tracker;
    ledger->profile = benchmark->wants_profile ? profile_new(PROFILE_LINES) : NULL;
    ledger->wants_phases = benchmark->wants_phases;
    ledger->php_calls = benchmark->php_extension ? php_calls_new() : NULL;
    ledger->lines = line_buffer_make(read_line, ledger);
    ledger->processes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, process_free);
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    if (!ledger)
        return;
    line_buffer_clear(&ledger->lines);
    g_hash_table_unref(ledger->processes);
    profile_free(ledger->profile);
    php_calls_free(ledger->php_calls);
    g_free(ledger->folder);
    g_free(ledger);
}

void ledger_feed(Ledger *ledger, Slice log)
{
    line_buffer_feed(&ledger->lines, log);
}

static gboolean is_member(void *pid G_GNUC_UNUSED, void *process, void *unused G_GNUC_UNUSED)
{
    return ((const Process *)process)->is_member;
}

static void name_php_functions(Ledger *ledger)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) tree = ledger->profile;
    ledger->profile = php_calls_finish(ledger->php_calls, tree, ledger->first_totals, &error);
    if (error)
        findings_trouble(ledger->findings, "%s", error->message);
}

void ledger_finish(Ledger *ledger, bool had_children)
{
    if (!ledger->findings->has_started)
        findings_trouble(ledger->findings, "valgrind did not start it");
    if (g_hash_table_find(ledger->processes, is_member, NULL))
        findings_trouble(ledger->findings,
                         "one of its processes left no counts, as happens after SIGKILL; end "
                         "children with SIGTERM");
    if (g_hash_table_size(ledger->processes) > 0 || (had_children && !ledger->findings->has_probe))
        findings_trouble(ledger->findings, "it forks in a way " UNSEEN_BY_PROBE);
    if (ledger->php_calls)
        name_php_functions(ledger);
}

Profile *ledger_take_profile(Ledger *ledger)
{
    return g_steal_pointer(&ledger->profile);
}
