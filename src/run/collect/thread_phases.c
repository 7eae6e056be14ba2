#include "run/collect/thread_phases.h"

/* Goroutines move from thread to thread, so all of them count as one thread with this id. */
#define ALL_GOROUTINES UINT64_MAX

typedef struct {
    uint64_t id;
    PhaseStack *stack;
    Counts counted;
} Thread;

typedef struct {
    char **path;
    char *fallback;
} ProvisionalPath;

struct ThreadPhases {
    RunData *data;
    Thread first;       /* that marked a phase; its id is 0 until then, and its stack has the shared
                           phases */
    GHashTable *others; /* from id to Thread, while that has a phase open */
    uint64_t goroutine; /* that made the last mark */

    /*
     * From a Tally of the first thread to what other threads did meanwhile, which is added at the
     * end. NULL once a second thread has marked a phase.
     */
    GHashTable *provisional;
    GHashTable *provisional_paths; /* likewise from a Phase to a ProvisionalPath */
};

static void thread_free(void *thread)
{
    phase_stack_free(((Thread *)thread)->stack);
    g_free(thread);
}

static void tally_free(void *tally)
{
    g_clear_pointer(&((Tally *)tally)->counters, g_tree_unref);
    g_free(tally);
}

ThreadPhases *thread_phases_new(PhaseStack *stack, RunData *data)
{
    ThreadPhases *phases = g_new(ThreadPhases, 1);
    *phases = (ThreadPhases){
        .data = data,
        .first.stack = stack,
        .others = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, thread_free),
        .provisional = g_hash_table_new_full(NULL, NULL, NULL, tally_free),
        .provisional_paths = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return phases;
}

void thread_phases_free(ThreadPhases *phases)
{
    if (!phases)
        return;
    phase_stack_free(phases->first.stack);
    g_hash_table_unref(phases->others);
    g_clear_pointer(&phases->provisional, g_hash_table_unref);
    g_hash_table_unref(phases->provisional_paths);
    g_free(phases);
}

static Thread *find_thread(ThreadPhases *phases, uint64_t id)
{
    return id == phases->first.id ? &phases->first : g_hash_table_lookup(phases->others, &id);
}

static void list_provisional(ThreadPhases *phases, Tallies *tallies)
{
    size_t start = tallies->count;
    if (phases->provisional)
        phase_stack_list(phases->first.stack, PHASES_OWN, tallies);
    for (Tally **tally = tallies->items + start; tally < tallies->items + tallies->count; tally++) {
        Tally *substitute = g_hash_table_lookup(phases->provisional, *tally);
        if (!substitute)
            g_hash_table_insert(phases->provisional, *tally, substitute = g_new0(Tally, 1));
        *tally = substitute;
    }
}

/* Leaves the list empty. */
static void add_to_all(Tallies *tallies, const Counts *work)
{
    while (tallies->count > 0)
        tally_add(tallies->items[--tallies->count], work);
}

void thread_phases_advance(ThreadPhases *phases, const ThreadReading *reading, const Counts *work)
{
    Tallies tallies;
    tallies.count = 0;
    phase_stack_list(phases->first.stack, PHASES_SHARED, &tallies);
    add_to_all(&tallies, work);

    Counts of_others = *work;
    Thread *thread = find_thread(phases, reading->id);
    if (thread) {
        Counts own = reading->so_far;
        counts_subtract(&own, &thread->counted);
        counts_subtract(&of_others, &own);
        thread->counted = reading->so_far;
        phase_stack_list(thread->stack, PHASES_OWN, &tallies);
        /* A thread's cycles are rounded apart from those of its process. */
        add_to_all(&tallies, of_others.instruction == 0 ? work : &own);
    }
    if (of_others.instruction != 0) {
        list_provisional(phases, &tallies);
        add_to_all(&tallies, &of_others);
    }
}

static gboolean fall_back(void *phase G_GNUC_UNUSED, void *value, void *unused G_GNUC_UNUSED)
{
    const ProvisionalPath *provisional = value;
    *provisional->path = provisional->fallback;
    return TRUE;
}

char *const *thread_phases_innermost(ThreadPhases *phases, uint64_t id)
{
    const PhaseStack *first = phases->first.stack;
    const Thread *thread = find_thread(phases, id);
    Phase *shared = phase_stack_innermost(first, PHASES_SHARED);
    Phase *own = thread || phases->provisional
                     ? phase_stack_innermost(thread ? thread->stack : first, PHASES_OWN)
                     : NULL;
    if (!own || thread)
        return own ? &own->path : shared ? &shared->path : NULL;
    ProvisionalPath *provisional = g_hash_table_lookup(phases->provisional_paths, own);
    if (!provisional) {
        provisional = g_new(ProvisionalPath, 1);
        *provisional =
            (ProvisionalPath){phase_stack_keep_pointer(first), shared ? shared->path : NULL};
        *provisional->path = own->path;
        g_hash_table_insert(phases->provisional_paths, own, provisional);
    }
    return provisional->path;
}

static Thread *admit_thread(ThreadPhases *phases, uint64_t id, const Counts *so_far)
{
    if (phases->first.id == 0)
        phases->first = (Thread){id, phases->first.stack, *so_far};
    Thread *thread = find_thread(phases, id);
    if (thread)
        return thread;
    g_hash_table_foreach_remove(phases->provisional_paths, fall_back, NULL);
    g_clear_pointer(&phases->provisional, g_hash_table_unref);
    thread = g_new(Thread, 1);
    *thread = (Thread){id, phase_stack_for_thread(phases->first.stack), *so_far};
    g_hash_table_insert(phases->others, &thread->id, thread);
    return thread;
}

/* In a Go program, C code runs on no goroutine, and its work cannot be told from theirs. */
static bool admit_goroutine(ThreadPhases *phases, uint64_t goroutine)
{
    bool is_mixed =
        phases->first.id != 0 && (phases->first.id == ALL_GOROUTINES) != (goroutine != 0);
    bool overlaps = goroutine != phases->goroutine && phase_stack_has_own(phases->first.stack);
    phases->goroutine = goroutine;
    if (!is_mixed && !overlaps)
        return true;
    run_data_fail(phases->data,
                  "it marks phases from %s, whose work cannot be told apart; mark them from one "
                  "goroutine, around the others' work",
                  is_mixed ? "both Go and C code" : "several goroutines at once");
    phases->data->must_stop = true;
    return false;
}

void thread_phases_mark(ThreadPhases *phases, const ThreadReading *reading, Slice mark)
{
    if (!admit_goroutine(phases, reading->goroutine))
        return;
    Thread *thread =
        admit_thread(phases, reading->goroutine ? ALL_GOROUTINES : reading->id, &reading->so_far);
    phase_stack_mark(thread->stack, mark);
    if (thread != &phases->first && !phase_stack_has_own(thread->stack))
        g_hash_table_remove(phases->others, &thread->id);
}

void thread_phases_next_stage(ThreadPhases *phases, Slice stage)
{
    phase_stack_next_stage(phases->first.stack, stage);
}

void thread_phases_end_thread(ThreadPhases *phases, uint64_t id)
{
    const Thread *thread = g_hash_table_lookup(phases->others, &id);
    if (thread)
        phase_stack_close(thread->stack, "its thread");
    g_hash_table_remove(phases->others, &id);
}

void thread_phases_count(ThreadPhases *phases, uint64_t id, Slice mark)
{
    Tallies tallies;
    tallies.count = 0;
    phase_stack_list(phases->first.stack, PHASES_SHARED, &tallies);
    const Thread *thread = find_thread(phases, id);
    if (thread)
        phase_stack_list(thread->stack, PHASES_OWN, &tallies);
    else
        list_provisional(phases, &tallies);
    phase_stack_mark_in(phases->first.stack, mark, &tallies);
}

PhaseStack *thread_phases_open_in(const ThreadPhases *phases, uint64_t id)
{
    const Thread *other = g_hash_table_lookup(phases->others, &id);
    if (other)
        return phase_stack_copy(other->stack);
    return phases->provisional || id == phases->first.id
               ? phase_stack_copy(phases->first.stack)
               : phase_stack_for_thread(phases->first.stack);
}

static void add_provisional(void *tally, void *more, void *data)
{
    const Counters *counters = ((const Tally *)more)->counters;
    tally_add(tally, &((const Tally *)more)->counts);
    for (GTreeNode *node = counters ? g_tree_node_first((GTree *)counters) : NULL; node;
         node = g_tree_node_next(node))
        if (!tally_count(tally, g_tree_node_key(node), *(const int64_t *)g_tree_node_value(node)))
            run_data_fail(data, "its counter \"%s\" overflows 64 bits",
                          (const char *)g_tree_node_key(node));
}

static void close_unless_kept(void *id, void *thread, void *kept_id)
{
    if (*(const uint64_t *)id != *(const uint64_t *)kept_id)
        phase_stack_close(((const Thread *)thread)->stack, "its thread");
}

PhaseStack *thread_phases_finish(ThreadPhases *phases, uint64_t id)
{
    PhaseStack *kept = thread_phases_open_in(phases, id);
    if (phases->provisional)
        g_hash_table_foreach(phases->provisional, add_provisional, phases->data);
    else
        close_unless_kept(&phases->first.id, &phases->first, &id);
    g_hash_table_foreach(phases->others, close_unless_kept, &id);
    return kept;
}
