/* What the engine has sent of a run's data, with the owners of all its processes as groups. */
#pragma once

#include "run/data/locals.h"
#include "run/profile/code_map.h"

enum { LARGEST_STRUCT = 4096 };

/* Where a type lies in each block of a group. */
typedef struct {
    const Type *type; /* NULL if it is not known */
    uint64_t start;
    bool is_array; /* then it starts at 0, and fills the block */
} Layout;

/* A variable, the frames of a function, or the blocks that are allocated in one way. */
typedef struct {
    OwnerKind kind;
    DataObject object;
    uint64_t least_size, most_size, size_step; /* of a block; 0 if it has no offsets */
    Symbols *symbols;                          /* these two for a variable */
    uint64_t address;
    Layout layout;
    int64_t misses;
} Group;

typedef struct {
    uint32_t instruction; /* the low half of its address, or else tells apart other uses */
    uint32_t line;        /* in `lines` */
    uint32_t group;
    StringId phase; /* as an EngineProfile numbers them */
} UseKey;

typedef struct {
    EngineOffsets offsets;
    EngineMajority stride, partner;
    int64_t is_allocating;
    int64_t counts[DATA_COUNT_COUNT];
} RecordedUse;

typedef struct {
    EnginePointer pointer; /* with groups for owners, and an address of `symbols` */
    Symbols *symbols;
} RecordedPointer;

typedef struct {
    Profile *profile;
    CodeMap *code;
    GArray *groups;
    CostMap group_numbers;
    GArray *variables;   /* of RecordedVariable, by the numbers that the engine is told */
    GHashTable *answers; /* to ENGINE_VARIABLES, by the number of a file */
    CostMap lines;       /* only the keys */
    CostMap uses;        /* of RecordedUse, by a UseKey */
    CostMap reuses;      /* by group and phase */
    GArray *pointers;
    Types *types;
} RecordedData;

RecordedData *recorded_data_new(Profile *profile, CodeMap *code);
void recorded_data_free(RecordedData *data);

/* Drops the misses so far. */
void recorded_data_reset(RecordedData *data);

static inline Group *recorded_group(const RecordedData *data, uint64_t number)
{
    return &g_array_index(data->groups, Group, number);
}

/* The profile's own copy, made printable. NULL gives "". */
const char *recorded_data_keep_text(const RecordedData *data, const char *text);

/* The group with this key. It starts as `group`, whose texts are copied. */
uint32_t recorded_data_add_group(RecordedData *data, CostKey key, Group group);

/* The answer to ENGINE_VARIABLES: an array of EngineVariable. */
const GArray *recorded_data_list_variables(RecordedData *data, CodeMapping mapping);

/* False if the engine was told of no such variable. */
bool recorded_data_find_variable(RecordedData *data, uint32_t number, uint32_t *group);

void recorded_data_add_use(RecordedData *data, UseKey key, const EngineDataUse *use);
