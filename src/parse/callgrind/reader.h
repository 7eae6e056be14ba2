/* What the readers of a profile's header and body share: their state, numbers and errors. */
#pragma once

#include "base/error.h"
#include "model/profile/profile.h"

/* Name ids index an array. Real producers count them up from 1. */
enum { CALLGRIND_ID_LIMIT = 10000000 };

enum { POSITION_LIMIT = 3 };

/* The producer decides how a file must end to be whole. */
typedef enum {
    PRODUCER_OTHER,
    PRODUCER_CACHEGRIND, /* ends with summary:, equal to the sum */
    PRODUCER_CALLGRIND,  /* each part ends with totals:, equal to its sum */
    PRODUCER_XDEBUG,     /* each run has a summary:, of any value */
    PRODUCER_OLD_XDEBUG, /* 2.0, which has no creator: line, and not always a summary: */
} Producer;

/* What the next line that starts with a position means. */
typedef enum { EXPECT_COST, EXPECT_CALL_COST } Expectation;

/* What an id stands for. A function's id also remembers where it was last looked up. */
typedef struct {
    StringId name;
    StringId file;
    StringId object;
    uint32_t function_plus_one;
} NameEntry;

typedef struct {
    NameEntry *entries; /* an entry whose name is 0 has not been defined, or is empty */
    size_t size;
} NameTable;

typedef struct {
    Profile *profile;
    const char *path;
    GError **error;
    size_t line_number;
    const char *block_end;
    struct CostRunReader *cost_runs; /* or NULL */

    Producer producer;
    bool is_blank_so_far;
    bool starts_with_command;
    bool in_command;    /* a command with a newline in it goes on for more lines */
    bool needs_closing; /* the producer's closing line has yet to come */
    bool has_body;

    size_t event_count; /* 0 before the events: line */
    uint8_t event_order[EVENT_LIMIT];
    int64_t part_totals[EVENT_LIMIT];

    size_t position_count;
    size_t line_column; /* POSITION_LIMIT if no position is a source line */
    int64_t source_line;

    NameTable objects, files, functions;
    GHashTable *function_by_name;
    StringId object, function_file, file;
    uint32_t function_plus_one;

    Expectation expectation;
    bool has_callee, has_callee_file, has_callee_object;
    StringId callee_file, callee_object;
    NameEntry *callee; /* in `functions`, or else `uncompressed_callee` */
    NameEntry uncompressed_callee;
    int64_t call_count;
    bool next_call_is_uncounted;

    struct StackTables *stacks; /* NULL until they start */
} CallgrindReader;

/* Sets an error at the current line. Returns false. */
bool callgrind_fail(CallgrindReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a word that is wrong. Returns NULL. */
const char *callgrind_fail_on_word(CallgrindReader *reader, const char *word, const char *problem)
    __attribute__((cold));

/*
 * Reads any spelling of a number: signed, hexadecimal, very long, or "." for 0. Returns its end, or
 * NULL after an error.
 */
const char *callgrind_read_number(CallgrindReader *reader, const char *word, int64_t *value);

/* True while the file, if it ended here, would be shown as cut short rather than refused. */
static inline bool callgrind_accepts_cut(const CallgrindReader *reader)
{
    return reader->profile->may_be_cut_short && reader->producer == PRODUCER_XDEBUG &&
           reader->needs_closing;
}

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\r';
}

static inline bool starts_position(char character)
{
    /* One look-up, where four comparisons would be four branches to mispredict. */
    static const bool starts[256] = {
        ['0'] = true, ['1'] = true, ['2'] = true, ['3'] = true, ['4'] = true,
        ['5'] = true, ['6'] = true, ['7'] = true, ['8'] = true, ['9'] = true,
        ['+'] = true, ['-'] = true, ['*'] = true};
    return starts[(unsigned char)character];
}
