/* The misses of a profile by the data that they touch. Only a run with --data records them. */
#pragma once

#include "engine/data_counts.h"

#include <glib.h>
#include <stdbool.h>

/* Each member of a record is a number, or a text of the profile's pool, so equal texts are one. */

typedef struct {
    const char *name;
    int64_t size;
} DataType;

typedef struct {
    int64_t type;
    const char *name; /* with the type's, as in "struct order.next" */
    int64_t offset, size;
} DataField;

/* A variable, the blocks that one line allocates, a function's frames, or some rest. */
typedef struct {
    const char *name, *file;
    int64_t line;
    int64_t type;       /* of its elements, or 0 */
    const char *holder; /* the only field that points to it, if each block is one element; or "" */
} DataObject;

/* The misses of one line of code in one field. */
typedef struct {
    int64_t object;
    const char *field; /* the type's name for more than one; an offset if it has no type; or "" */
    const char *function, *file;
    int64_t line;
    const char *phase;
    int64_t stride;      /* of the DATA_STRIDED, in bytes */
    const char *partner; /* the field that missed just before the DATA_PAIRED, or "" */
    int64_t distance;    /* to that */
    int64_t counts[DATA_COUNT_COUNT];
} DataUse;

typedef struct {
    int64_t object;
    const char *phase;
    int64_t uses[REUSE_COUNT_COUNT];
} DataReuse;

typedef enum {
    DATA_TYPES,
    DATA_FIELDS,
    DATA_OBJECTS,
    DATA_USES,
    DATA_REUSES,
    DATA_TABLE_COUNT
} DataTable;

/* Types and objects are numbered from 1. */
typedef struct {
    GArray *tables[DATA_TABLE_COUNT];
} DataMisses;

typedef struct {
    const char *key;     /* of its lines in a file */
    const char *members; /* a letter for each: Name, tYpe, Object, or else a number */
    size_t size;
} DataLayout;

extern const DataLayout data_layouts[DATA_TABLE_COUNT];

typedef union {
    const char *text;
    int64_t number;
} DataMember;

enum { DATA_MEMBER_LIMIT = sizeof(DataReuse) / sizeof(DataMember) };

/* The names of objects that have no place in the source. */
#define DATA_OF_STACK "{stack}"
#define DATA_OF_ALLOCATOR "{allocator}"
#define DATA_OF_OTHER_MEMORY "{other memory}"

/* These stand before the name of a function. */
#define DATA_OF_HEAP "allocated in "
#define DATA_OF_FRAME "stack of "

DataMisses *data_misses_new(void);
void data_misses_free(DataMisses *data);

static inline const DataType *data_type(const DataMisses *data, int64_t number)
{
    return number > 0 ? &g_array_index(data->tables[DATA_TYPES], DataType, number - 1) : NULL;
}

static inline const DataObject *data_object(const DataMisses *data, int64_t number)
{
    return &g_array_index(data->tables[DATA_OBJECTS], DataObject, number - 1);
}

static inline int64_t data_count_misses(const int64_t counts[DATA_COUNT_COUNT])
{
    return counts[MISS_FIRST] + counts[MISS_CAPACITY] + counts[MISS_CONFLICT];
}

/* Drops the misses of all other phases. */
void data_misses_keep_phase(DataMisses *data, const char *phase);

/* After the text of a file in the pool has been replaced. `renamed` leads from old to new. */
void data_misses_rename_files(DataMisses *data, GHashTable *renamed);
