/* The setting `seed`: which of a benchmark's random bytes are the same in every run. */
#pragma once

#include "model/settings.h"

typedef enum { SEED_HASH_TABLES, SEED_NUMBER, SEED_OFF } SeedKind;

typedef struct {
    SeedKind kind;
    char name[32]; /* as the row records it; "" by default */
    uint32_t key[8];
} Seed;

/* Each benchmark has a key of its own. */
bool seed_read(const Settings *settings, const char *benchmark, Seed *seed, GError **error);
