#include "run/tool/native/native_log.h"

#include "base/line_buffer.h"
#include "engine/protocol.h"
#include "probe/protocol.h"
#include "run/collect/request_phases.h"
#include "run/tool/native/queue_times.h"
#include "run/tool/native/sampler.h"
#include "run/tool/probe_message.h"

typedef struct {
    int64_t parent;
    ObservedTimes times; /* its `wall` is the clock */
    int64_t peak_kb, children_peak_kb;
} Reading;

typedef struct {
    int64_t pid;
    Reading last;
    bool is_between_programs; /* all since the last reading is the loading of the next one */
    PhaseStack *phases;
} Process;

typedef struct {
    const Tool *tool;
    PhaseTree *tree;
    PhaseTracker *tracker;
    RunData *data;
    LineBuffer lines;
    ProcessTable *processes; /* of Process */
    int64_t peak_kb;
    QueueTimes queue;
    int64_t request_count;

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

static Reading take_reading(const NativeLog *reader, Slice *words)
{
    Reading reading = {.parent = number_take_word(words)};
    int64_t clock_us = number_take_word(words);
    reading.times = queue_times_read(&reader->queue, clock_us, number_take_word(words));
    reading.peak_kb = number_take_word(words);
    reading.children_peak_kb = number_take_word(words);
    return reading;
}

static void advance(NativeLog *reader, Process *process, Reading reading)
{
    Counts work = counts_unmeasured();
    ObservedTimes times = observed_times_between(process->last.times, reading.times);
    work.wall_us = times.wall;
    work.cpu_us = times.cpu;
    work.time_us = unloaded_time(times);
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
    Reading start = {.times = reading.times};
    start.times.wall = number_difference(reading.times.cpu, reading.times.wall);
    start.times.cpu = 0;
    *process = (Process){pid, start, true,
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
        reader->first_clock_us = process->last.times.wall;
        reader->first_phases = phase_stack_copy(process->phases);
    }
    advance(reader, process, reading);
}

/* Each request is a stage of its own. The last ends as PHP's own shutdown begins. */
static char *name_request(NativeLog *reader, ProbeMessage message)
{
    bool is_stage = message.verb == VERB_STAGE || message.verb == VERB_LOADED;
    return is_stage && reader->tool->paired.is_on && reader->tool->requests > 0 &&
                   slice_equals(message.words, STAGE_STARTUP)
               ? g_strdup_printf(ENGINE_REQUEST_PHASE "%" G_GINT64_FORMAT, ++reader->request_count)
               : NULL;
}

static void read_thread(NativeLog *reader, ProbeMessage message)
{
    int64_t thread = queue_times_add(&reader->queue, message.words);
    if (reader->tool->paired.sampler && thread > 0)
        sampler_watch(reader->tool->paired.sampler, (pid_t)thread);
}

static void read_line(Slice text, void *context)
{
    NativeLog *reader = context;
    ProbeMessage message;
    if (!probe_message_decode(log_line_split(text), &message))
        return;
    if (message.verb == VERB_THREAD)
        read_thread(reader, message);
    if (message.verb == VERB_RUNNABLE)
        queue_times_add_sample(&reader->queue, message.words);
    if (message.verb == VERB_THREAD || message.verb == VERB_RUNNABLE)
        return;
    Reading reading =
        message.verb == VERB_NOTE ? (Reading){0} : take_reading(reader, &message.words);
    g_autofree char *request = name_request(reader, message);
    message.words = request ? slice_of(request) : message.words;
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
    reader->tool = run->tool;
    reader->tree = run->phases;
    reader->queue = queue_times_make();
    reader->tracker = run->tracker;
    reader->data = run->data;
    reader->lines = line_buffer_make(read_line, reader);
    reader->processes = process_table_new(sizeof(Process), process_free);
    return reader;
}

void native_log_free(void *context)
{
    NativeLog *reader = context;
    if (reader->tool->paired.sampler)
        sampler_stop(reader->tool->paired.sampler);
    queue_times_clear(&reader->queue);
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
        head.time_us = head.wall_us = number_difference(end->started_us, reader->first_clock_us);
        phase_stack_add(reader->first_phases, &head);
        advance(reader, process,
                (Reading){.times = queue_times_read(&reader->queue, end->started_us + end->wall_us,
                                                    end->cpu_us)});
    }
    phase_stack_close(process->phases, "its process");
}

static void finish_times(NativeLog *reader, const ProcessEnd *end)
{
    RunData *data = reader->data;
    data->times = queue_times_read(&reader->queue, end->wall_us, end->cpu_us);
    data->has_several_threads = reader->queue.thread_count > 1;
    if (queue_times_tell_waiting(&reader->queue, data->times))
        data->counts.time_us = unloaded_time(data->times);
    if (reader->tool->paired.is_on && reader->tool->requests > 0)
        request_phases_summarise(reader->tree, (size_t)reader->tool->requests, data);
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
    finish_times(reader, end);
}
