/* The source of a benchmark's random bytes. */
#pragma once

#include "base/file.h"
#include "engine/protocol.h"
#include "model/settings.h"
#include "run/process/interrupt.h"

typedef enum { SEED_PRIVATE, SEED_NUMBER, SEED_OFF } SeedKind;

typedef struct {
    SeedKind kind;
    char name[32]; /* as the row records it */
    uint8_t key[ENGINE_KEY_SIZE];
    int64_t made_us; /* when the key was, by the calendar */
} Seed;

/* From the setting `seed`. The key is still to be made. */
bool seed_read(const Settings *settings, Seed *seed, GError **error);

/* Each benchmark has a key of its own. A private seed's comes from the user's secret. */
void seed_make_key(Seed *seed, const char *benchmark);

/*
 * Waits until no other run on this machine holds the turn of this key, and then holds it until the
 * descriptor is closed. -1 after an interrupt.
 */
Descriptor seed_take_turn(const Seed *seed, const Interrupt *interrupt);
