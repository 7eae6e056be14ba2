#include "run/tool/native/native_log.h"

#include "base/line_buffer.h"
#include "run/tool/probe_message.h"
#include "run/tool/process_table.h"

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

typedef struct {
    PhaseTracker *tracker;
    RunData *data;
    LineBuffer lines;
    ProcessTable *processes; /* of Process */
    int64_t peak_kb;

    /* Only the supervisor sees the first process start and end, and it reports that last. */
    int64_t first_pid;
    int64_t first_clock_us;
    PhaseStack *first_phases;
} NativeLog;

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

static void advance(NativeLog *reader, Process *process, Reading reading)
{
    Counts work = counts_unmeasured();
    work.wall_us = number_difference(process->last.clock_us, reading.clock_us);
    work.cpu_us = number_difference(process->last.cpu_us, reading.cpu_us);
    work.peak_rss_kb = reading.peak_kb;
    if (reading.peak_kb > 0 && reading.children_peak_kb > process->last.children_peak_kb)
        work.peak_rss_kb = MAX(reading.peak_kb, reading.children_peak_kb);
    reader->peak_kb = MAX(reader->peak_kb, work.peak_rss_kb);
    phase_stack_add(process->phases, &work);
    process->last = reading;
    process->is_between_programs = false;
}

/* A spawned process first reports once it is loaded, and has been busy since it started. */
static Process *find_process(NativeLog *reader, int64_t pid, Reading reading)
{
    Process *process = process_table_find(reader->processes, pid);
    if (process)
        return process;
    const Process *parent = process_table_find(reader->processes, reading.parent);
    process = process_table_add(reader->processes, pid);
    *process = (Process){pid,
                         {.clock_us = number_difference(reading.cpu_us, reading.clock_us)},
                         true,
                         parent ? phase_stack_for_child(parent->phases)
                                : phase_stack_new(reader->tracker)};
    return process;
}

static void read_loaded(NativeLog *reader, Process *process, Reading reading, ProbeMessage message)
{
    if (!process->is_between_programs)
        advance(reader, process, reading);
    probe_message_apply(message, reader->tracker, &process->phases);
    if (!reader->data->sees_marks) {
        reader->data->sees_marks = true;
        reader->first_pid = process->pid;
        reader->first_clock_us = process->last.clock_us;
        reader->first_phases = phase_stack_copy(process->phases);
    }
    advance(reader, process, reading);
}

static void read_line(Slice text, void *context)
{
    NativeLog *reader = context;
    ProbeMessage message;
    if (!probe_message_decode(log_line_split(text), &message))
        return;
    Reading reading = message.verb == VERB_NOTE ? (Reading){0} : take_reading(&message.words);
    Process *process = find_process(reader, message.pid, reading);
    if (message.verb == VERB_LOADED) {
        read_loaded(reader, process, reading, message);
        return;
    }
    /* The time up to a message belongs to the phases before it. A new child has none before. */
    if (message.verb != VERB_NOTE && message.verb != VERB_FORKED)
        advance(reader, process, reading);
    probe_message_apply(message, reader->tracker, &process->phases);
    if (message.verb == VERB_FORKED) {
        advance(reader, process, reading);
    } else if (message.verb == VERB_EXEC) {
        process->is_between_programs = true;
    } else if (message.verb == VERB_EXIT && message.pid != reader->first_pid) {
        phase_stack_close(process->phases, "its process");
        process_table_remove(reader->processes, message.pid);
    }
}

void *native_log_new(const ToolRun *run)
{
    NativeLog *reader = g_new0(NativeLog, 1);
    reader->tracker = run->tracker;
    reader->data = run->data;
    reader->lines = line_buffer_make(read_line, reader);
    reader->processes = process_table_new(sizeof(Process), process_free);
    return reader;
}

void native_log_free(void *context)
{
    NativeLog *reader = context;
    line_buffer_clear(&reader->lines);
    process_table_free(reader->processes);
    phase_stack_free(reader->first_phases);
    g_free(reader);
}

void native_log_feed(void *context, Slice log)
{
    NativeLog *reader = context;
    line_buffer_feed(&reader->lines, log);
}

static void finish_first_process(NativeLog *reader, const ProcessEnd *end)
{
    Process *process = process_table_find(reader->processes, reader->first_pid);
    if (!process || !reader->first_phases)
        return;
    if (process->pid == end->pid) {
        Counts head = counts_unmeasured();
        head.wall_us = number_difference(end->started_us, reader->first_clock_us);
        phase_stack_add(reader->first_phases, &head);
        advance(reader, process,
                (Reading){.clock_us = end->started_us + end->wall_us, .cpu_us = end->cpu_us});
    }
    phase_stack_close(process->phases, "its process");
}

void native_log_finish(void *context, const ProcessEnd *end)
{
    NativeLog *reader = context;
    RunData *data = reader->data;
    finish_first_process(reader, end);
    g_autoptr(GPtrArray) unended = process_table_list(reader->processes);
    for (size_t i = 0; i < unended->len; i++) {
        const char *open = phase_stack_own_phase(((const Process *)unended->pdata[i])->phases);
        if (open)
            run_data_fail(data,
                          "phase \"%s\" was left open by a process whose end was not seen; end "
                          "it with a mark",
                          open);
    }
    data->has_started = true;
    data->processes = NO_NUMBER;
    data->counts = counts_unmeasured();
    data->counts.wall_us = end->wall_us;
    data->counts.cpu_us = end->cpu_us;
    /* Each reading resets the peak that the kernel keeps. */
    data->counts.peak_rss_kb = MAX(end->peak_rss_kb, reader->peak_kb);
}
