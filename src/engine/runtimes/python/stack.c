#include "engine/runtimes/python/stack.h"

#include "engine/core/pages.h"
#include "engine/profile/tallies.h"

enum { FRAME_SIZE = 100, FIRST_ROOM = 64, MOST_NEW_FRAMES = 1 << 20, HINT_COUNT = 1 << 12 };
enum { OWNED_BY_GENERATOR = 1, OWNED_BY_INTERPRETER = 3 };

static const PythonOffsets *const offsets = &python_layout.offsets;

/* By a hash of a frame's address: the level that it had last. */
static uint32_t hints[HINT_COUNT];

static uint32_t *hint_of(Addr frame)
{
    return &hints[frame / 64 % HINT_COUNT];
}

static void make_room(PythonStack *stack, size_t room)
{
    size_t top = (size_t)(stack->top - stack->levels);
    stack->levels = VG_(realloc)("python", stack->levels, room * sizeof *stack->levels);
    stack->top = stack->levels + top;
    stack->end = stack->levels + room;
}

void python_stack_reset(PythonStack *stack, uint32_t context, uint32_t running)
{
    if (!stack->levels)
        make_room(stack, FIRST_ROOM);
    *(stack->top = stack->levels) = (PythonLevel){
        .stack_pointer = UINT64_MAX, .context = context, .running = running, .is_stage = true};
}

/* Since 3.14 the lowest bits are tags. */
static Addr object_of(Addr frame)
{
    return PYTHON_FIELD(Addr, frame, offsets->code) & ~(Addr)3;
}

static Addr previous_of(Addr frame)
{
    return PYTHON_FIELD(Addr, frame, offsets->previous);
}

static int owner_of(Addr frame)
{
    return offsets->owner ? PYTHON_FIELD(int8_t, frame, offsets->owner) : OWNED_BY_GENERATOR;
}

static void find_line(PythonLevel *level)
{
    const PythonCode *code = level->code;
    if (level->kind != LEVEL_OF_FRAME || !code)
        return;
    Addr index = offsets->bytecode ? (PYTHON_FIELD(Addr, level->frame, offsets->instruction) -
                                      level->object - offsets->bytecode) /
                                         2
                                   : PYTHON_FIELD(uint32_t, level->frame, offsets->instruction);
    const PythonSpan *span =
        index < code->instruction_count ? &code->spans[code->span_of[index]] : NULL;
    if (span != level->span)
        level->running = span && span->line != 0
                             ? contexts_child(level->context, CONTEXT_SCRIPT_LINE, span->line)
                             : level->context;
    level->span = span;
}

static PythonLevel *push(PythonStack *stack, PythonLevelKind kind, uint32_t function, bool is_call)
{
    if (stack->top + 1 == stack->end)
        make_room(stack, 2 * (size_t)(stack->end - stack->levels));
    const PythonLevel *below = stack->top++;
    PythonLevel *level = stack->top;
    *level = *below;
    level->kind = kind;
    if (function == 0)
        return level;
    uint32_t caller = below->is_stage ? below->context : below->running;
    level->is_stage = false;
    level->context = level->running = contexts_child(caller, CONTEXT_SCRIPT_FUNCTION, function);
    if (is_call)
        tallies_count_call(level->context);
    return level;
}

/* Only the innermost of several frames is called. The others come back with a greenlet. */
static void push_frame(PythonStack *stack, Addr frame, bool is_innermost)
{
    int owner = owner_of(frame);
    const PythonCode *code =
        owner < OWNED_BY_INTERPRETER ? python_code_find(object_of(frame)) : NULL;
    uint32_t function = code ? code->function : 0;
    bool only_makes_generator = code && code->makes_generator && owner != OWNED_BY_GENERATOR;
    PythonLevel *level =
        push(stack, LEVEL_OF_FRAME, function, is_innermost && !only_makes_generator);
    level->frame = frame;
    level->object = object_of(frame);
    level->code = function != 0 ? code : NULL;
    level->span = NULL;
    find_line(level);
    *hint_of(frame) = (uint32_t)(level - stack->levels);
}

static bool is_at(const PythonLevel *level, Addr frame)
{
    return level->frame == frame && (!frame || level->object == object_of(frame));
}

static PythonLevel *find_highest(const PythonStack *stack, PythonLevel *level)
{
    while (level < stack->top && level[1].kind != LEVEL_OF_FRAME)
        level++;
    return level;
}

/* The highest level of this frame, or NULL. */
static PythonLevel *find_level(const PythonStack *stack, Addr frame)
{
    if (is_at(stack->top, frame))
        return stack->top;
    PythonLevel *level = stack->levels + (frame ? *hint_of(frame) : 0);
    return level <= stack->top && is_at(level, frame) ? find_highest(stack, level) : NULL;
}

static bool is_frame(Addr frame)
{
    return readable_pages_hold(frame, FRAME_SIZE) &&
           (owner_of(frame) >= OWNED_BY_INTERPRETER ||
            python_has_type(object_of(frame), python_layout.code_type, PYTHON_SIZE));
}

void python_stack_update(PythonStack *stack, Addr frame)
{
    static Addr *new_frames; /* the innermost first */
    size_t count = 0;
    PythonLevel *known = NULL;
    if (!new_frames)
        new_frames = pages_allocate(MOST_NEW_FRAMES * sizeof *new_frames);
    for (;; frame = previous_of(frame)) {
        if (frame && !readable_pages_hold(frame, FRAME_SIZE))
            return;
        if ((known = find_level(stack, frame)))
            break;
        if (count == MOST_NEW_FRAMES || !is_frame(frame))
            return;
        new_frames[count++] = frame;
    }
    /* The hint of a deep frame may have been taken over. */
    for (; count > 0 && known < stack->top && is_at(known + 1, new_frames[count - 1]); count--)
        known = find_highest(stack, known + 1);
    find_line(stack->top = known);
    while (count-- > 0)
        push_frame(stack, new_frames[count], count == 0);
}

void python_stack_start_call(PythonStack *stack, uint32_t function, Addr stack_pointer)
{
    push(stack, LEVEL_OF_CALL, function, true)->stack_pointer = stack_pointer;
}

void python_stack_end_calls(PythonStack *stack, Addr stack_pointer)
{
    while (stack_pointer > stack->top->stack_pointer)
        stack->top--;
}

void python_stack_start_collection(PythonStack *stack)
{
    push(stack, LEVEL_OF_COLLECTION, PYTHON_COLLECT, true);
}

void python_stack_end_collection(PythonStack *stack)
{
    stack->top -= stack->top->kind == LEVEL_OF_COLLECTION;
}
