#include "support.h"

#include "engine/protocol.h"
#include "run/tool/tool.h"

typedef struct {
    GString *log;
    RunData *data;
    PhaseTree *tree;
} Scene;

static Scene scene;

static void set_up(void)
{
    scene = (Scene){g_string_new(""), run_data_new(), phase_tree_new(false)};
}

static void tear_down(void)
{
    g_string_free(scene.log, TRUE);
    run_data_free(scene.data);
    phase_tree_free(scene.tree);
}

TestSuite(engine_log, .init = set_up, .fini = tear_down);

static void send(int pid, EngineMessage message, const void *body, size_t size, const char *text)
{
    EngineHeader header = {0, message, size + strlen(text), pid};
    g_string_append_len(scene.log, (const char *)&header, sizeof header);
    g_string_append(g_string_append_len(scene.log, body, (gssize)size), text);
}

static void start(int pid)
{
    send(pid, ENGINE_START, &(EngineStart){0}, sizeof(EngineStart), "");
}

static void send_fork(int pid, EngineMessage message)
{
    send(pid, message, &(EngineFork){.parent = 1, .fork_id = 9, .thread = 1}, sizeof(EngineFork),
         "");
}

static void send_reading(int pid, EngineMessage message, uint64_t thread, uint64_t of_process,
                         uint64_t of_thread, const char *text)
{
    EngineReading reading = {thread, 0, {{of_process}}, {{of_thread}}};
    send(pid, message, &reading, sizeof reading, text);
}

static void read_log(size_t piece_size)
{
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(scene.tree, scene.data);
    void *reader = driver_engine.reader_new(&(ToolRun){
        .tool = &(Tool){.functions = (char *[]){NULL}}, .tracker = tracker, .data = scene.data});
    for (size_t done = 0; done < scene.log->len; done += piece_size)
        driver_engine.reader_feed(
            reader, (Slice){scene.log->str + done, MIN(piece_size, scene.log->len - done)});
    driver_engine.reader_finish(reader, &(ProcessEnd){0});
    driver_engine.reader_free(reader);
}

static int64_t instructions_in(const char *path)
{
    const Phase *phase = g_hash_table_lookup(scene.tree->by_path, path);
    cr_assert_not_null(phase);
    return phase->tally.counts.instruction;
}

static void assert_fails_with(const char *cause)
{
    read_log(SIZE_MAX / 2);
    cr_assert_not_null(scene.data->error);
    cr_assert_not_null(strstr(scene.data->error, cause), "%s", scene.data->error);
}

Test(engine_log, a_tree_adds_up_however_its_log_is_cut_and_mixed_with_text)
{
    g_string_append(scene.log, "==1== Process terminating with default");
    start(1);
    g_string_append(scene.log, " action of signal 11\n");
    send_reading(1, ENGINE_PHASE_MARK, 1, 10, 10, "begin/a");
    send_fork(1, ENGINE_FORKING);
    send_reading(1, ENGINE_PHASE_MARK, 1, 30, 30, "end/a");
    send_fork(2, ENGINE_FORKED);
    send_reading(2, ENGINE_EXEC, 1, 100, 100, "");
    send(2, ENGINE_EXEC_FAILED, "", 0, "");
    send_reading(2, ENGINE_EXEC, 1, 300, 300, "");
    start(2);
    send_reading(2, ENGINE_EXIT, 2, 4000, 0, "");
    send_reading(1, ENGINE_EXIT, 2, 50, 0, "");
    read_log(1);
    cr_assert_null(scene.data->error);
    cr_assert_eq(scene.data->counts.instruction, 4350);
    cr_assert_eq(scene.data->processes, 2);
    cr_assert_eq(scene.data->crash_signal, 11);
    cr_assert_eq(instructions_in("a"), 4320);
}

Test(engine_log, a_thread_that_marks_later_takes_its_work_out_of_earlier_phases)
{
    start(1);
    send_reading(1, ENGINE_PHASE_MARK, 1, 10, 10, "begin/a");
    send_reading(1, ENGINE_PHASE_MARK, 1, 1030, 30, "end/a");
    send_reading(1, ENGINE_PHASE_MARK, 2, 1035, 1005, "begin/b");
    send_reading(1, ENGINE_THREAD_END, 2, 1342, 1012, "");
    send_reading(1, ENGINE_EXIT, 3, 2000, 0, "");
    read_log(100);
    cr_assert_null(scene.data->error);
    cr_assert_eq(instructions_in("a"), 20);
    cr_assert_eq(instructions_in("b"), 7);
    cr_assert_str_eq(scene.data->warnings->pdata[0],
                     "phase \"b\" was left open, and ends with its thread");
}

Test(engine_log, marks_from_both_go_and_c_are_refused)
{
    start(1);
    send(1, ENGINE_PHASE_MARK, &(EngineReading){1, 77}, sizeof(EngineReading), "begin/a");
    send(1, ENGINE_PHASE_MARK, &(EngineReading){1, 77}, sizeof(EngineReading), "end/a");
    send_reading(1, ENGINE_PHASE_MARK, 1, 10, 10, "begin/b");
    assert_fails_with("both Go and C");
}

Test(engine_log, a_child_that_never_reports_was_killed)
{
    start(1);
    send_fork(1, ENGINE_FORKING);
    send_reading(1, ENGINE_EXIT, 2, 50, 0, "");
    assert_fails_with("SIGKILL");
}

Test(engine_log, a_fork_that_fails_leaves_no_child_to_wait_for)
{
    start(1);
    send_fork(1, ENGINE_FORKING);
    send_fork(1, ENGINE_FORK_FAILED);
    send_reading(1, ENGINE_EXIT, 2, 50, 0, "");
    read_log(100);
    cr_assert_null(scene.data->error);
    cr_assert_eq(scene.data->processes, 1);
}

Test(engine_log, a_short_message_is_refused)
{
    start(1);
    send(1, ENGINE_EXIT, "", 0, "short");
    assert_fails_with("garbled");
}

Test(engine_log, an_engine_with_other_events_is_refused)
{
    start(1);
    send(1, ENGINE_EVENTS, "", 0, "Ir:SUM ");
    send_reading(1, ENGINE_EXIT, 1, 10, 10, "");
    assert_fails_with("another build");
}
