/* Finds a Node among the program's files, and knows where its V8 keeps what a profile needs. */
#pragma once

#include "engine/core/loaded_code.h"

#define NODE_FUNCTION "_ZN4node5StartEiPPc"

typedef struct {
    uint8_t major, minor;

    /* Instance types. */
    uint16_t shared_type, script_type, scope_type, instructions_type, deoptimisation_type;

    /* Offsets in a JSFunction, in a SharedFunctionInfo, and in a Code. */
    uint8_t shared, scope, script, literal_id, deoptimisation, positions;

    /* From its header to the first instruction; 0 if the header only points to a Code. */
    uint8_t header_size;

    /* The place of the function in DeoptimizationData, and that of the literals. */
    uint8_t function_index, literals_index;

    bool scope_starts_with_positions, positions_have_flags;
} V8Layout;

extern V8Layout v8_layout;

void node_layout_init(void);

/* False for a program that is no Node, or one that cannot be followed. */
bool node_layout_may_fit(void);

/* Once its library is loaded too. */
bool node_layout_find(void);

/* Whether V8 made this code, be it while the program runs or when Node was built. */
bool node_layout_is_generated(Addr address);
