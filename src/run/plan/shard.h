/*
 * For --shard: a share of the benchmarks. It depends on the name alone, so adding one moves no
 * other.
 */
#pragma once

#include "model/settings.h"

typedef struct {
    int64_t number; /* from 1 */
    int64_t count;
} Shard;

/* From the `shard` setting. Without it, one shard holds all. */
bool shard_read(const Settings *settings, Shard *shard, GError **error);

bool shard_holds(Shard shard, const char *benchmark);
