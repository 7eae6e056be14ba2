#include "engine/profile/contexts.h"

#include "engine/core/channel.h"
#include "engine/core/options.h"
#include "engine/core/pages.h"
#include "engine/core/thread_numbers.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"
#include "engine/profile/script_functions.h"

/* docs/profiles.md gives these limits. Depths are in functions. */
enum { REPEAT_DEPTH = 1000, DEPTH_LIMIT = 4000, REPEAT_SHARE = 8, WEIGHT_OF_LINES = 4 };

Contexts contexts;
Context *contexts_last_found;
uint32_t definitions_epoch = 1;

/* A function of machine code that has lines takes the room of several contexts, for its costs. */
static size_t room, used_room;

static CodeFunction describe(ContextKind kind, uint64_t value)
{
    if (kind == CONTEXT_SCRIPT_FUNCTION)
        return (CodeFunction){.patterns = script_functions_patterns((uint32_t)value)};
    return kind == CONTEXT_FUNCTION ? mappings_find_function(value) : (CodeFunction){0};
}

static bool is_function(ContextKind kind)
{
    return kind == CONTEXT_FUNCTION || kind == CONTEXT_SCRIPT_FUNCTION;
}

static uint64_t bit_of(uint64_t function)
{
    return UINT64_C(1) << hash_mix(function, 0) % 64;
}

/* Where the context's number is, or would be. Siblings ran together, and so are mostly cached. */
INLINE uint32_t *find_link(Key key)
{
    uint32_t *link = &context_at(key.owner)->first_child;
    for (uint64_t turns = key_hash(key); *link != 0 && !keys_are_equal(context_at(*link)->key, key);
         turns /= 2)
        link = &context_at(*link)->siblings[turns % 2];
    return link;
}

static uint32_t add(uint32_t parent, ContextKind kind, uint64_t value)
{
    uint32_t *link = find_link((Key){value, parent, kind});
    if (*link != 0 || contexts.count + 1 == contexts.limit)
        return *link != 0 ? *link : parent;
    uint32_t number = *link = ++contexts.count;
    Context *context = context_at(number);
    context->key = (Key){value, parent, kind};
    const Context *above = context_at(parent);
    context->stands_for = number;
    context->folded = kind == CONTEXT_FOLDED ? number : above->folded;
    context->depth = above->depth;
    if (kind == CONTEXT_CALL || kind == CONTEXT_JUMP || kind == CONTEXT_SCRIPT_FUNCTION)
        context->depth++;
    CodeFunction function = describe(kind, value);
    context->size_without_lines = function.size_without_lines;
    used_room += kind == CONTEXT_FUNCTION && context->size_without_lines == 0 ? WEIGHT_OF_LINES : 1;
    context->patterns = above->patterns | function.patterns;
    context->functions_above = above->functions_above | (is_function(kind) ? bit_of(value) : 0);
    context->thread = kind == CONTEXT_ROOT ? (uint16_t)value : above->thread;
    return number;
}

void contexts_init(void)
{
    contexts.limit = (uint32_t)pages_scale_limit(CONTEXT_LIMIT);
    contexts.rows = pages_allocate_growing(contexts.limit * sizeof(Context));
    contexts_last_found = context_at(0);
    current_tag = context_tag(add(0, CONTEXT_ROOT, 0));
    contexts_use_all_room();
    if (options.splits_requests || options.timer == TIMER_STOPPED)
        room /= 2;
}

/* The rest is for what is under a CONTEXT_FOLDED. */
void contexts_use_all_room(void)
{
    room = contexts.limit / 8 * 7;
}

uint32_t contexts_root(ThreadId thread)
{
    return MAX(add(0, CONTEXT_ROOT, options.wants_phases ? thread : 0), 1);
}

static bool has_room_under(const Context *parent)
{
    return !parent->folded && parent->depth < DEPTH_LIMIT && used_room < room;
}

/* The number of the nearest function at or above this context, or 0. */
static uint32_t find_function(uint32_t number)
{
    while (number != 0 && !is_function(context_at(number)->key.kind))
        number = context_at(number)->key.owner;
    return number;
}

/* What the stack of a call already has. */
typedef struct {
    size_t callee_count;
    bool has_call;  /* from the same function to the same function */
    uint32_t cycle; /* the frame of that call, if all calls since then are repeats; or 0 */
} Repeats;

static Repeats find_repeats(uint32_t parent, uint64_t callee)
{
    Repeats repeats = {0};
    if (!(context_at(parent)->functions_above & bit_of(callee)))
        return repeats;
    uint32_t frame = find_function(parent);
    uint64_t caller = context_at(frame)->key.value;
    for (bool all_repeat = true; frame != 0 && (repeats.callee_count < 2 || !repeats.has_call);) {
        const Context *context = context_at(frame);
        uint32_t above = find_function(context->key.owner);
        repeats.callee_count += context->key.value == callee;
        if (!repeats.has_call && context->key.value == callee &&
            context_at(above)->key.value == caller)
            repeats = (Repeats){repeats.callee_count, true, all_repeat ? frame : 0};
        all_repeat &= context->is_repeat;
        frame = above;
    }
    return repeats;
}

/*
 * A function that calls itself from two lines would double its contexts at each level, and so its
 * third call has no line. Leaving out a cycle of repeats takes no function or call off the stack.
 */
static uint32_t add_function(uint32_t parent, ContextKind kind, uint64_t value)
{
    Key site = context_at(parent)->key;
    uint32_t number = add(parent, kind, value);
    if (number == parent)
        return number;
    Context *context = context_at(number);
    Repeats repeats = find_repeats(parent, value);
    context->is_repeat = repeats.has_call;
    bool has_line =
        (site.kind == CONTEXT_CALL || site.kind == CONTEXT_SCRIPT_LINE) && site.value != 0;
    if (repeats.cycle != 0 && repeats.callee_count >= 2 &&
        (context->depth > REPEAT_DEPTH || used_room > contexts.limit / REPEAT_SHARE))
        context->stands_for = repeats.cycle;
    else if (has_line && repeats.callee_count >= 2)
        context->stands_for = contexts_child(add(site.owner, site.kind, 0), kind, value);
    return context->stands_for;
}

static uint32_t add_child(uint32_t parent, ContextKind kind, uint64_t value)
{
    const Context *above = context_at(parent);
    if (kind == CONTEXT_SCRIPT_LINE)
        return add(parent, kind, value);
    if (has_room_under(above))
        return is_function(kind) ? add_function(parent, kind, value) : add(parent, kind, value);
    uint32_t folded = above->folded ? above->folded : add(parent, CONTEXT_FOLDED, 0);
    /* A function that is a phase keeps what it calls under it. */
    if (describe(kind, value).patterns & ~context_at(folded)->patterns) {
        uint32_t function = add(folded, kind, value);
        if (function != folded)
            context_at(function)->folded = add(function, CONTEXT_FOLDED, 0);
        return function;
    }
    return kind == CONTEXT_SCRIPT_FUNCTION ? add(folded, kind, value) : folded;
}

uint32_t contexts_search(uint32_t parent, ContextKind kind, uint64_t value)
{
    Context *former = contexts_last_found;
    uint32_t known = *find_link((Key){value, parent, kind});
    uint32_t number = known ? context_at(known)->stands_for : add_child(parent, kind, value);
    contexts_last_found = context_at(former->next_found = known ? known : number);
    return number;
}

static void define(uint32_t number)
{
    Context *context = context_at(number);
    Key key = context->key;
    if (key.kind == CONTEXT_SCRIPT_FUNCTION)
        script_functions_send((uint32_t)key.value);
    else if (key.value != 0 && key.kind != CONTEXT_ROOT && key.kind != CONTEXT_SCRIPT_LINE)
        mappings_announce(key.value);
    EngineContext message = {key.value, number, key.owner, key.kind};
    channel_append(ENGINE_CONTEXTS, &message, sizeof message);
    context->sent_epoch = definitions_epoch;
}

EngineOrigin contexts_send(uint32_t number)
{
    static uint32_t path[4 * DEPTH_LIMIT];
    size_t count = 0;
    for (uint32_t next = number; next != 0 && context_at(next)->sent_epoch != definitions_epoch;
         next = context_at(next)->key.owner) {
        tl_assert(count < COUNT_OF(path));
        path[count++] = next;
    }
    while (count > 0)
        define(path[--count]);
    ThreadId thread = context_at(number)->thread;
    return (EngineOrigin){number, thread != 0 ? (uint32_t)thread_numbers_find(thread) : 0};
}
