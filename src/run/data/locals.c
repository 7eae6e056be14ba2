#include "run/data/locals.h"

#include <dwarf.h>

/* DWARF's numbers. A frame pointer lies below the return address and its own former value. */
#ifdef __aarch64__
enum { STACK_POINTER = 31, FRAME_POINTER = 29 };
#else
enum { STACK_POINTER = 7, FRAME_POINTER = 6 };
#endif
enum { FRAME_POINTER_OFFSET = -16, DEEPEST = 32 };

typedef enum { NOWHERE, IN_REGISTER, FROM_STACK_POINTER, FROM_FRAME, DECLARED_HERE } Base;

typedef struct {
    Base base;
    int64_t place; /* a register, or an offset */
    int64_t added; /* to the register's value */
} Location;

/* Some or all of a variable's bytes. */
typedef struct {
    Location location;
    const Type *type;
    uint64_t offset, size;
} Piece;

struct Locals {
    Types *types;
    DebugInfo *info;
    uint64_t address;
    uint32_t line; /* of the scope that is being listed */
    Location frame_base;
    GArray *pieces;
};

static Location read_location(const Locals *locals, const Dwarf_Op *steps, size_t count)
{
    if (count == 0)
        return (Location){NOWHERE, 0, 0};
    int64_t number = (int64_t)steps->number;
    bool is_relative = steps->atom >= DW_OP_breg0 && steps->atom <= DW_OP_breg31;
    if (count == 2 && is_relative && steps[1].atom == DW_OP_stack_value)
        return (Location){IN_REGISTER, steps->atom - DW_OP_breg0, number};
    if (count == 1 && steps->atom >= DW_OP_reg0 && steps->atom <= DW_OP_reg31)
        return (Location){IN_REGISTER, steps->atom - DW_OP_reg0, 0};
    if (count == 1 && steps->atom == DW_OP_fbreg)
        return (Location){locals->frame_base.base, locals->frame_base.place + number, 0};
    if (count == 1 && steps->atom == DW_OP_breg0 + STACK_POINTER)
        return (Location){FROM_STACK_POINTER, number, 0};
    return (Location){count == 1 && steps->atom == DW_OP_call_frame_cfa ? FROM_FRAME : NOWHERE, 0,
                      0};
}

static size_t find_steps(const Locals *locals, Dwarf_Die *die, unsigned name, Dwarf_Op **steps)
{
    Dwarf_Attribute attribute;
    size_t count = 0;
    return dwarf_getlocation_addr(dwarf_attr(die, name, &attribute), locals->address, steps, &count,
                                  1) == 1
               ? count
               : 0;
}

static Location find_frame_base(const Locals *locals, Dwarf_Die *function)
{
    Dwarf_Op *steps = NULL;
    size_t count = find_steps(locals, function, DW_AT_frame_base, &steps);
    Location base = read_location(locals, steps, count);
    if (base.base != IN_REGISTER)
        return base;
    return base.place == FRAME_POINTER
               ? (Location){FROM_FRAME, FRAME_POINTER_OFFSET, 0}
               : (Location){base.place == STACK_POINTER ? FROM_STACK_POINTER : NOWHERE, 0, 0};
}

/* Without optimisation, a variable has its place before it has a value. */
static void add_variable(Locals *locals, Dwarf_Die *variable)
{
    int line = 0;
    dwarf_decl_line(variable, &line);
    Dwarf_Op *steps = NULL;
    size_t count = find_steps(locals, variable, DW_AT_location, &steps);
    bool is_local = dwarf_tag(variable) == DW_TAG_variable;
    bool is_new = is_local && (uint32_t)line == locals->line;
    if (is_local && (uint32_t)line >= locals->line && count == 1 && steps->atom == DW_OP_fbreg)
        count = 0;
    Piece piece = {
        {DECLARED_HERE, 0, 0},
        .type = count > 0 || is_new ? types_find_of(locals->types, locals->info, variable) : NULL};
    if (!piece.type)
        return;
    if (is_new && !piece.type->is_struct)
        g_array_append_val(locals->pieces, piece);
    for (size_t first = 0, end = 0; first < count; first = ++end, piece.offset += piece.size) {
        while (end < count && steps[end].atom != DW_OP_piece)
            end++;
        piece.location = read_location(locals, steps + first, end - first);
        piece.size = end < count ? steps[end].number : piece.type->size;
        if (piece.location.base != NOWHERE)
            g_array_append_val(locals->pieces, piece);
    }
}

static void add_scope(Locals *locals, Dwarf_Die *scope, int depth)
{
    Dwarf_Die die;
    for (int result = dwarf_child(scope, &die); result == 0 && depth < DEEPEST;
         result = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_variable(locals, &die);
        else if (tag == DW_TAG_lexical_block && dwarf_haspc(&die, locals->address) == 1)
            add_scope(locals, &die, depth + 1);
    }
}

/* The allocator of a C++ container returns a pointer to its elements. */
static void add_result(Locals *locals, Dwarf_Die *function)
{
    Piece piece = {{DECLARED_HERE, 0, 0},
                   .type = g_strcmp0(dwarf_diename(function), "allocate") == 0
                               ? types_find_of(locals->types, locals->info, function)
                               : NULL};
    if (piece.type && !piece.type->is_struct)
        g_array_append_val(locals->pieces, piece);
}

Locals *locals_new(Types *types, DebugInfo *info, uint64_t address)
{
    Locals *locals = g_new(Locals, 1);
    *locals = (Locals){types, info, address, .pieces = g_array_new(FALSE, FALSE, sizeof(Piece))};
    Dwarf_Die scopes[SOURCE_PLACE_LIMIT];
    SourcePlace places[SOURCE_PLACE_LIMIT];
    size_t count = debug_info_find_scopes(info, &locals->address, scopes);
    if (count == 0 || debug_info_find(info, address, places) != count)
        return locals;
    locals->frame_base = find_frame_base(locals, &scopes[count - 1]);
    add_result(locals, &scopes[0]);
    for (size_t i = 0; i < count; i++) {
        locals->line = places[count - 1 - i].line;
        add_scope(locals, &scopes[i], 0);
    }
    return locals;
}

void locals_free(Locals *locals)
{
    g_array_unref(locals->pieces);
    g_free(locals);
}

/* The pointer's offset in the piece, or more than its size. */
static uint64_t find_offset(Location location, const EnginePointer *pointer)
{
    switch (pointer->kind) {
    case POINTER_IN_REGISTER:
        return location.base == IN_REGISTER && location.place == pointer->place ? 0 : UINT64_MAX;
    case POINTER_IN_FRAME:
        if (location.base != FROM_FRAME && location.base != FROM_STACK_POINTER)
            return UINT64_MAX;
        return (uint64_t)pointer->place - (uint64_t)location.place -
               (location.base == FROM_FRAME ? pointer->frame_size : 0);
    default:
        return location.base == DECLARED_HERE ? 0 : UINT64_MAX;
    }
}

void locals_find(const Locals *locals, const EnginePointer *pointer, uint64_t size_step,
                 GArray *sightings)
{
    for (size_t i = 0; i < locals->pieces->len; i++) {
        const Piece *piece = &g_array_index(locals->pieces, Piece, i);
        uint64_t offset = find_offset(piece->location, pointer);
        Sighting sighting = {
            offset < MAX(piece->size, 1)
                ? types_find_target(locals->types, piece->type, piece->offset + offset)
                : NULL,
            pointer->target_offset + (uint64_t)piece->location.added};
        if (!sighting.type ||
            (pointer->kind == POINTER_RETURNED && size_step % sighting.type->size != 0))
            continue;
        g_array_append_val(sightings, sighting);
        /* An outer variable on its line only gets what was made from the block. */
        if (pointer->kind == POINTER_RETURNED)
            return;
    }
}
