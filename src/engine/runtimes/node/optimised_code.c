#include "engine/runtimes/node/optimised_code.h"

#include "engine/core/pages.h"
#include "engine/core/readable_pages.h"
#include "engine/profile/contexts.h"
#include "engine/runtimes/node/functions.h"
#include "engine/runtimes/node/objects.h"
#include "engine/runtimes/node/position_table.h"

enum { SITE_LIMIT = 1 << 20, RECENT_COUNT = 1 << 15, INLINING_LIMIT = 64 };

/* The lines of one instruction follow each other in the table, the outermost first. */
typedef struct {
    Key key; /* the address, and the depth of inlining */
    NodeLine line;
    uint64_t count;
} Site;

typedef struct {
    Addr address;
    uint32_t frame_context, context;
} Recent;

static Table sites;
static Recent *recent;

void optimised_code_init(void)
{
    table_init(&sites, sizeof(Site), SITE_LIMIT);
    recent = pages_allocate_dense(RECENT_COUNT * sizeof *recent);
}

void optimised_code_forget(void)
{
    table_clear(&sites);
    zero_bytes(recent, RECENT_COUNT * sizeof *recent);
}

/* The Code whose header is the nearest before the address, if it is optimised; or 0. */
static Addr find_code(Addr address, Addr *start)
{
    enum { ALIGNMENT = 16, LARGEST_CODE = 1 << 19, HEADER_CODE = 8, CODE_START = 40 };
    Addr header = address & -(Addr)ALIGNMENT;
    for (;; header -= ALIGNMENT) {
        if (address - header > LARGEST_CODE || !readable_pages_hold(header, sizeof(Addr)))
            return 0;
        Addr map = *(const Addr *)header;
        if (map % sizeof(Addr) == 1 && map >> 48 == 0 &&
            v8_type(header + 1) == v8_layout.instructions_type)
            break;
    }
    Addr code = v8_layout.header_size ? header + 1 : v8_field(header + 1, HEADER_CODE);
    *start = v8_layout.header_size ? header + v8_layout.header_size : v8_field(code, CODE_START);
    Addr data = v8_field(code, v8_layout.deoptimisation);
    return v8_type(data) == v8_layout.deoptimisation_type &&
                   v8_element(data, v8_layout.function_index) != 0
               ? code
               : 0;
}

bool optimised_code_holds(Addr address)
{
    Addr start = 0;
    return VG_(am_find_nsegment)(address)->kind == SkAnonC && find_code(address, &start) != 0;
}

/* Newer versions keep it in a wrapper. */
static Addr find_outermost(Addr data)
{
    enum { WRAPPED = 8 };
    Addr shared = v8_element(data, v8_layout.function_index);
    return v8_type(shared) == v8_layout.shared_type ? shared : v8_field(shared, WRAPPED);
}

/* The innermost comes first. Returns their number, which is 0 if V8 gives no position. */
static size_t read_lines(Addr address, NodeLine lines[INLINING_LIMIT])
{
    typedef struct {
        LooseWord call;
        int32_t literal; /* -1 for the outermost function */
        int32_t padding;
    } Inlining;
    Addr start = 0;
    Addr code = find_code(address, &start);
    Addr data = v8_field(code, v8_layout.deoptimisation);
    size_t size = 0;
    const uint8_t *table = v8_bytes(v8_field(code, v8_layout.positions), &size);
    SourcePosition position =
        position_table_find(table, size, v8_layout.positions_have_flags, address - start);
    const Inlining *inlinings =
        (const void *)v8_bytes(v8_element(data, v8_layout.function_index + 1U), &size);
    for (size_t count = 0; position.offset >= 0 && count < INLINING_LIMIT;) {
        if (position.inlining < 0) {
            lines[count] = node_functions_find_at(find_outermost(data), (uint32_t)position.offset);
            return count + 1;
        }
        if ((size_t)position.inlining >= size / sizeof *inlinings)
            break;
        Inlining inlining = inlinings[position.inlining];
        Addr shared = inlining.literal < 0 ? find_outermost(data)
                                           : v8_element(v8_element(data, v8_layout.literals_index),
                                                        (size_t)inlining.literal);
        lines[count] = node_functions_find_at(shared, (uint32_t)position.offset);
        count += lines[count].function != 0;
        position = source_position_unpack(inlining.call);
    }
    return 0;
}

static const Site *find_site(Addr address)
{
    uint32_t first = table_find(&sites, (Key){address, 0, 0});
    if (first != 0)
        return table_row(&sites, first);
    NodeLine lines[INLINING_LIMIT];
    size_t count = read_lines(address, lines);
    if (sites.count + INLINING_LIMIT + 1 >= sites.limit)
        table_clear(&sites);
    Site *site = table_row(&sites, table_add(&sites, (Key){address, 0, 0}));
    site->count = count;
    for (uint32_t depth = 0; depth < count; depth++) {
        if (depth > 0)
            table_add(&sites, (Key){address, depth, 0});
        site[depth].line = lines[count - 1 - depth];
    }
    return site;
}

static __attribute__((noinline)) uint32_t find_context(Addr address, uint32_t function,
                                                       uint32_t context)
{
    const Site *site = find_site(address);
    if (site->count == 0 || site->line.function != function)
        return 0;
    for (size_t depth = 0; depth < site->count; depth++) {
        if (depth > 0)
            context = contexts_child(context, CONTEXT_SCRIPT_FUNCTION, site[depth].line.function);
        context = contexts_child(context, CONTEXT_SCRIPT_LINE, site[depth].line.line);
    }
    return context;
}

uint32_t optimised_code_find_context(Addr address, uint32_t function, uint32_t frame_context)
{
    Recent *known = &recent[hash_mix(address, frame_context) % RECENT_COUNT];
    if (known->address != address || known->frame_context != frame_context)
        *known = (Recent){address, frame_context, find_context(address, function, frame_context)};
    return known->context;
}
