/* Names V8's functions, and finds their files and lines. Each is given by its SharedFunctionInfo.
 */
#pragma once

#include "engine/profile/script_functions.h"

typedef enum {
    NODE_ROOT = SCRIPT_OTHER_FUNCTIONS + 1,
    NODE_STARTUP,
    NODE_EVENT_LOOP,
    NODE_SHUTDOWN,
    NODE_OTHER_THREADS,
    NODE_COMPILE,
    NODE_OPTIMISE,
    NODE_COLLECT
} NodePseudoFunction;

typedef struct {
    uint32_t function, line;
} NodeLine;

typedef struct {
    uint32_t number, first_line, last_line;
} NodeFunction;

void node_functions_init(void);

/* When objects may move or die. */
void node_functions_forget(void);

/* All zeros for a built-in function, and for what is no function. A file has no last line. */
NodeFunction node_functions_find(Addr shared);

/* With the line at this offset in its script. */
NodeLine node_functions_find_at(Addr shared, uint32_t offset);
