/* What readers of rows and profiles need to know about the tool that made them. */
#pragma once

#include <stdbool.h>

typedef enum {
#define TOOL(name, ...) TOOL_##name,
#include "model/tools.def"
#undef TOOL
    TOOL_COUNT
} ToolId;

typedef struct {
    const char *name;
    ToolId counts_like; /* rows can be compared if their tools agree in this */
    bool records_calls;
} ToolKind;

extern const ToolKind tool_kinds[TOOL_COUNT];

/* For a `tool` column such as "callgrind-3.19.0". NULL if that is no measuring tool. */
const ToolKind *tool_kind_find(const char *column);

/* The column without the version, and with the name of the tool that it counts like. */
char *tool_counting_model(const char *column);
