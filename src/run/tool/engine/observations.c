#include "run/tool/engine/observations.h"

#include "base/text.h"

void engine_note_calibrates(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                            const EngineBody *body G_GNUC_UNUSED)
{
    run_data_fail(
        reader->run.data,
        "it runs a benchmark framework that repeats its work until some time has passed, so "
        "its counts say nothing of that work; name the framework's own executable as the "
        "target, as from go test -c or cargo bench --no-run, and build it before benchcli starts");
    reader->run.data->must_stop = true;
}

void engine_note_threads(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                         const EngineBody *body)
{
    reader->run.data->threads += (uint32_t)body->threads.started;
    reader->run.data->thread_sleeps += (uint32_t)body->threads.sleeps;
}

void engine_note_clock_use(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                           const EngineBody *body)
{
    RunData *data = reader->run.data;
    data->clock_readings += (uint32_t)body->clock_use.readings;
    data->works_between_readings |= body->clock_use.works_between_readings != 0;
    data->has_effects |= body->clock_use.has_effects != 0;
}

/* A program that starts PHP may have given it other options or variables than the benchmark's. */
void engine_note_php_start_files(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                                 const EngineBody *body)
{
    if (reader->program_count == 1)
        reader->run.data->php_start_files = body->key;
}

void engine_note_took_random(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                             const EngineBody *body G_GNUC_UNUSED)
{
    reader->run.data->took_random_bytes = true;
}

void engine_note_connected(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                           const EngineBody *body G_GNUC_UNUSED)
{
    reader->run.data->has_connected = true;
}

void engine_note_used_path(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                           const EngineBody *body)
{
    g_hash_table_add(reader->run.data->used_paths, slice_copy(body->rest));
}

void engine_note_redirected(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                            const EngineBody *body G_GNUC_UNUSED)
{
    reader->run.data->reaches_work_tree = true;
}

void engine_note_long_double(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                             const EngineBody *body G_GNUC_UNUSED)
{
    run_data_warn(reader->run.data,
                  "it computes in long double, which valgrind shortens to double, so its results "
                  "and its work may differ from a native run's; --tool=native does not");
}

void engine_note_python_compiles(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                                 const EngineBody *body)
{
    if (!reader->run.data->compiled_module)
        reader->run.data->compiled_module = slice_copy(body->rest);
}

/* The first program decides what the profile is of. */
void engine_note_follows(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                         const EngineBody *body)
{
    if (reader->profile && reader->program_count == 1)
        text_replace(&reader->profile->profile->language, text_printable(body->rest));
}

void engine_note_cannot_follow(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                               const EngineBody *body)
{
    Slice rest = body->rest;
    g_autofree char *language = slice_copy(slice_take_until(&rest, '\0'));
    g_autofree char *reason = slice_copy(rest);
    run_data_warn(reader->run.data,
                  "its profile has %s's C functions, and not the script's, as this %s cannot be "
                  "followed: %s",
                  language, language, reason);
}

void engine_note_stack_is_lost(EngineLog *reader, EngineProcess *process G_GNUC_UNUSED,
                               const EngineBody *body)
{
    text_replace(&reader->lost_language, slice_copy(body->rest));
}
