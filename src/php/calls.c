#include "php/calls.h"

#include "php/functions.h"
#include "php/hook_overhead.h"
#include "php/map.h"
#include "php/protocol.h"

enum { DONE, NEEDS_PREPARATION };

/* Frame 0 is the root's, and also ends each list. */
enum { ROOT_FRAME };

/* The key is the caller's node, the callee's, and the line. */
typedef struct {
    Key key;
    uint64_t count;
    Cost cost; /* each begin subtracts the net counts, and each end adds them */
} Site;

typedef struct {
    const void *token;
    uint32_t node, line, site;
    uint32_t next; /* the caller; or the next in the list of spare or parked frames */
} Frame;

/* A suspended fiber's frames are parked, so that they get no cost until it goes on. */
typedef struct {
    Key key;
    const void *resumer; /* NULL while it is suspended */
    uint32_t parked;
} Fiber;

static Map sites = {.row_size = sizeof(Site)};
static Map fibers = {.row_size = sizeof(Fiber)};
static Frame *frames;
static uint32_t frame_count = ROOT_FRAME + 1, frame_capacity, top, spare;
static uint32_t stage = PHP_STARTUP; /* which gets the cost while no script runs */

static NATIVE bool has_room(void)
{
    return (spare || frame_count < frame_capacity) && map_has_room(&sites);
}

void calls_make_room(void)
{
    map_make_room(&sites);
    map_make_room(&fibers);
    if (frame_count >= frame_capacity)
        frames = array_grow(frames, &frame_capacity, sizeof *frames);
}

static NATIVE Site *open_frame(uint32_t number)
{
    Frame *frame = &frames[number];
    frame->node = frame->node / 2 * 2 + (functions_get(frame->node / 2)->open_calls++ > 0);
    frame->site = map_add(&sites, (Key){frames[top].node, frame->node, frame->line});
    frame->next = top;
    top = number;
    Site *site = map_row(&sites, frame->site);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        site->cost.slots[i] -= net_counts()->slots[i];
    return site;
}

static NATIVE void close_frame(uint32_t *list)
{
    uint32_t number = top;
    Frame *frame = &frames[number];
    Site *site = map_row(&sites, frame->site);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        site->cost.slots[i] += net_counts()->slots[i];
    functions_get(frame->node / 2)->open_calls--;
    top = frame->next;
    frame->next = *list;
    *list = number;
}

static NATIVE Site *push(const void *token, uint32_t function, uint32_t line)
{
    uint32_t number = spare ? spare : frame_count++;
    spare = spare ? frames[spare].next : spare;
    frames[number] = (Frame){.token = token, .node = 2 * function, .line = line};
    return open_frame(number);
}

/* The net counts are still 0, so start-up counts from the start of the process. */
void calls_init(void)
{
    calls_make_room();
    push(&stage, stage, 0)->count = 1;
}

/* The line that the innermost frame is at, or 0. */
static NATIVE uint32_t line_of(const zend_execute_data *caller)
{
    if (!caller || caller != frames[top].token || !ZEND_USER_CODE(caller->func->type))
        return 0;
    const zend_op_array *code = &caller->func->op_array;
    bool is_within = caller->opline >= code->opcodes && caller->opline < code->opcodes + code->last;
    return is_within ? caller->opline->lineno : 0;
}

/* A script and its compilation stand beside the stages. A shutdown function stands below one. */
static NATIVE void leave_stage(void)
{
    if (frames[top].token == &stage)
        close_frame(&spare);
}

NATIVE_ENTRY(calls_begin, const zend_execute_data *call, const void *unused __attribute__((unused)))
{
    uint32_t function = 0;
    if (!has_room() || !functions_find(call->func, &function))
        return NEEDS_PREPARATION;
    net_counts_advance(OVERHEAD_CALLER);
    if (hook_overhead_is_calibrating())
        return DONE;
    if (!call->func->common.function_name) {
        leave_stage();
        stage = PHP_SHUTDOWN;
    }
    push(call, function, line_of(call->prev_execute_data))->count++;
    return DONE;
}

NATIVE_ENTRY(calls_begin_compiling, const void *token, const zend_execute_data *caller)
{
    if (!has_room())
        return NEEDS_PREPARATION;
    net_counts_advance(OVERHEAD_NONE);
    leave_stage();
    push(token, PHP_COMPILE, line_of(caller))->count++;
    return DONE;
}

NATIVE_ENTRY(calls_end, const void *token, const void *unused __attribute__((unused)))
{
    if (!has_room())
        return NEEDS_PREPARATION;
    net_counts_advance(frames[top].node / 2 == PHP_COMPILE ? OVERHEAD_NONE : OVERHEAD_CALLEE);
    uint32_t ending = top;
    while (ending != ROOT_FRAME && frames[ending].token != token)
        ending = frames[ending].next;
    /* A fatal error jumps past the ends of inner calls. */
    for (uint32_t caller = frames[ending].next; ending != ROOT_FRAME && top != caller;)
        close_frame(&spare);
    if (top == ROOT_FRAME)
        push(&stage, stage, 0)->count = 1;
    return DONE;
}

/* Each start or resume is a call of {fiber}, under which the fiber's own calls go on. */
NATIVE_ENTRY(calls_switch_fiber, const void *from, const void *to)
{
    if (!has_room() || !map_has_room(&fibers))
        return NEEDS_PREPARATION;
    net_counts_advance(OVERHEAD_NONE);
    Fiber *fiber = map_find(&fibers, (Key){(uintptr_t)from, 0, 0});
    if (fiber && fiber->resumer == to) {
        while (top != ROOT_FRAME && frames[top].token != from)
            close_frame(&fiber->parked);
        if (top != ROOT_FRAME)
            close_frame(&spare);
        fiber->resumer = NULL;
        return DONE;
    }
    fiber = map_row(&fibers, map_add(&fibers, (Key){(uintptr_t)to, 0, 0}));
    if (!fiber->resumer)
        push(to, PHP_FIBER, 0)->count++;
    fiber->resumer = from;
    while (fiber->parked && map_has_room(&sites)) {
        uint32_t number = fiber->parked;
        fiber->parked = frames[number].next;
        /* To a profile's readers, a call site with no calls is something else. */
        Site *site = open_frame(number);
        site->count += site->count == 0;
    }
    return fiber->parked ? NEEDS_PREPARATION : DONE;
}

void calls_send(void)
{
    net_counts_advance(OVERHEAD_NONE);
    while (top != ROOT_FRAME)
        close_frame(&spare);
    for (uint32_t i = 0; i < sites.count; i++) {
        const Site *site = map_row(&sites, i);
        VALGRIND_PRINTF(EXTENSION_PREFIX PHP_MESSAGE_CALL " %" PRIuPTR " %" PRIuPTR " %" PRIuPTR
                                                          " %" PRIu64,
                        site->key.first, site->key.second, site->key.third, site->count);
        cost_send(&site->cost);
    }
    hook_overhead_send();
    VALGRIND_PRINTF(EXTENSION_PREFIX PHP_MESSAGE_END " %u\n", sites.count);
}
