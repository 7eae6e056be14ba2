/* A profile's misses by data, added up by object and by field. */
#pragma once

#include "base/error.h"
#include "model/profile/profile.h"

typedef struct {
    const DataObject *object;
    const char *field;
    int64_t counts[DATA_COUNT_COUNT];
    int64_t stride, stride_misses; /* the commonest */
} DataRow;

typedef struct {
    DataRow sum;
    int64_t misses[CACHE_SIZE_COUNT]; /* in a fully associative cache of each size */
    int64_t sampled[SAMPLED_SIZE_COUNT][SAMPLE_PART_COUNT]; /* of those */
} DataTotal;

/* Both arrays have the most misses first. */
typedef struct {
    const Profile *profile;
    GArray *rows;    /* of DataRow, one for each field of each object */
    GArray *objects; /* of DataTotal */
    DataTotal all;
    const DataObject **same; /* by an object's number: the one that stands for all its equals */
} DataSummary;

/* Sorts by the misses of the last level, or else by those of the first. Fails without data. */
DataSummary *data_summary_new(const Profile *profile, bool is_by_last_level, GError **error);
void data_summary_free(DataSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataSummary, data_summary_free)

/* False if a total's misses at this size are sampled, and could be off by more than 5%. */
bool data_size_is_known(const DataSummary *summary, const DataTotal *total, size_t size);

void data_row_add(DataRow *row, const DataUse *use);

/* The estimated cycles of these misses. */
int64_t data_weigh(const int64_t counts[DATA_COUNT_COUNT]);

MissKind data_find_kind(const int64_t counts[DATA_COUNT_COUNT]);

/* These two give "" if there are no misses. */
const char *data_name_kind(const int64_t counts[DATA_COUNT_COUNT]);
const char *data_name_pattern(const int64_t counts[DATA_COUNT_COUNT]);

/* Of each line that the misses fetched; or NAN. */
double data_used_percent(const int64_t counts[DATA_COUNT_COUNT]);

/* For g_free: "struct order.next", "table, struct order.next" or "buffer +120". */
char *data_title(const DataObject *object, const char *field);

/* For g_free: "orders.c:41", or "". */
char *data_place(const DataObject *object);

/* "32 KiB", for the place of a size among the CACHE_SIZE_COUNT. */
NumberText data_name_size(size_t index);
