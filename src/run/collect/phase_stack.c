#include "run/collect/phase_stack.h"

#include "parse/mark.h"
#include "probe/protocol.h"

enum { MARK_LIMIT = 1000000, PHASE_LIMIT = 20000 };

struct PhaseTracker {
    PhaseTree *tree;
    RunData *data;
    GHashTable *saved_stacks; /* from fork_key to PhaseStack */
    int64_t mark_count;
    GPtrArray *pointers;
};

typedef struct {
    Phase *phase;
    PhaseCall *call; /* or NULL */
    bool is_inherited;
    bool is_stage; /* no mark ends it */
    bool is_own;   /* a mark of this program began it */
} Frame;

struct PhaseStack {
    PhaseTracker *tracker;
    GArray *frames;
    int64_t thread; /* that marks phases, or 0 */
    bool is_before_script;
    size_t cut_short; /* phases that ended with PHP's script, and whose own ends may still come */
};

static void free_stack(void *stack)
{
    phase_stack_free(stack);
}

PhaseTracker *phase_tracker_new(PhaseTree *tree, RunData *data)
{
    PhaseTracker *tracker = g_new(PhaseTracker, 1);
    *tracker = (PhaseTracker){tree, data,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_stack), 0,
                              g_ptr_array_new_with_free_func(g_free)};
    return tracker;
}

void phase_tracker_free(PhaseTracker *tracker)
{
    if (!tracker)
        return;
    g_hash_table_unref(tracker->saved_stacks);
    g_ptr_array_unref(tracker->pointers);
    g_free(tracker);
}

PhaseStack *phase_stack_new(PhaseTracker *tracker)
{
    PhaseStack *stack = g_new(PhaseStack, 1);
    *stack = (PhaseStack){.tracker = tracker, .frames = g_array_new(FALSE, FALSE, sizeof(Frame))};
    return stack;
}

PhaseStack *phase_stack_copy(const PhaseStack *stack)
{
    PhaseStack *copy = phase_stack_new(stack->tracker);
    copy->is_before_script = stack->is_before_script;
    g_array_append_vals(copy->frames, stack->frames->data, stack->frames->len);
    return copy;
}

void phase_stack_free(PhaseStack *stack)
{
    if (!stack)
        return;
    g_array_unref(stack->frames);
    g_free(stack);
}

static Frame *frame_at(const PhaseStack *stack, size_t depth)
{
    return &g_array_index(stack->frames, Frame, depth);
}

static Frame *innermost(const PhaseStack *stack)
{
    return stack->frames->len > 0 ? frame_at(stack, stack->frames->len - 1) : NULL;
}

PhaseStack *phase_stack_for_child(const PhaseStack *parent)
{
    PhaseStack *child = phase_stack_copy(parent);
    for (size_t i = 0; i < child->frames->len; i++) {
        frame_at(child, i)->is_inherited = true;
        frame_at(child, i)->is_own = false;
    }
    return child;
}

PhaseStack *phase_stack_for_thread(const PhaseStack *stack)
{
    PhaseStack *other = phase_stack_new(stack->tracker);
    for (size_t i = 0; i < stack->frames->len && !frame_at(stack, i)->is_own; i++) {
        Frame frame = *frame_at(stack, i);
        frame.is_stage = true;
        g_array_append_val(other->frames, frame);
    }
    return other;
}

void phase_stack_list(const PhaseStack *stack, PhaseKinds kinds, Tallies *tallies)
{
    for (size_t i = 0; i < stack->frames->len; i++) {
        const Frame *frame = frame_at(stack, i);
        if (!(kinds & (frame->is_own ? PHASES_OWN : PHASES_SHARED)))
            continue;
        tallies->items[tallies->count++] = &frame->phase->tally;
        if (frame->call)
            tallies->items[tallies->count++] = &frame->call->tally;
    }
}

Phase *phase_stack_innermost(const PhaseStack *stack, PhaseKinds kinds)
{
    for (size_t i = stack->frames->len; i-- > 0;)
        if (kinds & (frame_at(stack, i)->is_own ? PHASES_OWN : PHASES_SHARED))
            return frame_at(stack, i)->phase;
    return NULL;
}

char **phase_stack_keep_pointer(const PhaseStack *stack)
{
    char **pointer = g_new0(char *, 1);
    g_ptr_array_add(stack->tracker->pointers, pointer);
    return pointer;
}

bool phase_stack_has_own(const PhaseStack *stack)
{
    return innermost(stack) && innermost(stack)->is_own;
}

static char *fork_key(int64_t pid, int64_t fork_id)
{
    return g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, pid, fork_id);
}

void phase_stack_save_for_child(const PhaseStack *stack, int64_t pid, int64_t fork_id)
{
    g_hash_table_insert(stack->tracker->saved_stacks, fork_key(pid, fork_id),
                        phase_stack_for_child(stack));
}

PhaseStack *phase_stack_inherit(PhaseTracker *tracker, int64_t parent, int64_t fork_id)
{
    g_autofree char *key = fork_key(parent, fork_id);
    const PhaseStack *saved = g_hash_table_lookup(tracker->saved_stacks, key);
    PhaseStack *stack = saved ? phase_stack_copy(saved) : phase_stack_new(tracker);
    g_hash_table_remove(tracker->saved_stacks, key);
    return stack;
}

void phase_stack_add(const PhaseStack *stack, const Counts *work)
{
    /* The parent's own clock runs on while it waits, and its CPU time takes in its children's. */
    Counts untimed = *work;
    untimed.wall_us = untimed.cpu_us = untimed.time_us = NO_NUMBER;
    for (size_t i = 0; i < stack->frames->len; i++) {
        const Frame *frame = frame_at(stack, i);
        tally_add(&frame->phase->tally, frame->is_inherited ? &untimed : work);
        if (frame->call)
            tally_add(&frame->call->tally, frame->is_inherited ? &untimed : work);
    }
}

static bool stop_run(const PhaseStack *stack, const GError *cause)
{
    run_data_fail(stack->tracker->data, "%s", cause->message);
    stack->tracker->data->must_stop = true;
    return false;
}

bool phase_stack_admit_thread(PhaseStack *stack, int64_t thread)
{
    g_autoptr(GError) error = NULL;
    if (stack->thread == 0)
        stack->thread = thread;
    if (stack->thread == thread)
        return true;
    error_set(&error, "it marks phases from several threads, whose work cannot be told "
                      "apart; mark them from one thread, or use --tool=engine");
    return stop_run(stack, error);
}

static bool begin(PhaseStack *stack, const char *name, bool is_stage, GError **error)
{
    PhaseTree *tree = stack->tracker->tree;
    if (stack->frames->len == DEPTH_LIMIT)
        return error_set(error,
                         "its phase \"%s\" passed the limit of %d nested phases; is an end "
                         "missing?",
                         name, DEPTH_LIMIT);
    Frame frame = {.is_stage = is_stage, .is_own = !is_stage};
    frame.phase =
        phase_tree_call(tree, innermost(stack) ? innermost(stack)->phase : NULL, name, &frame.call);
    g_array_append_val(stack->frames, frame);
    if (g_hash_table_size(tree->by_path) > PHASE_LIMIT)
        return error_set(error, "it passed the limit of %s different phases; give them fixed names",
                         number_grouped(PHASE_LIMIT).text);
    return true;
}

static bool end(PhaseStack *stack, const char *name, GError **error)
{
    const Frame *frame = innermost(stack);
    if (frame && !frame->is_stage && strcmp(frame->phase->name, name) == 0)
        g_array_set_size(stack->frames, stack->frames->len - 1);
    else if (frame && !frame->is_stage)
        return error_set(error,
                         "it ends phase \"%s\" while \"%s\" is the innermost open one; give "
                         "each begin its end, in reverse order",
                         name, frame->phase->path);
    else if (stack->cut_short > 0)
        stack->cut_short--;
    else
        return error_set(error,
                         "it ends phase \"%s\" with no begin; both marks must come from one "
                         "process, or the end from its child",
                         name);
    return true;
}

static bool count(RunData *data, const Tallies *tallies, const Mark *mark, GError **error)
{
    if (!run_data_count(data, mark->name, mark->amount))
        return true;
    for (size_t i = 0; i < tallies->count; i++)
        if (!tally_count(tallies->items[i], mark->name, mark->amount))
            return error_set(error, "its counter \"%s\" overflows 64 bits", mark->name);
    return true;
}

static bool apply(PhaseStack *stack, const Tallies *tallies, const Mark *mark, GError **error)
{
    if (mark->kind == MARK_COUNT)
        return count(stack->tracker->data, tallies, mark, error);
    if (++stack->tracker->mark_count > MARK_LIMIT)
        return error_set(error, "it passed the limit of %s marks of phases; mark larger pieces",
                         number_grouped(MARK_LIMIT).text);
    return mark->kind == MARK_BEGIN ? begin(stack, mark->name, false, error)
                                    : end(stack, mark->name, error);
}

void phase_stack_mark_in(PhaseStack *stack, Slice text, const Tallies *tallies)
{
    g_autoptr(GError) error = NULL;
    Mark mark;
    if (stack->tracker->data->must_stop)
        return;
    if (!mark_parse(text, &mark, &error) || !apply(stack, tallies, &mark, &error))
        stop_run(stack, error);
}

void phase_stack_mark(PhaseStack *stack, Slice text)
{
    Tallies tallies;
    tallies.count = 0;
    phase_stack_list(stack, PHASES_SHARED | PHASES_OWN, &tallies);
    phase_stack_mark_in(stack, text, &tallies);
}

static void begin_stage(PhaseStack *stack, Slice stage)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = slice_copy(stage);
    if (!begin(stack, name, true, &error))
        stop_run(stack, error);
}

void phase_stack_start_program(PhaseStack *stack, Slice stage)
{
    stack->thread = 0;
    stack->is_before_script = stage.length > 0;
    for (size_t i = 0; i < stack->frames->len; i++)
        frame_at(stack, i)->is_own = false;
    if (stage.length > 0)
        begin_stage(stack, stage);
}

static void leave(PhaseStack *stack, const char *ending)
{
    const Frame *frame = innermost(stack);
    if (!frame->is_inherited && !frame->is_stage)
        run_data_warn(stack->tracker->data, "phase \"%s\" was left open, and ends with %s",
                      frame->phase->path, ending);
    g_array_set_size(stack->frames, stack->frames->len - 1);
}

void phase_stack_next_stage(PhaseStack *stack, Slice stage)
{
    for (; innermost(stack) && !innermost(stack)->is_stage; stack->cut_short++)
        leave(stack, "the script");
    if (!innermost(stack))
        return;
    stack->is_before_script = false;
    leave(stack, "");
    begin_stage(stack, stage);
}

void phase_stack_close(PhaseStack *stack, const char *owner)
{
    const Frame *last = innermost(stack);
    if (last && last->is_stage && !last->is_inherited && stack->is_before_script)
        run_data_warn(stack->tracker->data,
                      "PHP was not seen to start a script, so \"startup\" holds all that it did");
    while (innermost(stack))
        leave(stack, owner);
}

const char *phase_stack_own_phase(const PhaseStack *stack)
{
    const Frame *frame = innermost(stack);
    return frame && !frame->is_inherited ? frame->phase->path : NULL;
}
