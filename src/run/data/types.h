/* The layouts of a program's types, from its DWARF. */
#pragma once

#include "run/profile/debug_info.h"

#include <glib.h>
#include <stdbool.h>

/* A member, or a member's member. */
typedef struct {
    const char *name;      /* as in "position.x" */
    uint64_t offset, size; /* the size of an array with no end is 0 */
    bool has_any_parts;    /* it is an array, a union, or a struct of a library */
    bool has_only_numbers; /* of more than a byte each */
} Field;

typedef struct {
    const char *name;
    uint64_t size;
    bool is_struct;
    GArray *fields;   /* of Field */
    GArray *parts;    /* of Field: each struct within it, with the name of its type */
    GArray *pointers; /* private */
    DebugInfo *info;
} Type;

typedef struct Types Types;

Types *types_new(void);
void types_free(Types *types);

/* The type of a variable or a result; of an array, that of its elements. It may be NULL. */
const Type *types_find_of(Types *types, DebugInfo *info, Dwarf_Die *die);

/* What the pointer at this offset points to. NULL if there is none, or it is to mere bytes. */
const Type *types_find_target(Types *types, const Type *type, uint64_t offset);

/* NULL if no field holds this byte. */
const Field *type_find_field(const Type *type, uint64_t offset);
