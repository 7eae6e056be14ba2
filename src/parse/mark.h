/* The marks that a benchmark makes: "begin/NAME", "end/NAME" and "count/NAME=N". */
#pragma once

#include "base/error.h"
#include "base/number.h"

enum { MARK_NAME_LIMIT = 200 };

typedef enum { MARK_BEGIN, MARK_END, MARK_COUNT } MarkKind;

typedef struct {
    MarkKind kind;
    char name[MARK_NAME_LIMIT + 1];
    int64_t amount;
} Mark;

bool mark_parse(Slice text, Mark *mark, GError **error);
