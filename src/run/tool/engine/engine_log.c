#include "run/tool/engine/engine_log.h"

#include "run/collect/function_phases.h"
#include "run/collect/request_phases.h"
#include "run/data/finish_data.h"
#include "run/tool/engine/answers.h"
#include "run/tool/engine/observations.h"
#include "run/tool/valgrind_notice.h"

#include <errno.h>

#define GARBLED_ERROR                                                                              \
    "the engine's messages are garbled; does the benchmark write to valgrind's log?"

static void process_free(void *data)
{
    EngineProcess *process = data;
    process_data_free(process->data);
    process_profile_free(process->profile);
    thread_phases_free(process->phases);
    g_byte_array_unref(process->translations);
    g_free(process);
}

static EngineProcess *add_process(EngineLog *reader, int64_t pid, PhaseStack *stack)
{
    EngineProcess *process = process_table_add(reader->processes, pid);
    *process = (EngineProcess){.pid = pid,
                               .phases = thread_phases_new(stack, reader->run.data),
                               .translations = g_byte_array_new()};
    if (reader->profile)
        process->profile = process_profile_new(reader->profile, process->phases);
    if (reader->data)
        process->data = process_data_new(reader->data, reader->own_sites, process->profile);
    return process;
}

/*
 * Saves the translations now, so that later programs of the run can use them. Those of forked
 * children are saved at the end, as there may be many.
 */
static PhaseStack *end_program(EngineLog *reader, EngineProcess *process)
{
    if (reader->translations && !process->is_forked)
        new_translations_save(reader->translations);
    return thread_phases_finish(process->phases, process->exec_thread);
}

static void read_start(EngineLog *reader, int64_t pid, const EngineStart *start, Slice stage)
{
    RunData *data = reader->run.data;
    EngineProcess *process = process_table_find(reader->processes, pid);
    if (data->has_started && !(process && process->exec_thread))
        run_data_fail(data, GARBLED_ERROR);
    reader->may_miss_marks |= start->has_no_symbols && reader->run.tool->wants_phases;
    data->processes += !process;
    data->has_started = data->sees_marks = true;
    PhaseStack *stack =
        process ? end_program(reader, process) : phase_stack_new(reader->run.tracker);
    phase_stack_start_program(stack, stage);
    add_process(reader, pid, stack);
    reader->program_count++;
}

static void read_translations_key(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    process->translations_key = body->key;
    if (reader->translations)
        translations_note_use(reader->run.tool->translations, body->key);
}

static void read_forked(EngineLog *reader, int64_t pid, const EngineFork *fork)
{
    if (process_table_find(reader->processes, pid))
        run_data_fail(reader->run.data, KILLED_PROCESS_ERROR);
    reader->unseen_children--;
    reader->run.data->processes++;
    EngineProcess *process = add_process(
        reader, pid, phase_stack_inherit(reader->run.tracker, fork->parent, fork->fork_id));
    process->is_forked = true;
    process->translations_key = fork->translations_key;
}

static void read_forking(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    PhaseStack *open = thread_phases_open_in(process->phases, body->fork.thread);
    phase_stack_save_for_child(open, body->fork.parent, body->fork.fork_id);
    phase_stack_free(open);
    reader->unseen_children++;
}

static void read_fork_failed(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                             const EngineBody *body)
{
    phase_stack_free(
        phase_stack_inherit(reader->run.tracker, body->fork.parent, body->fork.fork_id));
    reader->unseen_children--;
}

static Counts to_counts(const EngineLog *reader, const EngineCosts *costs)
{
    EngineCosts in_cycles = *costs;
    in_cycles.events[EVENT_TICKS] /= TICKS_PER_CYCLE;
    return metric_formulas_apply(&reader->formulas, (const int64_t *)in_cycles.events);
}

/* Adds what the process has done since its last reading. */
static ThreadReading advance(EngineLog *reader, EngineProcess *process,
                             const EngineReading *reading)
{
    Counts so_far = to_counts(reader, &reading->of_process);
    Counts work = so_far;
    counts_subtract(&work, &process->counted);
    process->counted = so_far;
    counts_add(&reader->run.data->counts, &work);
    ThreadReading thread = {reading->thread, reading->goroutine,
                            to_counts(reader, &reading->of_thread)};
    thread_phases_advance(process->phases, &thread, &work);
    return thread;
}

static void read_exec(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    process->exec_thread = advance(reader, process, &body->reading).id;
    if (process->profile)
        process_profile_end_program(process->profile);
}

static void read_exec_failed(EngineLog *reader G_GNUC_UNUSED, EngineProcess *process,
                             const EngineBody *body G_GNUC_UNUSED)
{
    process->exec_thread = 0;
}

static void read_exit(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    advance(reader, process, &body->reading);
    if (process->profile)
        process_profile_end_program(process->profile);
    PhaseStack *open = end_program(reader, process);
    phase_stack_close(open, "its process");
    phase_stack_free(open);
    process_table_remove(reader->processes, process->pid);
}

static void read_thread_reading(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    advance(reader, process, &body->reading);
}

static void read_thread_end(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    thread_phases_end_thread(process->phases, advance(reader, process, &body->reading).id);
}

static void read_stage(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    advance(reader, process, &body->reading);
    thread_phases_next_stage(process->phases, body->rest);
    if (reader->profile && reader->run.tool->requests > 0 &&
        !engine_profile_set_aside(reader->profile, reader->run.scratch))
        run_data_fail(reader->run.data,
                      "cannot write its profile in %s: %s; free some room, or set TMPDIR",
                      reader->run.scratch, g_strerror(errno));
}

static void read_phase_mark(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    ThreadReading thread = advance(reader, process, &body->reading);
    reader->has_phase_marks = true;
    thread_phases_mark(process->phases, &thread, body->rest);
}

static void read_other_mark(EngineLog *reader G_GNUC_UNUSED, EngineProcess *process,
                            const EngineBody *body)
{
    thread_phases_count(process->phases, body->thread, body->rest);
}

static void read_timer_reset(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    RunData *data = reader->run.data;
    advance(reader, process, &body->reading);
    Counts untimed = data->counts;
    counts_subtract(&data->counts, &untimed);
    data->counts.peak_memory = 0;
    g_tree_remove_all(data->counters);
    phase_tree_reset(reader->run.phases);
    if (reader->profile)
        engine_profile_reset(reader->profile);
    if (reader->data)
        recorded_data_reset(reader->data);
}

static void read_mapping(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    if (reader->profile)
        process->mapping = code_map_open(reader->profile->code, &body->mapping, body->rest);
}

static void read_costs(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    if (process->profile &&
        !process_profile_read(process->profile, body->message, process->mapping, body->rest))
        run_data_fail(reader->run.data, GARBLED_ERROR);
}

static void read_data(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    if (process->data &&
        !process_data_read(process->data, body->message, process->mapping, body->rest))
        run_data_fail(reader->run.data, GARBLED_ERROR);
}

static void read_translations(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    if (!reader->translations)
        return;
    GByteArray *stream = process->translations;
    g_byte_array_append(stream, (const guint8 *)body->rest.start, (guint)body->rest.length);
    size_t taken = new_translations_add(reader->translations, process->translations_key,
                                        (Slice){(const char *)stream->data, stream->len});
    g_byte_array_remove_range(stream, 0, (guint)taken);
}

static void read_overhead(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                          const EngineBody *body)
{
    Counts overhead = to_counts(reader, &body->costs);
    counts_add(&reader->run.data->overhead, &overhead);
}

static void read_events(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                        const EngineBody *body)
{
    if (!slice_equals(body->rest, event_descriptions))
        run_data_fail(reader->run.data,
                      "the engine is from another build of benchcli; run make install again");
}

static const struct {
    size_t size; /* of the struct that starts its body */
    EngineMessageReader *read;
} messages[ENGINE_MESSAGE_COUNT] = {
    [ENGINE_START] = {sizeof(EngineStart), NULL},
    [ENGINE_FORKING] = {sizeof(EngineFork), read_forking},
    [ENGINE_FORK_FAILED] = {sizeof(EngineFork), read_fork_failed},
    [ENGINE_FORKED] = {sizeof(EngineFork), NULL},
    [ENGINE_EXEC] = {sizeof(EngineReading), read_exec},
    [ENGINE_EXEC_FAILED] = {0, read_exec_failed},
    [ENGINE_EXIT] = {sizeof(EngineReading), read_exit},
    [ENGINE_THREAD_READING] = {sizeof(EngineReading), read_thread_reading},
    [ENGINE_THREAD_END] = {sizeof(EngineReading), read_thread_end},
    [ENGINE_STAGE] = {sizeof(EngineReading), read_stage},
    [ENGINE_PHASE_MARK] = {sizeof(EngineReading), read_phase_mark},
    [ENGINE_OTHER_MARK] = {sizeof(uint64_t), read_other_mark},
    [ENGINE_MAPPING] = {sizeof(EngineMapping), read_mapping},
    [ENGINE_CONTEXTS] = {0, read_costs},
    [ENGINE_STRETCHES] = {0, read_costs},
    [ENGINE_RUNS] = {0, read_costs},
    [ENGINE_MISSES] = {0, read_costs},
    [ENGINE_CONTEXT_COSTS] = {0, read_costs},
    [ENGINE_CHARGES] = {0, read_costs},
    [ENGINE_SCRIPT_FUNCTION] = {0, read_costs},
    [ENGINE_STACK_IS_LOST] = {0, engine_note_stack_is_lost},
    [ENGINE_FUNCTIONS] = {0, engine_answer_functions},
    [ENGINE_FOLLOWS] = {0, engine_note_follows},
    [ENGINE_CANNOT_FOLLOW] = {0, engine_note_cannot_follow},
    [ENGINE_EVENTS] = {0, read_events},
    [ENGINE_TRANSLATIONS_KEY] = {sizeof(uint64_t), read_translations_key},
    [ENGINE_TRANSLATIONS] = {0, read_translations},
    [ENGINE_OVERHEAD] = {sizeof(EngineCosts), read_overhead},
    [ENGINE_THREADS] = {sizeof(EngineThreads), engine_note_threads},
    [ENGINE_CLOCK_USE] = {sizeof(EngineClockUse), engine_note_clock_use},
    [ENGINE_TOOK_RANDOM] = {0, engine_note_took_random},
    [ENGINE_CONNECTED] = {0, engine_note_connected},
    [ENGINE_USED_PATH] = {0, engine_note_used_path},
    [ENGINE_REDIRECTED] = {0, engine_note_redirected},
    [ENGINE_LONG_DOUBLE] = {0, engine_note_long_double},
    [ENGINE_PYTHON_COMPILES] = {0, engine_note_python_compiles},
    [ENGINE_TIMER_RESET] = {sizeof(EngineReading), read_timer_reset},
    [ENGINE_CALIBRATES] = {0, engine_note_calibrates},
    [ENGINE_OWNERS] = {0, read_data},
    [ENGINE_OWNER_COSTS] = {0, read_data},
    [ENGINE_DATA_USES] = {0, read_data},
    [ENGINE_POINTERS] = {0, read_data},
    [ENGINE_VARIABLES] = {0, engine_answer_variables},
    [ENGINE_PHP_START_FILES] = {sizeof(uint64_t), engine_note_php_start_files},
    [ENGINE_BYTECODE] = {0, engine_answer_bytecode},
};

static bool read_message(EngineLog *reader, EngineHeader header, Slice bytes)
{
    if (header.message >= ENGINE_MESSAGE_COUNT || bytes.length < messages[header.message].size)
        return false;
    EngineBody body = {.rest = slice_skip(bytes, messages[header.message].size),
                       .message = header.message};
    memcpy(&body, bytes.start, messages[header.message].size);
    int64_t pid = header.pid;
    EngineProcess *process = process_table_find(reader->processes, pid);
    if (header.message == ENGINE_START)
        read_start(reader, pid, &body.start, body.rest);
    else if (header.message == ENGINE_FORKED)
        read_forked(reader, pid, &body.fork);
    else if (process)
        messages[header.message].read(reader, process, &body);
    else
        return false;
    return true;
}

/* Returns the start of a message that is not yet whole. */
static Slice read_text_and_messages(EngineLog *reader, Slice log)
{
    for (EngineHeader header;; log = slice_skip(log, sizeof header + header.size)) {
        size_t text_length = strnlen(log.start, log.length);
        line_buffer_feed(&reader->lines, (Slice){log.start, text_length});
        log = slice_skip(log, text_length);
        if (log.length < sizeof header)
            return log;
        memcpy(&header, log.start, sizeof header);
        if (log.length < sizeof header + header.size)
            return log;
        if (!read_message(reader, header, (Slice){log.start + sizeof header, header.size}))
            run_data_fail(reader->run.data, GARBLED_ERROR);
    }
}

void engine_log_feed(void *context, Slice log)
{
    EngineLog *reader = context;
    GByteArray *partial = reader->partial;
    if (log.length == 0)
        return;
    g_byte_array_append(partial, (const guint8 *)log.start, (guint)log.length);
    Slice rest = read_text_and_messages(reader, (Slice){(const char *)partial->data, partial->len});
    g_byte_array_remove_range(partial, 0, partial->len - (guint)rest.length);
}

static void read_line(Slice text, void *data)
{
    LogLine line = log_line_split(text);
    if (line.source != LOG_CLIENT)
        valgrind_notice_read(line, data);
}

void *engine_log_new(const ToolRun *run)
{
    EngineLog *reader = g_new0(EngineLog, 1);
    reader->run = *run;
    run->data->threads = 1;
    run->data->thread_sleeps = 0;
    reader->compiler = python_compiler_new(run->scratch, run->environment);
    reader->lines = line_buffer_make(read_line, run->data);
    reader->partial = g_byte_array_new();
    metric_formulas_init(&reader->formulas, &engine_events);
    reader->processes = process_table_new(sizeof(EngineProcess), process_free);
    reader->profile =
        run->tool->wants_profile || *run->tool->functions ? engine_profile_new() : NULL;
    if (reader->profile && run->tool->wants_data) {
        reader->data = recorded_data_new(reader->profile->profile, reader->profile->code);
        reader->own_sites = own_sites_new(reader->profile->profile);
    }
    reader->translations =
        run->tool->translations ? new_translations_new(run->tool->translations) : NULL;
    return reader;
}

void engine_log_free(void *context)
{
    EngineLog *reader = context;
    line_buffer_clear(&reader->lines);
    g_byte_array_unref(reader->partial);
    process_table_free(reader->processes);
    recorded_data_free(reader->data);
    g_clear_pointer(&reader->own_sites, own_sites_free);
    engine_profile_free(reader->profile);
    new_translations_free(reader->translations);
    python_compiler_free(reader->compiler);
    g_free(reader->lost_language);
    g_free(reader);
}

static void finish_profile(EngineLog *reader)
{
    RunData *data = reader->run.data;
    if (reader->lost_language) {
        run_data_warn(data,
                      "it has no profile, as this %s's memory is not as expected; "
                      "--c-functions gives a plain one",
                      reader->lost_language);
        return;
    }
    if (reader->data) {
        g_autofree StringId *phases = engine_profile_name_phases(reader->profile);
        finish_data(reader->data, phases);
    }
    data->profile = engine_profile_finish(reader->profile);
    Counts totals = data->profile ? profile_counts(data->profile) : counts_unmeasured();
    if (data->profile)
        memcpy(data->profile->caches, reader->run.tool->valgrind->caches,
               sizeof data->profile->caches);
    /* A process that outlasts the reset of a timer may have had its peak before that. */
    totals.peak_memory = data->counts.peak_memory;
    if (memcmp(&totals, &data->counts, sizeof totals) != 0 ||
        (reader->data && !profile_has_whole_data(data->profile)))
        run_data_fail(data, "the engine's profile does not add up to its counts");
}

void engine_log_finish(void *context, const ProcessEnd *end G_GNUC_UNUSED)
{
    EngineLog *reader = context;
    RunData *data = reader->run.data;
    if (!data->has_started)
        run_data_fail(data, "valgrind did not start it");
    g_autoptr(GPtrArray) unended = process_table_list(reader->processes);
    for (size_t i = 0; i < unended->len; i++)
        if (((const EngineProcess *)unended->pdata[i])->exec_thread != 0)
            run_data_fail(data, "a program that it started left no counts; it got SIGKILL, or is a "
                                "32-bit program, which needs --tool=cachegrind");
    if (unended->len > 0 || reader->unseen_children != 0)
        run_data_fail(data, KILLED_PROCESS_ERROR);
    if (reader->may_miss_marks && !reader->has_phase_marks)
        run_data_warn(data, "it marked no phase that could be seen; a static program that marks "
                            "them with getenv, as PHP does, must not be stripped");
    if (reader->partial->len > 0)
        run_data_fail(data, GARBLED_ERROR);
    if (reader->translations)
        new_translations_save(reader->translations);
    const Tool *tool = reader->run.tool;
    if (tool->requests > 0)
        request_phases_summarise(reader->run.phases, (size_t)tool->requests, data);
    if (reader->profile && !data->error)
        finish_profile(reader);
    function_phases_add(reader->run.phases, tool->functions, data);
    if (!tool->wants_profile)
        g_clear_pointer(&data->profile, profile_free);
}
