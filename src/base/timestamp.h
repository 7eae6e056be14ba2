/* Times as seconds since 1970, always in UTC. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

enum { SECONDS_PER_DAY = 86400 };

typedef struct {
    int year, month, day;
    int hour, minute, second;
} CivilTime;

typedef struct {
    char text[32];
} TimestampText;

int64_t timestamp_now(void);

/* Fails for a day or time that does not exist. */
bool timestamp_from_civil(CivilTime civil, int64_t *timestamp);

/* "2026-12-05 03:00:00", which spreadsheets take for a date. */
TimestampText timestamp_format(int64_t timestamp);

/* Reads that form, and no other. */
bool timestamp_parse(Slice text, int64_t *timestamp);

/* "2026-12-05" */
TimestampText timestamp_format_day(int64_t timestamp);
