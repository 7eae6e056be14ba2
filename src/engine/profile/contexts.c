#include "engine/profile/contexts.h"

#include "engine/core/channel.h"
#include "engine/core/options.h"
#include "engine/core/thread_numbers.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"
#include "engine/profile/script_functions.h"

/* In functions. docs/profiles.md gives these limits. */
enum { DEPTH_LIMIT = 1000, SHALLOW = 8 };

Table contexts;
uint32_t definitions_epoch = 1;

static uint32_t find_patterns(ContextKind kind, uint64_t value)
{
    return kind == CONTEXT_FUNCTION          ? mappings_find_function(value).patterns
           : kind == CONTEXT_SCRIPT_FUNCTION ? script_functions_patterns((uint32_t)value)
                                             : 0;
}

static uint32_t add(uint32_t parent, ContextKind kind, uint64_t value)
{
    uint32_t number = table_find(&contexts, (Key){value, parent, kind});
    if (number != 0 || table_is_full(&contexts))
        return number != 0 ? number : parent;
    number = table_add(&contexts, (Key){value, parent, kind});
    Context *context = context_at(number);
    const Context *above = context_at(parent);
    context->stands_for = number;
    context->folded = kind == CONTEXT_FOLDED ? number : above->folded;
    context->depth = above->depth;
    if (kind == CONTEXT_CALL || kind == CONTEXT_JUMP || kind == CONTEXT_SCRIPT_FUNCTION)
        context->depth++;
    if (kind == CONTEXT_FUNCTION)
        context->size_without_lines = mappings_find_function(value).size_without_lines;
    context->patterns = above->patterns | find_patterns(kind, value);
    context->thread = kind == CONTEXT_ROOT ? (uint16_t)value : above->thread;
    return number;
}

void contexts_init(void)
{
    table_init(&contexts, sizeof(Context), CONTEXT_LIMIT);
    current_tag = context_tag(add(0, CONTEXT_ROOT, 0));
}

uint32_t contexts_root(ThreadId thread)
{
    return MAX(add(0, CONTEXT_ROOT, options.wants_phases ? thread : 0), 1);
}

/* The deepest stop growing first, so that a program's later work still gets its outer frames. */
static bool has_room_under(const Context *parent)
{
    uint32_t sixteenths = parent->depth < SHALLOW       ? 4
                          : parent->depth < 2 * SHALLOW ? 3
                          : parent->depth < 4 * SHALLOW ? 2
                                                        : 1;
    /* A script's lines are contexts too, and it has no stretches that take memory. */
    sixteenths += profile_kind == PROFILE_OF_SCRIPT ? 8 : 0;
    return !parent->folded && parent->depth < DEPTH_LIMIT &&
           contexts.count < contexts.limit / 16 * sixteenths;
}

static bool is_twice_in(uint32_t number, Key function)
{
    size_t count = 0;
    for (const Context *context = context_at(number); context->key.owner != 0 && count < 2;
         context = context_at(context->key.owner))
        count += context->key.value == function.value && context->key.kind == function.kind;
    return count == 2;
}

/* A function that calls itself from two lines would otherwise double its contexts at each level. */
static uint32_t add_function(uint32_t parent, ContextKind kind, uint64_t value)
{
    Key site = context_at(parent)->key;
    uint32_t number = add(parent, kind, value);
    bool is_call = site.kind == CONTEXT_CALL || site.kind == CONTEXT_SCRIPT_LINE;
    if (is_call && site.value != 0 && number != parent &&
        is_twice_in(parent, context_at(number)->key))
        context_at(number)->stands_for = add(add(site.owner, site.kind, 0), kind, value);
    return context_at(number)->stands_for;
}

uint32_t contexts_add(uint32_t parent, ContextKind kind, uint64_t value)
{
    const Context *above = context_at(parent);
    bool is_function = kind == CONTEXT_FUNCTION || kind == CONTEXT_SCRIPT_FUNCTION;
    if (kind == CONTEXT_SCRIPT_LINE)
        return add(parent, kind, value);
    if (has_room_under(above))
        return is_function ? add_function(parent, kind, value) : add(parent, kind, value);
    uint32_t folded = above->folded ? above->folded : add(parent, CONTEXT_FOLDED, 0);
    /* A function that is a phase keeps what it calls under it. */
    if (find_patterns(kind, value) & ~context_at(folded)->patterns) {
        uint32_t function = add(folded, kind, value);
        if (function != folded)
            context_at(function)->folded = add(function, CONTEXT_FOLDED, 0);
        return function;
    }
    return kind == CONTEXT_SCRIPT_FUNCTION ? add(folded, kind, value) : folded;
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
