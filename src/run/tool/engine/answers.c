#include "run/tool/engine/answers.h"

#include "base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static void answer(const EngineLog *reader, const EngineProcess *process, const char *text,
                   int64_t asked_us)
{
    g_autofree char *path =
        g_strdup_printf("%s/" ENGINE_ANSWER_FILE "%" PRId64, reader->run.scratch, process->pid);
    g_auto(Descriptor) fifo = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    descriptor_write_all(fifo, (Slice){text, strlen(text) + 1});
    reader->run.data->waited_us += g_get_monotonic_time() - asked_us;
}

void engine_answer_bytecode(EngineLog *reader, EngineProcess *process, const EngineBody *body)
{
    int64_t asked_us = g_get_monotonic_time();
    g_autofree char *path = python_compiler_answer(reader->compiler, body->rest);
    reader->run.data->had_compiled_files |= *path != '\0';
    answer(reader, process, path, asked_us);
}

static void answer_with_file(const EngineLog *reader, const EngineProcess *process, Slice content,
                             int64_t asked_us)
{
    g_autofree char *path =
        g_strdup_printf("%s/content.%" PRId64, reader->run.scratch, process->pid);
    g_autoptr(GError) error = NULL;
    /* GLib would sync a file that it replaces. */
    unlink(path);
    if (content.length > 0 &&
        !g_file_set_contents_full(path, content.start, (gssize)content.length,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
        run_data_fail(reader->run.data, "%s", error->message);
    answer(reader, process, content.length > 0 && !error ? path : "", asked_us);
}

void engine_answer_functions(EngineLog *reader, EngineProcess *process,
                             const EngineBody *body G_GNUC_UNUSED)
{
    int64_t asked_us = g_get_monotonic_time();
    const EngineProfile *recorded = reader->profile;
    Symbols *symbols = recorded && !*recorded->profile->language
                           ? code_map_symbols(recorded->code, process->mapping)
                           : NULL;
    g_autoptr(GArray) offsets =
        symbols ? symbols_list_functions(symbols, reader->run.tool->functions) : NULL;
    answer_with_file(reader, process,
                     offsets ? (Slice){offsets->data, offsets->len * sizeof(EngineFunction)}
                             : slice_of(""),
                     asked_us);
}

void engine_answer_variables(EngineLog *reader, EngineProcess *process,
                             const EngineBody *body G_GNUC_UNUSED)
{
    int64_t asked_us = g_get_monotonic_time();
    const GArray *variables =
        reader->data ? recorded_data_list_variables(reader->data, process->mapping) : NULL;
    answer_with_file(reader, process,
                     variables ? (Slice){variables->data, variables->len * sizeof(EngineVariable)}
                               : slice_of(""),
                     asked_us);
}
