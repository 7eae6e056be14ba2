#include "run/stopwatch.h"

#include "base/line_buffer.h"
#include "parse/summary.h"
#include "probe/protocol.h"

typedef struct {
    int64_t parent;
    int64_t clock_us, cpu_us;
    int64_t peak_kb, children_peak_kb;
} Reading;

typedef struct {
    int64_t pid;
    Reading last;
    bool is_between_programs; /* all since the last reading is the loading of the next one */
    PhaseStack *phases;
} Process;

struct Stopwatch {
    PhaseTracker *tracker;
    Findings *findings;
    LineBuffer lines;
    GHashTable *processes; /* from pid to Process */
    int64_t peak_kb;

    /* Only the supervisor sees the first process start and end, and it tells at the very end. */
    int64_t first_pid;
    int64_t first_clock_us;
    PhaseStack *first_phases;
};

static void process_free(void *process)
{
    phase_stack_free(((Process *)process)->phases);
    g_free(process);
}

static Reading take_reading(Slice *words)
{
    Reading reading;
    reading.parent = number_take_word(words);
    reading.clock_us = number_take_word(words);
    reading.cpu_us = number_take_word(words);
    reading.peak_kb = number_take_word(words);
    reading.children_peak_kb = number_take_word(words);
    return reading;
}

static void advance(Stopwatch *stopwatch, Process *process, Reading reading)
{
    Counts work = counts_unmeasured();
    work.wall_us = number_difference(process->last.clock_us, reading.clock_us);
    work.cpu_us = number_difference(process->last.cpu_us, reading.cpu_us);
    work.peak_rss_kb = reading.peak_kb;
    if (reading.peak_kb > 0 && reading.children_peak_kb > process->last.children_peak_kb)
        work.peak_rss_kb = MAX(reading.peak_kb, reading.children_peak_kb);
    stopwatch->peak_kb = MAX(stopwatch->peak_kb, work.peak_rss_kb);
    phase_stack_book(process->phases, &work);
    process->last = reading;
    process->is_between_programs = false;
}

/* A spawned process is first heard of once it is loaded, and has been busy since it started. */
static Process *find_process(Stopwatch *stopwatch, int64_t pid, Reading reading)
{
    Process *process = g_hash_table_lookup(stopwatch->processes, &pid);
    if (process)
        return process;
    const Process *parent = g_hash_table_lookup(stopwatch->processes, &reading.parent);
    process = g_new(Process, 1);
    *process = (Process){pid,
                         {.clock_us = number_difference(reading.cpu_us, reading.clock_us)},
                         true,
                         parent ? phase_stack_for_child(parent->phases)
                                : phase_stack_new(stopwatch->tracker)};
    g_hash_table_insert(stopwatch->processes, &process->pid, process);
    return process;
}

static void read_loaded(Stopwatch *stopwatch, Process *process, Reading reading, Slice stage)
{
    if (!process->is_between_programs)
        advance(stopwatch, process, reading);
    phase_stack_start_program(process->phases, stage);
    if (!stopwatch->findings->has_probe) {
        stopwatch->findings->has_probe = true;
        stopwatch->first_pid = process->pid;
        stopwatch->first_clock_us = process->last.clock_us;
        stopwatch->first_phases = phase_stack_copy(process->phases);
    }
    advance(stopwatch, process, reading);
}

static void read_forked(Stopwatch *stopwatch, Process *process, Slice words)
{
    int64_t parent = number_take_word(&words);
    phase_stack_free(process->phases);
    process->phases = phase_stack_inherit(stopwatch->tracker, parent, number_take_word(&words));
}

static void read_timed_message(Stopwatch *stopwatch, int64_t pid, Slice verb, Slice words)
{
    Reading reading = take_reading(&words);
    Process *process = find_process(stopwatch, pid, reading);
    if (slice_equals(verb, PROBE_LOADED)) {
        read_loaded(stopwatch, process, reading, words);
        return;
    }
    if (slice_equals(verb, PROBE_FORKED))
        read_forked(stopwatch, process, words);
    advance(stopwatch, process, reading);
    if (slice_equals(verb, PROBE_FORKING)) {
        phase_stack_bequeath(process->phases, pid, number_take_word(&words));
    } else if (slice_equals(verb, PROBE_EXEC)) {
        process->is_between_programs = true;
    } else if (slice_equals(verb, PROBE_STAGE)) {
        phase_stack_next_stage(process->phases, words);
    } else if (slice_equals(verb, PROBE_MARK)) {
        if (phase_stack_admit_thread(process->phases, number_take_word(&words)))
            phase_stack_mark(process->phases, words);
    } else if (slice_equals(verb, PROBE_EXIT) && pid != stopwatch->first_pid) {
        phase_stack_close(process->phases);
        g_hash_table_remove(stopwatch->processes, &pid);
    }
}

static void read_line(Slice text, void *context)
{
    Stopwatch *stopwatch = context;
    LogLine line = log_line_split(text);
    if (!slice_take_prefix(&line.text, PROBE_PREFIX))
        return;
    Slice verb = slice_take_until(&line.text, ' ');
    if (slice_equals(verb, PROBE_NOTE))
        phase_stack_mark(find_process(stopwatch, line.pid, (Reading){0})->phases, line.text);
    else
        read_timed_message(stopwatch, line.pid, verb, line.text);
}

Stopwatch *stopwatch_new(PhaseTracker *tracker, Findings *findings)
{
    Stopwatch *stopwatch = g_new0(Stopwatch, 1);
    stopwatch->tracker = tracker;
    stopwatch->findings = findings;
    stopwatch->lines = line_buffer_make(read_line, stopwatch);
    stopwatch->processes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, process_free);
    return stopwatch;
}

void stopwatch_free(Stopwatch *stopwatch)
{
    if (!stopwatch)
        return;
    line_buffer_clear(&stopwatch->lines);
    g_hash_table_unref(stopwatch->processes);
    phase_stack_free(stopwatch->first_phases);
    g_free(stopwatch);
}

void stopwatch_feed(Stopwatch *stopwatch, Slice log)
{
    line_buffer_feed(&stopwatch->lines, log);
}

static void finish_first_process(Stopwatch *stopwatch, const ProcessEnd *end)
{
    Process *process = g_hash_table_lookup(stopwatch->processes, &stopwatch->first_pid);
    if (!process || !stopwatch->first_phases)
        return;
    if (process->pid == end->pid) {
        Counts head = counts_unmeasured();
        head.wall_us = number_difference(end->started_us, stopwatch->first_clock_us);
        phase_stack_book(stopwatch->first_phases, &head);
        advance(stopwatch, process,
                (Reading){.clock_us = end->started_us + end->wall_us, .cpu_us = end->cpu_us});
    }
    phase_stack_close(process->phases);
}

void stopwatch_finish(Stopwatch *stopwatch, const ProcessEnd *end)
{
    Findings *findings = stopwatch->findings;
    finish_first_process(stopwatch, end);
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, stopwatch->processes);
    for (void *process; g_hash_table_iter_next(&processes, NULL, &process);) {
        const char *open = phase_stack_own_phase(((const Process *)process)->phases);
        if (open)
            findings_trouble(findings,
                             "phase \"%s\" was left open by a process whose end was not seen; end "
                             "it with a mark",
                             open);
    }
    findings->has_started = true;
    findings->processes = NO_NUMBER;
    findings->counts = counts_unmeasured();
    findings->counts.wall_us = end->wall_us;
    findings->counts.cpu_us = end->cpu_us;
    /* Each reading resets the peak that the kernel keeps. */
    findings->counts.peak_rss_kb = MAX(end->peak_rss_kb, stopwatch->peak_kb);
}
